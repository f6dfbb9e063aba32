"""What makes a setting good: goals, limits, drift, failed runs, and whether it can be dialled in."""
