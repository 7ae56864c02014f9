"""What each way of dealing with the difference recovers, in one scenario."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis
from pmh_core.decisions.correction import RegressionCalibration
from pmh_core.engine.evaluation import evaluate
from pmh_core.engine.simulation import run_scenarios
from pmh_core.engine.simulator import Simulator
from pmh_core.engine.study import Study
from pmh_core.engine.tables import estimates_and_changes
from pmh_core.errors import InputError, nothing_varies
from pmh_core.measurement.grid import EVENT_RATE, Scenario, parameters, pinned, scenarios_of, without_extrapolation
from pmh_core.measures.arrays import Ints
from pmh_core.measures.links import link_for
from pmh_core.measures.performance import Request
from pmh_core.measures.predictions import Prediction, Predictions
from pmh_core.measures.weights import weigh
from pmh_core.model.export import written_out
from pmh_core.model.risk import FormulaSource, fit_update
from pmh_core.parallel import Progress, parallel_map, stage, unwatched
from pmh_core.wording import count

REMEDIES = {
    "as_is": "Use the model as it is",
    "baseline": "Recalibrate the baseline",
    "slope": "Recalibrate baseline and slope",
    "correction": "Correct the measurement first",
    "original": "Keep the original measurement",
}
FOLDS = 5


@dataclass(frozen=True)
class Remedies:
    scenario: Scenario
    table: pd.DataFrame  # remedy, measure, estimate and interval, and the paired change from the original measurement
    models: dict[str, Analysis]  # ready to use on the new measurement, for "baseline" and "slope"
    conversions: dict[str, str]  # by predictor
    notes: tuple[str, ...]

    @property
    def conversions_text(self) -> str:
        return "\n".join(f"corrected {name} = {formula}" for name, formula in self.conversions.items())


def chosen_scenario(study: Study) -> Scenario:
    """The analysis's own choice, completed from the scenario with the lowest accuracy."""
    grid = pinned(study.analysis, study.analysis.remedies.scenario if study.analysis.remedies else {})
    grid.pop(EVENT_RATE, None)
    if not grid:
        raise nothing_varies()
    scenarios = scenarios_of(without_extrapolation(grid))
    ipa = run_scenarios(study.without_resamples(), scenarios, Request(["ipa"])).replicates["ipa"][1:, 0]
    return scenarios[int(ipa.argmin())]


def remedies(study: Study, progress: Progress = unwatched) -> Remedies:
    """Every remedy is fitted on four fifths of the patients and judged on the other fifth, in turn."""
    outcomes, scenario = study.cohort.outcomes, chosen_scenario(study)
    if (fewer := min(outcomes.cases, outcomes.known - outcomes.events)) < 2 * FOLDS:
        raise InputError(
            f"With {count(fewer, 'patient')} in one outcome group, a remedy cannot be fitted and judged apart.",
            fix=f"It takes at least {2 * FOLDS} with the outcome and {2 * FOLDS} without.",
        )
    simulator = Simulator(study, [scenario])
    as_is, fold = simulator.predict(scenario), _folds(study)
    candidates: dict[str, Callable[[], Predictions]] = {"as_is": lambda: as_is}
    measures, models, conversions, notes = ["oe", "auc", "ipa"], {}, {}, []
    if as_is.case_risk_without_event is None:
        measures.append("slope")
        for remedy in ("baseline", "slope"):
            fit = partial(_fit_without, study, as_is, fold, remedy == "slope")
            *updates, overall = parallel_map(fit, range(FOLDS + 1), stage(progress, 0, 0.3))
            candidates[remedy] = partial(_recalibrated, study, as_is, np.array(updates)[fold])
            if isinstance(study.model.source, FormulaSource):
                models[remedy] = written_out(study.analysis, study.model.recalibrated(*overall))
    else:
        notes.append("Recalibration is left out: under differential error it needs the status of censored patients.")
    if any(not error.no_yes for error in simulator.errors):
        correction = RegressionCalibration(simulator, scenario, fold)
        candidates["correction"], conversions = partial(simulator.predict, scenario, correction), correction.formulas()
    if any(error.no_yes for error in simulator.errors):
        notes.append("A yes/no predictor is not corrected: the formula needs a yes or a no, not a probability.")
    if len(scenario) < len(parameters(study.analysis)):
        notes.append("The remedies leave aside another event rate and a more precise measurement.")
    candidates["original"] = study.unchanged

    families = [[predict] for predict in candidates.values()]
    replicates = evaluate(study.resamples, families, Request(measures), stage(progress, 0.3, 1)).replicates
    # One recalibration keeps the order of patients. Only mixing the five folds' own would disturb it.
    replicates["auc"][[remedy in ("baseline", "slope") for remedy in candidates]] = replicates["auc"][0]
    if "baseline" in candidates and abs(np.log(replicates["oe"][1, 0])) > 0.03:
        notes.append(
            "A refitted baseline makes the hazard right over follow-up. While the slope is off, O/E can stay off 1."
        )
    values = np.stack(list(replicates.values()), axis=1)
    labels = {"remedy": np.repeat(list(candidates), len(measures)), "measure": measures * len(candidates)}
    return Remedies(
        scenario, pd.DataFrame(labels | estimates_and_changes(values, values[-1])), models, conversions, tuple(notes)
    )


def _folds(study: Study) -> Ints:
    """Random within each run of five patients, so that every fold has its share of each outcome."""
    patients = study.cohort.outcomes.patients
    runs = np.tile(np.arange(FOLDS), (patients // FOLDS + 1, 1))
    return np.random.default_rng(study.resamples.seed).permuted(runs, axis=1).ravel()[:patients]


def _fit_without(
    study: Study, predictions: Predictions, fold: Ints, with_slope: bool, left_out: int
) -> tuple[float, float]:
    outcomes, patients = study.cohort.outcomes.subset(np.flatnonzero(fold != left_out))
    cases, others = patients[: outcomes.cases], patients[outcomes.cases :] - study.cohort.outcomes.cases
    training = Predictions(predictions.cases.take(cases), predictions.others.take(others))
    return fit_update(weigh(outcomes), training, with_slope=with_slope)


def _recalibrated(study: Study, predictions: Predictions, updates: np.ndarray) -> Predictions:
    link, parts = link_for(study.cohort.outcomes.kind), np.split(updates, [study.cohort.outcomes.cases])
    cases, others = (
        update[:, 0] + update[:, 1] * score for update, score in zip(parts, predictions.scores, strict=True)
    )
    return dataclasses.replace(
        predictions, cases=Prediction(cases, link.risk(cases)), others=Prediction(others, link.risk(others))
    )
