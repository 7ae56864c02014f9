"""Which predictors the model is most sensitive to, and how far each moves the predicted risk."""

import numpy as np
import pandas as pd

from pmh_core.analysis import Heterogeneity
from pmh_core.engine.simulation import run_scenarios
from pmh_core.engine.study import Study
from pmh_core.errors import InputError
from pmh_core.measurement.error_model import ErrorModel
from pmh_core.measurement.grid import Parameter, Scenario
from pmh_core.measures.performance import Request
from pmh_core.model.risk import UndefinedRiskError
from pmh_core.parallel import Progress, unwatched

SHIFT, NOISE = 0.25, 0.5  # standard deviations between patients
CORRECT = 0.9  # the sensitivity and specificity at which a yes/no predictor is tried
_SAMPLE = 20_000


def sensitivity(study: Study, progress: Progress = unwatched) -> pd.DataFrame:
    """Every measured or yes/no predictor under the same relative error, the most sensitive first.

    Columns: predictor, shift (NaN for yes/no), oe_unchanged, oe_reads_low, oe_reads_high, auc_loss.
    """
    rows = []
    for k, (name, x) in enumerate(study.cohort.values.items()):
        progress(k / len(study.cohort.values))
        measured = study.cohort.is_measured(name)
        # Held within the values that occur, so that any formula can take them.
        bounds = (
            {f"predictors.{name}.min": float(x.min()), f"predictors.{name}.max": float(x.max())} if measured else {}
        )
        kind = Heterogeneity() if measured else Heterogeneity(sensitivity=(1,))
        trial = study.with_analysis(study.analysis.edit({"heterogeneity": {name: kind}} | bounds)).without_resamples()
        try:
            ErrorModel.of(trial.analysis, trial.cohort, name)
            found = run_scenarios(
                trial, _trials(name, float(x.std()) if measured else None), Request(["oe", "auc"])
            ).replicates
        except InputError:  # several categories, or a value within its range that the formula cannot take
            continue
        shift = SHIFT * x.std() if measured else np.nan
        rows.append([name, shift, *found["oe"][:3, 0], found["auc"][0, 0] - found["auc"][3, 0]])
    table = pd.DataFrame(
        rows, columns=["predictor", "shift", "oe_unchanged", "oe_reads_low", "oe_reads_high", "auc_loss"]
    )
    reach = np.abs(np.log((table["oe_reads_low"] / table["oe_reads_high"]).to_numpy(float)))
    return table.iloc[np.argsort(-reach, kind="stable")].reset_index(drop=True)


def _trials(name: str, spread: float | None) -> list[Scenario]:
    """Reading low, reading high, and noisy."""
    if spread is None:
        missed, invented = {Parameter("sensitivity", name): CORRECT}, {Parameter("specificity", name): CORRECT}
        return [missed, invented, missed | invented]
    psi = Parameter("psi", name)
    return [{psi: -SHIFT * spread}, {psi: SHIFT * spread}, {Parameter("sigma", name): NOISE * spread}]


def risk_ranges(study: Study, progress: Progress = unwatched) -> pd.DataFrame:
    """The average risk if everyone had a predictor's 10th, or its 90th, percentile; for categories, the extremes.

    Columns: predictor, low, high (the two values, as text), risk_low, risk_high. The widest comes first.
    """
    cohort, rows = study.cohort, []
    patients = slice(None, None, cohort.outcomes.patients // _SAMPLE + 1)
    for k, (name, x) in enumerate(cohort.values.items()):
        progress(k / len(cohort.values))
        measured = cohort.is_measured(name)
        levels = np.quantile(x, [0.1, 0.9], method="nearest") if measured else np.unique(x)[:30]
        output = study.model.source.bind(cohort, patients, [name])({name: levels[:, None] + np.zeros(len(x[patients]))})
        try:
            risks = study.model.from_output(output).risk.mean(axis=1)
        except UndefinedRiskError:  # this value does not go with some patient's other values
            continue
        ends = [0, 1] if measured else [risks.argmin(), risks.argmax()]
        shown = [cohort.spelled(name, value, study.analysis.predictors[name]) for value in levels[ends]]
        rows.append([name, *shown, *risks[ends]])
    table = pd.DataFrame(rows, columns=["predictor", "low", "high", "risk_low", "risk_high"])
    return table.iloc[np.argsort(-(table["risk_high"] - table["risk_low"]).abs().to_numpy(float))].reset_index(
        drop=True
    )
