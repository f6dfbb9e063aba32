"""Estimating tool wear and other responses in process, from the features of each cut's signals."""
