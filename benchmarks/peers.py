"""The models that ours is compared with, each with its default settings."""

import warnings

import numpy as np


def botorch(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean and 95% interval of `SingleTaskGP` on min-max inputs."""
    import torch
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.set_num_threads(1)
    torch.manual_seed(0)
    low, span = x.min(axis=0), np.where(np.ptp(x, axis=0) > 0, np.ptp(x, axis=0), 1)
    with warnings.catch_warnings(action="ignore"):
        model = SingleTaskGP(torch.tensor((x - low) / span), torch.tensor(y[:, None]))
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        with torch.no_grad():
            posterior = model.posterior(torch.tensor((new - low) / span), observation_noise=True)
            mean, sd = posterior.mean.numpy().ravel(), posterior.variance.sqrt().numpy().ravel()
    return mean, mean - 1.96 * sd, mean + 1.96 * sd


def five_models() -> dict[str, object]:
    """The ultrasonic rolling paper's five models as scikit-learn ships them, on standardised inputs and target."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVR

    models = {
        "network": MLPRegressor(random_state=0),
        "boosting": GradientBoostingRegressor(random_state=0),
        "forest": RandomForestRegressor(random_state=0),
        "svr": SVR(),
        "gp": GaussianProcessRegressor(),
    }
    return {
        name: TransformedTargetRegressor(make_pipeline(StandardScaler(), model), transformer=StandardScaler())
        for name, model in models.items()
    }


def best_of_five(x: np.ndarray, y: np.ndarray, folds: object) -> object:
    """The one of the five with the least cross-validated error, fitted on all runs."""
    from sklearn.model_selection import cross_val_predict

    with warnings.catch_warnings(action="ignore"):
        models = five_models().values()
        return min(models, key=lambda m: np.mean((cross_val_predict(m, x, y, cv=folds) - y) ** 2)).fit(x, y)
