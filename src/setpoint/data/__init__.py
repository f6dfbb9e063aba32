"""From the user's files to the runs as plain arrays, and from new runs back to a sheet."""
