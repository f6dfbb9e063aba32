"""Plans of experiments, on the machine's steps."""
