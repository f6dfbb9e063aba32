"""Draws of what the true response may be, without a run's noise, consistent from one setting to the next."""

import numpy as np

from setpoint._numerics.arrays import Matrix
from setpoint._numerics.gp.joint import AnchoredPosterior
from setpoint.models.blend import Blend
from setpoint.models.warping import unwarp


def even_normals(rows: int, draws: int, rng: np.random.Generator) -> Matrix:
    """Return rows that each hold the same evenly spread standard normal values, shuffled."""
    from scipy.special import ndtri

    quantiles = ndtri((np.arange(draws) + 0.5) / draws)
    return rng.permuted(np.tile(quantiles, (rows, 1)), axis=1)


class SamplePaths:
    """Sample paths of a blend's posterior. Each draw is from one of its members, in proportion to the member's weight.

    A draw at any setting is joint with those at the anchors. A setting that becomes the next anchor keeps its draws.

    Args:
        blend: The fitted model.
        anchors: The settings at which the response is drawn first. Draws at other settings are conditional on those.
        normals: Standard normal values, with a column for each draw, and more rows than there are anchors.
        shares: A uniform number for each draw, which picks its member.
    """

    def __init__(self, blend: Blend, anchors: Matrix, normals: Matrix, shares: Matrix) -> None:
        self._blend = blend
        self._anchor_normals = normals[: len(anchors)]
        self._own_normals = normals[len(anchors)]
        self._posterior = AnchoredPosterior(blend.ensemble.processes, blend.ensemble.inputs(anchors))

        # Members are counted with the response surfaces first, and then the GPs.
        surface_weights = blend.surfaces.weights * blend.surface_share if blend.surfaces else np.empty(0)
        weights = np.append(surface_weights, blend.ensemble.weights * (1 - blend.surface_share))
        self._member_of_draw = np.searchsorted(weights.cumsum()[:-1], shares)
        self._first_gp = len(surface_weights)

    def __call__(self, x: Matrix) -> Matrix:
        """Return a row for each setting, and a column for each draw."""
        blend = self._blend
        ensemble = blend.ensemble
        count = len(self._member_of_draw)
        draws = np.empty((len(x), count))

        posterior = self._posterior.at(ensemble.inputs(x))
        for gp in range(len(ensemble.weights)):
            chosen = self._member_of_draw == self._first_gp + gp
            from_anchors = posterior.loadings[gp] @ self._anchor_normals[:, chosen]
            own = posterior.own_sd[gp, :, None] * self._own_normals[chosen]
            standardised = posterior.mean[gp, :, None] + from_anchors + own
            warped = ensemble.means[gp] + ensemble.sds[gp] * standardised
            draws[:, chosen] = unwarp(warped, ensemble.centre, ensemble.bends[gp])

        if blend.surfaces:
            # The same normals at every call, so that a draw is one polynomial whatever the anchors.
            terms = blend.surfaces.coefficients.shape[1]
            normals = np.random.default_rng(0).standard_normal((terms, count))
            for surface in range(len(blend.surfaces.weights)):
                chosen = self._member_of_draw == surface
                draws[:, chosen] = blend.surfaces.draws(x, surface, normals[:, chosen])

        if blend.forest:  # trees have no posterior, so they only shift every draw
            draws += (blend.forecast(x).mean - ensemble.predict(x).mean)[:, None]
        return blend.plausible(draws)
