"""Reading sensor files, with their channels, rates and gaps."""
