"""Trees on plain arrays: our own gradient boosting, and the form in which other libraries' trees are kept."""
