"""Analysis of variance and of response surfaces, on plain arrays."""
