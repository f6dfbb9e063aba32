"""Run sheets: new runs in the columns of the user's table."""
