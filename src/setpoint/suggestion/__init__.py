"""`suggest`: the runs to make next."""
