"""Draws of the parameters from the distributions that the analysis gives them."""

import numpy as np
from scipy.special import ndtr, ndtri

from pmh_core.analysis import Analysis, Distribution
from pmh_core.errors import InputError, nothing_varies
from pmh_core.measurement.grid import Parameter, Scenario, parameters
from pmh_core.measures.arrays import Floats

_POSSIBLE = {"sigma": (0, np.inf), "sensitivity": (0, 1), "specificity": (0, 1)}
_DRAW_STREAM = 2**41


def draw_scenarios(analysis: Analysis, draws: int) -> list[Scenario]:
    """A Latin hypercube: the parameters are independent, and each covers its distribution evenly."""
    if not (grid := parameters(analysis)):
        raise nothing_varies()
    generator = np.random.default_rng([analysis.simulation.seed, _DRAW_STREAM])
    columns = []
    for parameter, values in grid.items():
        stated: dict[str, Distribution] = {}
        if parameter.predictor and not parameter.with_event:
            stated |= analysis.heterogeneity[parameter.predictor].distributions.items()
        uniform = (generator.permutation(draws) + generator.random(draws)) / draws
        columns.append(
            _quantiles(parameter, stated.get(parameter.kind, Distribution()), values[0], values[-1], uniform)
        )
    return [dict(zip(grid, row, strict=True)) for row in np.column_stack(columns).tolist()]


def _quantiles(parameter: Parameter, distribution: Distribution, low: float, high: float, uniform: Floats) -> Floats:
    centre = (low + high) / 2 if distribution.centre is None else distribution.centre
    floor, ceiling = _POSSIBLE.get(parameter.kind, (-np.inf, np.inf)) if distribution.kind == "normal" else (low, high)
    if distribution.kind != "uniform" and not floor <= centre <= ceiling:
        raise InputError(
            f"The most likely {parameter.column} ({centre:g}) lies outside {floor:g} to {ceiling:g}.",
            fix="Move it inside, or widen the range.",
            part="ranges",
        )
    if distribution.kind == "normal":
        sd = (high - low) / 3.92 if distribution.sd is None else distribution.sd
        below, above = ndtr((np.array([floor, ceiling]) - centre) / sd) if sd else (0, 1)  # cut to what is possible
        return np.clip(centre + sd * ndtri(below + uniform * (above - below)), floor, ceiling)
    if distribution.kind == "triangular" and low < high:
        rising = low + np.sqrt(uniform * (high - low) * (centre - low))
        falling = high - np.sqrt((1 - uniform) * (high - low) * (high - centre))
        return np.where(uniform < (centre - low) / (high - low), rising, falling)
    return low + uniform * (high - low)
