"""Smooth calibration curves: observed risk as a spline of the score."""

import warnings

import numpy as np
import pandas as pd

from pmh_core.measures import regression
from pmh_core.measures.arrays import Flags, Floats, Ints
from pmh_core.measures.bootstrap import Resamples, interval
from pmh_core.measures.calibration import reweighted
from pmh_core.measures.knots import Knots
from pmh_core.measures.links import inverse_cloglog, logistic, usable
from pmh_core.measures.outcomes import Outcomes
from pmh_core.measures.predictions import Predictions
from pmh_core.measures.splines import spline_basis, spline_knots
from pmh_core.measures.weights import Weights
from pmh_core.parallel import Progress, unwatched

_MOST_TIMES = 300


@np.errstate(all="ignore")
def logistic_curve(
    resamples: Resamples, predictions: Predictions, at: Floats, progress: Progress = unwatched
) -> tuple[Floats, Floats, Floats]:
    """Observed risk at these scores with its bootstrap band: weighted logistic regression of status at the horizon."""
    outcomes = resamples.outcomes
    grid = Knots(predictions.scores, per_sd=24)
    score = predictions.one_score_each()
    fewer = min(outcomes.cases, outcomes.known - outcomes.cases)
    knots = spline_knots(score[usable(score)] - grid.centre, 4 if fewer >= 100 else 3)

    def design(x: Floats) -> Floats:
        return np.vstack([np.ones(len(x)), spline_basis(x - grid.centre, knots)])

    def fit(weights: Weights, start: Floats) -> Floats:
        cases, controls = reweighted(grid.totals(weights, weighted=True), weights, predictions.event_rate)
        return regression.fit(regression.Family.BINOMIAL, design(grid.values), cases, cases + controls, start).T

    estimate = fit(resamples.cohort, np.zeros(max(len(knots), 2)))[:, 0]
    curves = logistic(
        np.einsum("pk,pb->kb", design(at), resamples.replicate(lambda weights: fit(weights, estimate), progress))
    )
    return curves[:, 0], *interval(curves)


@np.errstate(all="ignore")
def cox_curve(outcomes: Outcomes, score: Floats, at: Floats) -> tuple[Floats, Floats, Floats]:
    """Risk at the horizon by a Cox model on a three-knot spline of the score, with its delta-method band."""
    finite = usable(score)
    case = (np.arange(len(score)) < outcomes.cases)[finite]
    time, centre = np.minimum(outcomes.time, outcomes.horizon)[finite], score[finite].mean()
    x = score[finite] - centre
    knots = spline_knots(x, 3)
    event_times, events = np.unique(time[case], return_counts=True)
    last_at_risk = np.searchsorted(event_times, time, "right")  # how many event times each patient was at risk for
    coefficients, covariance = _fit_cox(x, case, last_at_risk, knots)

    basis = spline_basis(x, knots)
    hazard = np.exp(coefficients @ basis)
    sums = [np.bincount(last_at_risk, hazard * term, len(events) + 1)[:0:-1].cumsum()[::-1] for term in (1, *basis)]
    steps = events / sums[0]
    new = spline_basis(at - centre, knots)
    gradient = new - (np.array(sums[1:]) / sums[0] @ steps / steps.sum())[:, np.newaxis]
    variance = (steps / sums[0]).sum() / steps.sum() ** 2 + np.einsum("pk,pq,qk->k", gradient, covariance, gradient)
    log_hazard, margin = np.log(steps.sum()) + coefficients @ new, 1.96 * np.sqrt(variance)
    return inverse_cloglog(log_hazard), inverse_cloglog(log_hazard - margin), inverse_cloglog(log_hazard + margin)


def _fit_cox(x: Floats, case: Flags, last_at_risk: Ints, knots: Floats) -> tuple[Floats, Floats]:
    """lifelines is slow for each row and each distinct time, so alike patients without the event become one row."""
    import lifelines  # slow to import

    period = np.ceil(last_at_risk * min(_MOST_TIMES / max(last_at_risk.max(), 1), 1))
    others = pd.DataFrame({"period": period, "band": np.round(30 * x / x.std()), "x": x})[~case & (period > 0)]
    merged = others.groupby(["period", "band"], as_index=False).agg(x=("x", "mean"), weight=("x", "size"))
    rows = pd.concat(
        [pd.DataFrame({"period": period[case], "x": x[case], "weight": 1, "event": 1}), merged.assign(event=0)]
    )
    basis = spline_basis(rows["x"].to_numpy(), knots)
    frame = (
        pd.DataFrame(basis.T)
        .add_prefix("term")
        .assign(**{c: rows[c].to_numpy() for c in ("period", "weight", "event")})
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            fitted = lifelines.CoxPHFitter().fit(frame, "period", "event", weights_col="weight", batch_mode=True)
    except (ValueError, ZeroDivisionError, np.linalg.LinAlgError):  # its ConvergenceError is a ValueError
        return np.full(len(basis), np.nan), np.full((len(basis), len(basis)), np.nan)
    return fitted.params_.to_numpy(), fitted.variance_matrix_.to_numpy()
