"""Fit a model when there is none yet. It is written into the analysis as a formula, like a published one."""

import warnings
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis
from pmh_core.analysis.file import FITTED_ON
from pmh_core.data.cohort import Cohort, build_cohort
from pmh_core.data.follow_up import horizon_unit
from pmh_core.data.predictors import Use, uses_in
from pmh_core.data.table import Table
from pmh_core.measures.arrays import Floats
from pmh_core.measures.calibration import calibration_line
from pmh_core.measures.outcomes import EVENT
from pmh_core.measures.regression import fit_logistic
from pmh_core.measures.weights import weigh
from pmh_core.model.coefficients import Row, formula_from
from pmh_core.model.syntax import mistake
from pmh_core.wording import count, quoted

Method = Literal["cox", "exponential", "logistic"]
_MOST_CATEGORIES = 30


def fit_model(analysis: Analysis, table: Table, method: Method, share: float | None = None) -> Analysis:
    """Fit on all of the analysis's predictors: in a separate development table, or in a random share of this one.

    With competing events the baseline is that of the cumulative incidence, so that the average risk is right.
    """
    if (method == "logistic") != (analysis.outcome.type == "binary"):
        raise mistake(
            f"A {method} model does not fit this outcome.", "Use logistic for yes/no, cox or exponential for time."
        )
    if not analysis.predictors:
        raise mistake("There are no predictors to fit.", "Choose at least one column.")
    analysis = analysis.edit({"data.development_share": share})
    uses = uses_in(table, analysis.predictors)
    cohort = build_cohort(analysis, table, uses, development=True)
    terms = _terms(cohort, uses)
    if cohort.outcomes.cases <= len(terms):
        raise mistake(
            f"{count(cohort.outcomes.cases, 'event')} cannot support {count(len(terms), 'term')}.", "Use fewer."
        )
    centres = np.array([0.0 if "==" in term else float(f"{values.mean():.4g}") for term, values in terms.items()])
    design = np.stack(list(terms.values())) - centres[:, np.newaxis]
    intercept, slopes = _fit_logistic(cohort, design) if method == "logistic" else _fit_survival(cohort, design, method)
    if not np.isfinite([intercept, *slopes]).all():
        raise mistake(
            "The model cannot be fitted: a predictor repeats others, or separates the outcomes perfectly.",
            "Leave it out, or merge its rare categories.",
        )
    rows = [Row(term, float(f"{b:.8g}"), centre) for term, b, centre in zip(terms, slopes, centres, strict=True)]
    where = f"a random {share:.0%} of the rows" if share else "separate development data"
    patients, events = count(cohort.outcomes.patients, "patient"), count(cohort.outcomes.cases, "event")
    model: dict[str, object] = {"name": f"{method.capitalize()} model"}
    model["source"] = f"{FITTED_ON} {where}: {patients}, {events}"
    if method == "logistic":
        rows.insert(0, Row("1", float(f"{intercept:.8g}")))
    else:
        model["baseline_survival"] = float(np.exp(-np.exp(intercept)))
        model |= {"horizon": analysis.outcome.horizon, "horizon_unit": horizon_unit(analysis.outcome)}
    return analysis.edit({"model": model | {"linear_predictor": formula_from(rows)}})


def _terms(cohort: Cohort, uses: Mapping[str, Use]) -> dict[str, Floats]:
    """The commonest category is the reference."""
    terms = {}
    for name, values in cohort.values.items():
        present, counts = np.unique(values, return_counts=True)
        if len(present) == 1 or (not uses[name].as_number and len(present) > _MOST_CATEGORIES):
            raise mistake(f"{quoted(name)} has {count(len(present), 'different value')}.", "Leave it out of the model.")
        if uses[name].as_number:
            terms[name] = values
            continue
        for code in np.delete(present, np.argmax(counts)):
            category = cohort.codings[name].categories.names[int(code)]
            mark = "'" if '"' in category else '"'
            terms[f"{name} == {mark}{category}{mark}"] = (values == code).astype(float)
    return terms


def _fit_logistic(cohort: Cohort, design: Floats) -> tuple[float, Floats]:
    fitted = fit_logistic(cohort.outcomes.status, design)[0]
    return float(fitted[0]), fitted[1:]


def _fit_survival(cohort: Cohort, design: Floats, method: Method) -> tuple[float, Floats]:
    """The log cumulative hazard at the horizon, and the log hazard ratios, from the whole follow-up."""
    import lifelines  # slow to import

    outcomes = cohort.outcomes
    frame = pd.DataFrame(design.T, columns=[f"x{k}" for k in range(len(design))])
    names = list(frame.columns)
    frame = frame.assign(time=outcomes.time, event=outcomes.status == EVENT)
    try:
        with warnings.catch_warnings(action="ignore"):
            if method == "cox":
                slopes = lifelines.CoxPHFitter().fit(frame, "time", "event").params_[names].to_numpy()
            else:
                frame["time"] = np.maximum(outcomes.time / outcomes.horizon, 1e-9)  # lifelines refuses time zero
                frame[names] /= (spread := design.std(axis=1))
                regressors = {"log_rate_": " + ".join(["1", *names])}
                fitted = _exponential_fitter().fit(frame, "time", "event", regressors=regressors).params_["log_rate_"]
                slopes = fitted[names].to_numpy() / spread
                if outcomes.kind == "survival":
                    return float(fitted["Intercept"]), slopes
    except (lifelines.exceptions.ConvergenceError, np.linalg.LinAlgError):
        return np.nan, np.full(len(design), np.nan)
    score = (slopes @ design)[np.newaxis]
    line = calibration_line(weigh(outcomes), (score[:, : outcomes.cases], score[:, outcomes.cases :]))
    return line.updated_intercept(1), slopes


def _exponential_fitter() -> Any:
    """lifelines has no exponential regression of its own, but fits any cumulative hazard."""
    from autograd import numpy as differentiable
    from lifelines.fitters import ParametricRegressionFitter

    class Exponential(ParametricRegressionFitter):
        _fitted_parameter_names = ("log_rate_",)

        def _cumulative_hazard(self, parameters: Any, time: Floats, design: Any) -> Any:
            return time * differentiable.exp(differentiable.dot(design["log_rate_"], parameters["log_rate_"]))

    return Exponential()
