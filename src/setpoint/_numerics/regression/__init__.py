"""Analysis of variance and of response surfaces, on plain arrays. `analysis.analyse` is the way in."""
