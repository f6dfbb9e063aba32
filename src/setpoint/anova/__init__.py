"""`anova`: analysis of variance, and the shape of a response surface.

`result.analyse_study` is the way in. The statistics are in `_numerics.regression`. Here `findings` applies them to each
response of a study and `path` finds better settings. The other modules put the outcome into words, figures and JSON.
"""
