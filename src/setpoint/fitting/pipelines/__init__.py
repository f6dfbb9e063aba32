"""A declared pipeline, fitted to one set of runs: features, selection, tuning and an estimator."""
