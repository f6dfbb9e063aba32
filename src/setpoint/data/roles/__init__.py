"""Which columns are factors, which are responses, and which are neither."""
