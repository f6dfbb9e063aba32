"""From a dataset to validated models, each with its verdict."""
