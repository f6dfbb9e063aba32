"""Plumbing that knows nothing of experiments: workers, safe files, names and optional imports."""
