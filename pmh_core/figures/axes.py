"""Axes that several figures share. A measure's axis is wide enough that a trifling change looks trifling."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pmh_core.analysis import Analysis
from pmh_core.data.follow_up import DAYS_IN, follow_up_unit, horizon_unit
from pmh_core.figures.description import Axis, covering
from pmh_core.measurement.grid import Parameter
from pmh_core.measures.names import MEASURES
from pmh_core.wording import sentence_case

TITLES = {"oe": "Calibration: O/E", "auc": "Discrimination: AUC", "ipa": "Accuracy: IPA", "slope": "Calibration slope"}
IDEAL = {"oe": 1.0, "slope": 1.0, "intercept": 0.0}
_RATIO_LIMITS = (2, 3, 5, 10, 20, 100, 10_000)


def title_of(measure: str) -> str:
    return TITLES.get(measure, MEASURES[measure].name)


def measure_axis(measure: str, centre: float, *values: ArrayLike, label: str = "") -> Axis:
    """Set by the reference value `centre`, and widened in coarse steps only if the values need it."""
    every = np.concatenate([[centre], *(np.ravel(value) for value in values)])
    every = every[np.isfinite(every)] if np.isfinite(every).any() else np.ones(1)
    centre, low, high = float(every[0]), float(every.min()), float(every.max())
    if measure == "oe":
        farthest = max(high, 1 / max(low, 1e-9))
        limit = next((limit for limit in _RATIO_LIMITS if limit >= farthest), _RATIO_LIMITS[-1])
        return Axis(label, (1 / limit, limit), log=True)
    if measure == "auc":
        floor, ceiling = math.floor(10 * min(centre - 0.1, low)) / 10, math.ceil(10 * max(centre + 0.05, high)) / 10
        return Axis(label, (max(floor, 0), min(ceiling, 1)))
    usual = {"ipa": (0, max(1.5 * centre, 0.1)), "slope": (0.5, 1.5), "intercept": (-0.5, 0.5)}.get(
        measure, (0, 1.5 * centre)
    )
    return Axis(label, covering(usual, (low, high), steps=4), percent=MEASURES[measure].decimals is None)


def with_unit(analysis: Analysis, predictor: str, text: str = "") -> str:
    unit = analysis.unit(predictor)
    return (text or sentence_case(analysis.label(predictor))) + (f" ({unit})" if unit else "")


def parameter_label(analysis: Analysis, parameter: Parameter) -> str:
    words = sentence_case(parameter.words(analysis))
    if parameter.kind not in ("psi", "sigma", "remaining_error"):
        return words
    logged = analysis.heterogeneity[parameter.predictor].scale == "log"
    label = f"{words} (log units)" if logged else with_unit(analysis, parameter.predictor, words)
    return label.replace(") (", "; ")


def in_horizon_unit(analysis: Analysis, time: Any) -> Any:
    """From the unit of follow-up."""
    own, wanted = follow_up_unit(analysis.outcome), horizon_unit(analysis.outcome)
    return time * DAYS_IN[own] / DAYS_IN[wanted] if own and wanted else time


def follow_up_axis(analysis: Analysis, last: float) -> Axis:
    unit = horizon_unit(analysis.outcome)
    return Axis("Follow-up" + (f" ({unit})" if unit else ""), (0, 1.03 * last))


def risk_axis(label: str, *risks: ArrayLike) -> Axis:
    return Axis(label, (0, min(covering(0, *risks)[1], 1)), percent=True)
