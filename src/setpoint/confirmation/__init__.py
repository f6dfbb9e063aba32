"""`confirm`: whether new runs came out as a model predicted."""
