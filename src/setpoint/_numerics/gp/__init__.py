"""Gaussian processes (GPs) on plain arrays, many at a time.

Every array has a first axis of length b, one entry for each GP in the stack, so that one NumPy call serves all
the folds and all the members of a blend.

    n, m    training points, new points
    c, f    input columns, factors (a category is one factor of several columns)
    x       (b, n, c) inputs, with the tested range of a column about 3 wide and centred on 0
    y       (b, n) responses, standardised
    theta   (b, f + 7) logarithms of the hyperparameters, as they are trained and stored; `hyperparameters` names them

`kernel` is the covariance function, `training` chooses its hyperparameters, and `process` predicts.
"""
