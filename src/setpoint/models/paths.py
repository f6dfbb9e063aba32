"""Draws of what the true response may be, without a run's noise, consistent from one setting to the next."""

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint._numerics.gp.joint import Anchored
from setpoint.models.blend import Blend
from setpoint.models.warping import unwarp


def even_normals(rows: int, draws: int, rng: np.random.Generator) -> Matrix:
    """Each row holds the same evenly spread standard normal values, shuffled."""
    from scipy.special import ndtri

    return rng.permuted(np.tile(ndtri((np.arange(draws) + 0.5) / draws), (rows, 1)), axis=1)


class Paths:
    """Each draw is from one member of the blend, in proportion to its weight.

    A draw at any setting is joint with those at the anchors. `normals` has a column for each draw, and more rows than
    there are anchors. A setting that becomes the next anchor keeps its draws.
    """

    def __init__(self, blend: Blend, anchors: Matrix, normals: Matrix, shares: Matrix) -> None:
        """`shares` are uniform numbers, one for each draw, that pick its member."""
        self.blend, ensemble = blend, blend.ensemble
        self.normals, self.own = normals[: len(anchors)], normals[len(anchors)]
        # The lowest shares pick a response surface, and the rest a process.
        surfaces = blend.surfaces.weights * blend.surface_share if blend.surfaces else np.empty(0)
        weights = np.append(surfaces, ensemble.weights * (1 - blend.surface_share))
        self.member = np.searchsorted(weights.cumsum()[:-1], shares) - len(surfaces)
        self.joint = Anchored(ensemble.processes, ensemble.coding(anchors)[0][ensemble.log_inputs])

    def __call__(self, x: Matrix) -> Matrix:
        """A row for each setting, and a column for each draw."""
        ensemble = self.blend.ensemble
        mean, loadings, rest = self.joint.at(ensemble.coding(x)[0][ensemble.log_inputs])
        draws = np.empty((len(x), len(self.member)))
        for k in range(len(mean)):
            own = self.member == k
            standard = mean[k, :, None] + loadings[k] @ self.normals[:, own] + rest[k, :, None] * self.own[own]
            draws[:, own] = unwarp(ensemble.means[k] + ensemble.sds[k] * standard, ensemble.centre, ensemble.bends[k])
        if surfaces := self.blend.surfaces:
            # The same normals at every call, so that a draw is one polynomial whatever the anchors.
            normals = np.random.default_rng(0).standard_normal((surfaces.coefficients.shape[1], len(self.member)))
            for k in range(len(surfaces.weights)):
                own = self.member == k - len(surfaces.weights)
                draws[:, own] = surfaces.draws(x, k, normals[:, own])
        if self.blend.forest:
            draws += (self.blend.forecast(x).mean - ensemble.predict(x)[0])[:, None]
        return self.blend.plausible(draws)
