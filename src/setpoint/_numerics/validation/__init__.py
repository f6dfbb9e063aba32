"""Folds, scores and calibration on plain arrays."""
