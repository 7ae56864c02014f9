"""Probabilistic bias analysis: each draw of the parameters meets a resample of the patients."""

import dataclasses
from functools import partial

import numpy as np
import pandas as pd

from pmh_core.engine.interpolation import Paired, interpolated
from pmh_core.engine.simulation import check_measures, measures_of
from pmh_core.engine.simulator import Simulator
from pmh_core.engine.study import Study
from pmh_core.engine.tables import CHANGE_COLUMNS, estimates, finite_or_nan, paired_change
from pmh_core.limits import Limit
from pmh_core.measurement.distributions import draw_scenarios
from pmh_core.measurement.extrapolation import Mixture, expand, extrapolate
from pmh_core.measurement.grid import Scenario
from pmh_core.measures.arrays import BLOCK, Floats, Ints
from pmh_core.measures.performance import Request, Scorecard
from pmh_core.measures.weights import weigh
from pmh_core.parallel import Progress, parallel_map, stage, unwatched

USUAL_DRAWS = 2000
_RESAMPLES = 4 * BLOCK  # which the draws take in turn
_DRAW_COST = 100  # resamples' worth of work, because a draw has its own predictions and its own sort


def combined_uncertainty(study: Study, progress: Progress = unwatched) -> pd.DataFrame:
    """measure, estimate (the median), lower, upper, and the same for the paired change."""
    analysis = study.analysis
    draws = draw_scenarios(analysis, analysis.simulation.draws or USUAL_DRAWS)
    study = dataclasses.replace(study, resamples=study.resamples.with_count(min(len(draws), _RESAMPLES)))
    found = interpolated(study, draws, stage(progress, 0, 0.4)) or one_by_one(study, draws, stage(progress, 0.4, 1))
    changes = estimates(_with_median(paired_change(*found)), CHANGE_COLUMNS)
    return pd.DataFrame({"measure": measures_of(analysis)} | estimates(_with_median(found[0])) | changes)


def one_by_one(study: Study, draws: list[Scenario], progress: Progress = unwatched) -> Paired:
    """Each draw on its own resample. The errors of fewer nodes average out over the draws."""
    resamples, request = study.resamples, Request(measures_of(study.analysis))
    Limit.WORK_MILLIONS.check(len(draws) * _DRAW_COST * resamples.outcomes.patients / 1e6)
    mixtures = [expand(study.analysis, draw) for draw in draws]
    simulator = Simulator(study, [run for run, _ in mixtures[0]], node_scale=0.25)
    check_measures(simulator, mixtures[0][0][0], request.measures)
    values, unchanged = np.empty((2, len(request.measures), len(draws)))

    def fill_in(counts: Ints, resample: int) -> None:
        for first in range(resample, len(draws), 4 * resamples.count):  # four at a time, to bound the memory
            own = slice(first, first + 4 * resamples.count, resamples.count)
            values[:, own], unchanged[:, own] = _measure(simulator, request, mixtures[own], counts[resample % BLOCK])

    for block in resamples.blocks:
        counts = np.ascontiguousarray(resamples.block(block).counts.T)
        share = stage(progress, block / len(resamples.blocks), (block + 1) / len(resamples.blocks))
        parallel_map(partial(fill_in, counts), range(resamples.count)[block * BLOCK :][:BLOCK], share)
    return values, unchanged


def _measure(simulator: Simulator, request: Request, mixtures: list[Mixture], counts: Ints) -> Paired:
    """On one resample."""
    weights = weigh(simulator.study.cohort.outcomes, counts[:, np.newaxis])
    runs = [run for mixture in mixtures for run, _ in mixture]
    card = Scorecard(weights, request, len(runs) + 1)
    for position, run in enumerate(runs):
        card.enter(position, [simulator.predict(run)])
    card.enter(len(runs), [simulator.study.unchanged()])
    scores, measures = card.score(weights), request.measures
    drawn = [extrapolate(m, mixtures[0], scores[m][:-1].reshape(len(mixtures), -1).T) for m in measures]
    return np.array(drawn), np.array([scores[m][-1] for m in measures])


def _with_median(values: Floats) -> Floats:
    medians = pd.DataFrame(finite_or_nan(values)).median(axis=1)
    return np.column_stack([medians, values])
