"""Thousands of parameter draws from a few dozen: within a resample, performance is usually smooth in the parameters."""

import itertools
import math

import numpy as np
import pandas as pd

from pmh_core.engine.simulation import measures_of, run_scenarios
from pmh_core.engine.study import Study
from pmh_core.engine.tables import finite_or_nan, paired_change
from pmh_core.measurement.grid import Scenario
from pmh_core.measures.arrays import Floats, Ints
from pmh_core.measures.auc import placements_suffice
from pmh_core.measures.performance import Request
from pmh_core.parallel import Progress, stage

Paired = tuple[Floats, Floats]  # each (measures, draws): in the draw, and with unchanged measurement on its resample
_DEGREES = (3, 5, 7)
_CHECKED_DRAWS = 16
_TOLERANCE = 0.07  # of the SD over the draws; it moves an end of the interval by no more than its Monte Carlo error


def interpolated(study: Study, draws: list[Scenario], progress: Progress) -> Paired | None:
    """The draws take the study's resamples in turn. A few are run on every resample, and fix a polynomial in each.

    That must foretell further draws which it was not given. If none does at a fair cost, the answer is None.
    """
    from scipy.linalg import qr  # slow to import

    parameters = np.array([list(draw.values()) for draw in draws]).T
    varying = parameters[np.ptp(parameters, axis=1) > 0]
    parameters = 2 * (varying - varying.min(axis=1, keepdims=True)) / np.ptp(varying, axis=1, keepdims=True) - 1
    resample = np.arange(len(draws)) % study.resamples.count
    # How many draws can be run on every resample for a fraction of the cost of running each on its own.
    affordable = min(len(draws), 2000) / (6 if placements_suffice(study.resamples.cohort) else 30)
    for attempt, degree in enumerate(_DEGREES):
        terms = math.comb(len(parameters) + degree, degree)
        if (affordable := affordable - terms - _CHECKED_DRAWS) < 0:
            break
        basis = _polynomials(parameters, degree)
        fixing = qr(basis.T, mode="r", pivoting=True)[1][:terms]  # the draws that determine it best
        checking = _in_the_gaps(parameters, fixing)
        share = stage(progress, 1 - 0.5**attempt, 1 - 0.5 ** (attempt + 1))
        unchanged, exact = _run(study, [draws[k] for k in (*fixing, *checking)], share)
        shares = np.linalg.solve(basis[fixing].T, basis.T).T  # (draws, terms): of each fixing draw in each draw
        found = np.einsum("dt,mtd->md", shares, exact[:, :terms, resample]), unchanged[:, resample]
        if _close(np.einsum("ct,mtb->mcb", shares[checking], exact[:, :terms]), exact[:, terms:], found):
            return found
    return None


def _run(study: Study, draws: list[Scenario], progress: Progress) -> tuple[Floats, Floats]:
    """(measures, resamples) with unchanged measurement, and (measures, draws, resamples). NaN where undefined."""
    found = run_scenarios(study, draws, Request(measures_of(study.analysis)), progress)
    values = finite_or_nan(np.stack(list(found.replicates.values()))[..., 1:])
    return values[:, 0], values[:, 1:]


def _polynomials(parameters: Floats, degree: int) -> Floats:
    """(draws, terms): every product of Chebyshev polynomials up to this total degree, for values from −1 to 1."""
    each, which = np.polynomial.chebyshev.chebvander(parameters, degree), np.arange(len(parameters))
    factors = itertools.combinations_with_replacement(range(len(parameters) + 1), degree)  # the last stands for 1
    powers = (np.bincount(own, minlength=len(parameters) + 1)[:-1] for own in factors)
    return np.column_stack([each[which, :, power].prod(axis=0) for power in powers])


def _in_the_gaps(parameters: Floats, fixing: Ints) -> list[int]:
    """Draws to check, each as far as can be from all that are run already, so that a rare corner is seen too."""

    def distance(draw: int) -> Floats:
        return ((parameters - parameters[:, [draw]]) ** 2).sum(axis=0)

    nearest, chosen = np.min([distance(draw) for draw in fixing], axis=0), []
    for _ in range(_CHECKED_DRAWS):
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, distance(chosen[-1]))
    return chosen


def _close(foretold: Floats, exact: Floats, found: Paired) -> bool:
    """Against the spread of the measure and that of its change, whichever is smaller."""
    spread = np.fmin(pd.DataFrame(found[0]).std(axis=1), pd.DataFrame(paired_change(*found)).std(axis=1))
    error = pd.DataFrame((foretold - exact).reshape(len(exact), -1) ** 2).mean(axis=1) ** 0.5
    return np.array_equal(np.isnan(foretold), np.isnan(exact)) and not (error > _TOLERANCE * spread + 1e-9).any()
