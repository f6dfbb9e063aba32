"""Cells and columns that do not mean what they say, or that could change the answer."""
