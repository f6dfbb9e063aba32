"""`run`: from fitted models to the setting to use, its alternatives and its report."""
