"""`init` and `example`: study files to start from."""
