"""The scale on which a model is linear: log odds for a binary outcome, log cumulative hazard otherwise."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from pmh_core.measures.arrays import Flags, Floats, kernel
from pmh_core.measures.exponential import exp, expm1
from pmh_core.measures.outcomes import Kind

FARTHEST = 750.0  # a score beyond this is a risk of exactly 0 or 1


@dataclass(frozen=True)
class Link:
    score: Callable[[Floats], Floats]
    risk: Callable[[Floats], Floats]


@np.errstate(divide="ignore")
def logit(risk: Floats) -> Floats:
    return np.log(risk / (1 - risk))


def logistic(score: Floats) -> Floats:
    return _risks(np.ravel(score), True, np.empty(np.size(score))).reshape(np.shape(score))


@np.errstate(divide="ignore")
def cloglog(risk: Floats) -> Floats:
    return np.log(-np.log1p(-risk))


def inverse_cloglog(score: Floats) -> Floats:
    return _risks(np.ravel(score), False, np.empty(np.size(score))).reshape(np.shape(score))


@kernel
def _risks(scores: Floats, log_odds: bool, risks: Floats) -> Floats:
    """NumPy allocates the result, because it asks for huge pages where numba does not."""
    if log_odds:
        for i in range(len(scores)):
            risks[i] = 0.0 if scores[i] < -FARTHEST else 1 / (1 + exp(-scores[i]))
    else:
        for i in range(len(scores)):
            risks[i] = 0.0 if scores[i] < -FARTHEST else -expm1(-exp(scores[i]))
    return risks


def usable(score: Floats) -> Flags:
    """Which scores a regression can take."""
    return np.abs(score) < FARTHEST


def finite_range(scores: Iterable[Floats]) -> tuple[float, float]:
    """Of the usable scores in all of these arrays."""
    lows, highs = zip(*map(_finite_range, scores), strict=True)
    return min(lows), max(highs)


@kernel
def _finite_range(scores: Floats) -> tuple[float, float]:
    low, high = FARTHEST, -FARTHEST
    for score in scores.ravel():
        if abs(score) < FARTHEST:
            low, high = min(low, float(score)), max(high, float(score))
    return low, high


def link_for(kind: Kind) -> Link:
    return Link(logit, logistic) if kind == "binary" else Link(cloglog, inverse_cloglog)
