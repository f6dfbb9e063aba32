"""`compare`: scoring many pipelines on shared folds, and saying which differences are within noise."""
