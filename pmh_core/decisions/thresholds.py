"""What happens to treatment decisions. A patient is treated when the predicted risk reaches the threshold."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from pmh_core.engine.evaluation import evaluate
from pmh_core.engine.simulation import run_scenarios, scenario_table
from pmh_core.engine.simulator import Simulator
from pmh_core.engine.study import Study
from pmh_core.errors import IncompleteError
from pmh_core.measurement.extrapolation import is_extrapolated
from pmh_core.measurement.grid import EVENT_RATE, Scenario, parameters, scenarios_of, without_extrapolation
from pmh_core.measures.arrays import Floats
from pmh_core.measures.calibration import reweighting
from pmh_core.measures.performance import DECISION_MEASURES, Request, cutoff
from pmh_core.parallel import Progress, unwatched
from pmh_core.wording import exact_percent

NO_MOVES = "An extrapolation to a more precise measurement gives totals, but cannot say who crosses a threshold."
_CURVE_POINTS = 30


def thresholds_of(study: Study) -> tuple[float, ...]:
    if not study.analysis.decision.thresholds:
        raise IncompleteError(
            "There is no treatment threshold yet.", fix="Enter the risk at which patients are treated."
        )
    return tuple(sorted(set(study.analysis.decision.thresholds)))


def decisions(study: Study, progress: Progress = unwatched) -> pd.DataFrame:
    """Per patient, by scenario and threshold. A change is from unchanged measurement at the same event rate."""
    grid, thresholds = parameters(study.analysis), thresholds_of(study)
    scenarios = scenarios_of(grid) or [{}]
    request = Request(DECISION_MEASURES, thresholds, study.predictions[study.in_use].risk)
    rates = grid.get(EVENT_RATE, ())
    replicates = run_scenarios(
        study, [*scenarios, *({EVENT_RATE: rate} for rate in rates)], request, progress
    ).replicates
    references = [1 + len(scenarios) + rates.index(scenario[EVENT_RATE]) if rates else 0 for scenario in scenarios]
    return scenario_table(list(grid), scenarios, replicates, thresholds, references)


def curve_thresholds(study: Study) -> Floats:
    """Up to the risk above which hardly anyone is treated, and through the user's own thresholds."""
    stated = study.analysis.decision.thresholds
    top = max(np.quantile(study.predictions[study.in_use].risk, 0.99), 2 * study.resamples.cohort.observed[0], *stated)
    return np.union1d(np.round(np.linspace(0, min(1.1 * top, 0.95), _CURVE_POINTS + 1)[1:], 10), stated)


def decision_curve(study: Study, progress: Progress = unwatched) -> pd.DataFrame:
    """Net benefit by threshold: a column for each model, `treat_all` and `treat_none`."""
    thresholds, observed = curve_thresholds(study), study.resamples.cohort.observed[0]
    families = [[partial(study.unchanged, model)] for model in study.models]
    request = Request(["net_benefit"], thresholds.tolist())
    benefit = evaluate(study.without_resamples().resamples, families, request, progress).replicates["net_benefit"]
    models = dict(zip(study.models, benefit[..., 0], strict=True))
    treat_all = observed - (1 - observed) * thresholds / (1 - thresholds)
    return pd.DataFrame({"threshold": thresholds, **models, "treat_all": treat_all, "treat_none": 0.0})


def decision_band(study: Study, progress: Progress = unwatched) -> pd.DataFrame:
    """The decision curve, with the `lowest` and `highest` net benefit over each range's ends and middle."""
    grid = {p: tuple({v[0], v[len(v) // 2], v[-1]}) for p, v in parameters(study.analysis).items()}
    request = Request(["net_benefit"], curve_thresholds(study).tolist())
    evaluation = run_scenarios(study.without_resamples(), scenarios_of(grid) or [{}], request, progress)
    benefit = evaluation.replicates["net_benefit"][1:, :, 0]
    return decision_curve(study).assign(lowest=benefit.min(axis=0), highest=benefit.max(axis=0))


def reclassification(study: Study, scenario: Scenario, progress: Progress = unwatched) -> pd.DataFrame:
    """The share of patients in each risk category at validation (rows) and at implementation (columns)."""
    if is_extrapolated(study.analysis, scenario):
        raise IncompleteError(NO_MOVES, fix="Choose a scenario in which all of the error remains.")
    thresholds, cohort, scenario = thresholds_of(study), study.resamples.cohort, without_extrapolation(scenario)
    simulator = Simulator(study, [scenario])
    predictions, (cases, others) = simulator.predict(scenario), simulator.parts
    on_cases, on_others = reweighting(cohort.observed, predictions.event_rate)
    without_event = predictions.case_risk_without_event
    # The cases' weights also stand for the censored who would have become cases, and take their place.
    parts = [
        (predictions.others.risk, others, on_others),
        (predictions.cases.risk, cases, on_cases * cohort.case[:, 0]),
        (
            predictions.cases.risk if without_event is None else without_event,
            cases,
            on_others * (1 - cohort.case[:, 0]),
        ),
    ]
    progress(0.5)
    size, cutoffs = len(thresholds) + 1, list(map(cutoff, thresholds))
    before, shares = np.searchsorted(cutoffs, study.predictions[study.in_use].risk, "right"), np.zeros(size * size)
    for risk, patients, weight in parts:
        cell = size * before[patients] + np.searchsorted(cutoffs, risk, "right")
        shares += np.bincount(cell.ravel(), np.broadcast_to(weight / len(risk), risk.shape).ravel(), size * size)
    names = _category_names(thresholds)
    return pd.DataFrame(shares.reshape(size, size) / cohort.outcomes.patients, names, names)


def _category_names(thresholds: Sequence[float]) -> list[str]:
    cuts = [exact_percent(threshold) for threshold in thresholds]
    return [f"Under {cuts[0]}", *(f"{low} to {high}" for low, high in pairwise(cuts)), f"{cuts[-1]} or more"]
