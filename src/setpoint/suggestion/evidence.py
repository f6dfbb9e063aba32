"""Whether quickly fitted models have seen enough to steer the next runs, or to say that none is needed."""

from dataclasses import replace

from setpoint._numerics.validation.scores import noise_q2
from setpoint.fitting.fit import Fit
from setpoint.spec.declared import Response

# On pure noise, a quick fit's Q² is taken to reach this many times what a validated fit's does.
_OPTIMISM = 2
# A model needs this Q² to be believed when it sees nothing left to gain.
_CREDIBLE_Q2 = 0.5


def steering_responses(fit: Fit) -> list[str]:
    """Return the modelled responses that have a goal or a limit, or none if they are all mere noise."""
    responses = fit.model.responses
    names = [name for name in fit.model.fitted if responses[name].goal or responses[name].has_limits]
    if all(_is_only_noise(fit, name) for name in names):
        return []
    return names


def is_credible(fit: Fit, name: str) -> bool:
    """Return whether the response's model can be believed when it sees nothing more to gain."""
    return fit.model.fitted[name].assessment.q2 >= _CREDIBLE_Q2 and _has_enough_runs(fit, name)


def noisy_goals(fit: Fit) -> tuple[str, ...]:
    """Return the goals that cannot be told from noise, provided that some other goal can."""
    goals = [name for name, response in fit.model.responses.items() if response.goal]
    noisy = tuple(name for name in goals if name in fit.model.fitted and _is_only_noise(fit, name))
    return noisy if len(noisy) < len(goals) else ()


def without_goals(fit: Fit, names: tuple[str, ...]) -> Fit:
    """Return the fit in which these responses have no goal. Their limits stay."""
    responses = dict(fit.model.responses)
    for name in names:
        responses[name] = Response(at_least=responses[name].at_least, at_most=responses[name].at_most)
    return replace(fit, model=replace(fit.model, responses=responses))


def _has_enough_runs(fit: Fit, name: str) -> bool:
    """Return whether there are at least 4 + 3 × factors settings. With fewer, a low Q² does not show noise."""
    fewest = 4 + 3 * len(fit.model.space.where("set"))
    return fit.model.fitted[name].assessment.settings >= fewest


def _is_only_noise(fit: Fit, name: str) -> bool:
    assessment = fit.model.fitted[name].assessment
    return _has_enough_runs(fit, name) and assessment.q2 < _OPTIMISM * noise_q2(assessment.settings)
