"""Simulation-extrapolation. Error cannot be taken out of data, so more is added, and the trend is followed back."""

import numpy as np

from pmh_core.analysis import Analysis
from pmh_core.measurement.grid import Parameter, Scenario, value_of, without_extrapolation
from pmh_core.measures.arrays import Floats

Mixture = list[tuple[Scenario, float]]
_SHARES = ("expected", "auc", "brier", "treated", "events_missed")
_ADDED = np.array([0, 0.5, 1, 1.5, 2])  # multiples of the variance that is to be removed
# A least-squares parabola read off at −1 is a fixed weighted sum, so it applies to every resample alike.
_WEIGHTS = np.vander([-1.0], 3)[0] @ np.linalg.pinv(np.vander(_ADDED, 3))


def expand(analysis: Analysis, scenario: Scenario) -> Mixture:
    """The scenarios to run for this one, with the weights that combine their measures."""
    plain = without_extrapolation(scenario)
    removed = {
        parameter.predictor: (analysis.heterogeneity[parameter.predictor].validation_error or 0) ** 2 - value**2
        for parameter, value in scenario.items()
        if parameter not in plain
    }
    if not any(removed.values()):
        return [(plain, 1.0)]

    def noisier(multiple: float) -> Scenario:
        run = dict(plain)
        for name, variance in removed.items():
            for with_event in (False, True):
                sigma, theta = (value_of(plain, kind, name, with_event) for kind in ("sigma", "theta"))
                run[Parameter("sigma", name, with_event)] = float(np.sqrt(sigma**2 + multiple * theta**2 * variance))
        return run

    return [(noisier(multiple), float(weight)) for multiple, weight in zip(_ADDED, _WEIGHTS, strict=True)]


def is_extrapolated(analysis: Analysis, scenario: Scenario) -> bool:
    return len(expand(analysis, scenario)) > 1


def extrapolate(measure: str, mixture: Mixture, runs: Floats) -> Floats:
    """From a measure's values in each run, along the first axis."""
    # Error in either direction moves patients, so there is no trend to follow.
    if measure in ("moved_up", "moved_down"):
        return np.full(runs.shape[1:], np.nan)
    value: Floats = np.einsum("k,k...->...", [weight for _, weight in mixture], runs)
    return np.clip(value, 0, 1) if measure in _SHARES else value
