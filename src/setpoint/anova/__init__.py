"""`anova`: analysis of variance, and the shape of a response surface."""
