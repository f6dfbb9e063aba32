"""Workers, progress bars and resuming."""
