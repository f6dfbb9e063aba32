"""Make the manual's output and pictures by running its own examples. `pages.py` describes the markers."""
