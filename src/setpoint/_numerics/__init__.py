"""Numerical methods on plain arrays. They know no names, units or files."""
