"""The headline measures again, by lifelines, scikit-survival and scikit-learn, on the user's own data."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from pmh_core.engine.study import Study
from pmh_core.engine.validation import model_replicates
from pmh_core.measures.arrays import Floats, Ints
from pmh_core.measures.auc import ranks
from pmh_core.measures.concordance import Concordance
from pmh_core.measures.outcomes import CENSORED, EVENT
from pmh_core.parallel import Progress, unwatched

_AGREE = 1e-6
_TIE_RULE = (
    "Differs only by the rule for ties. scikit-survival weights an event by the chance of staying uncensored just "
    "after it, and leaves out patients censored exactly at the horizon; PMH uses the chance just before, and counts "
    "them as event-free. With those ties broken, the two agree."
)
_REFUSED = (
    "The library refuses these data as they are, because follow-up ends at the horizon. With that follow-up "
    "counted as event-free, the two agree."
)
# (time, status) -> the measure
Recipe = Callable[[Floats, Ints], float]


def cross_check(study: Study, progress: Progress = unwatched) -> pd.DataFrame:
    """measure, library, pmh, independent, ties_broken (the library after moving events just ahead of ties), verdict."""
    outcomes, prediction = study.cohort.outcomes, study.predictions[study.in_use]
    own = {
        m: r[-1, 0]
        for m, r in model_replicates(study.without_resamples(), ["observed", "auc", "brier"], unwatched).items()
    }
    own["harrell_c"] = Concordance(outcomes, prediction.score).harrell_and_uno(study.resamples.cohort)[0, 0]

    # Only the order of times matters: on even whole numbers there is room to break a tie.
    cut = np.minimum(outcomes.time, np.nextafter(outcomes.horizon, np.inf))
    position = np.unique(np.append(cut, outcomes.horizon), return_inverse=True)[1]
    time, horizon = 2.0 * position[:-1] + 2, 2.0 * position[-1] + 2
    status = np.where(outcomes.time > outcomes.horizon, CENSORED, outcomes.status)
    event_free = (np.arange(len(time)) >= outcomes.events) & (np.arange(len(time)) < outcomes.known)
    broken = np.where(event_free, horizon + 2, time - (status != CENSORED)), np.where(event_free, CENSORED, status)

    rank = np.unique(ranks(prediction.score), return_inverse=True)[1].astype(float)
    recipes, rows = _recipes(outcomes.kind, rank, prediction.risk, horizon), []
    for k, (measure, library, recipe) in enumerate(recipes):
        as_is = _attempt(recipe, time, status)
        untied = as_is if abs(as_is - own[measure]) < _AGREE else _attempt(recipe, *broken)
        rows.append([measure, library, own[measure], as_is, untied, _verdict(own[measure], as_is, untied)])
        progress((k + 1) / len(recipes))
    return pd.DataFrame(rows, columns=["measure", "library", "pmh", "independent", "ties_broken", "verdict"])


def _verdict(own: float, as_is: float, untied: float) -> str:
    if not np.isfinite(untied):
        return "The library refuses these data."
    if abs(as_is - own) < _AGREE:
        return "Agrees."
    if abs(untied - own) < _AGREE:
        return _REFUSED if np.isnan(as_is) else _TIE_RULE
    return "Does not agree."


def _attempt(recipe: Recipe, time: Floats, status: Ints) -> float:
    try:
        with warnings.catch_warnings(action="ignore"):
            return float(recipe(time, status))
    except (ValueError, ZeroDivisionError):
        return np.nan


def _recipes(kind: str, rank: Floats, risk: Floats, horizon: float) -> list[tuple[str, str, Recipe]]:
    import lifelines  # these three are slow to import
    from sklearn import metrics as classification
    from sksurv import metrics, nonparametric
    from sksurv.util import Surv

    def harrell(time: Floats, status: Ints) -> float:
        return float(lifelines.utils.concordance_index(time, -rank, status == EVENT))

    def kaplan_meier(time: Floats, status: Ints) -> float:
        return float(1 - lifelines.KaplanMeierFitter().fit(time, status == EVENT).predict(horizon))

    def survival(time: Floats, status: Ints) -> tuple[object, object]:
        return (Surv.from_arrays(status != CENSORED, time),) * 2

    def aalen_johansen(time: Floats, status: Ints) -> float:
        times, incidence = nonparametric.cumulative_incidence_competing_risks(status.astype(int), time)
        return float(incidence[EVENT, times <= horizon][-1])

    def weights(time: Floats, status: Ints) -> Floats:
        staying = nonparametric.CensoringDistributionEstimator().fit(survival(time, status)[0])
        known = (time > horizon) | (status != CENSORED)
        return np.divide(1, staying.predict_proba(np.minimum(time, horizon)), where=known, out=np.zeros(len(time)))

    if kind == "survival":
        return [
            ("observed", "lifelines", kaplan_meier),
            (
                "auc",
                "scikit-survival",
                lambda t, s: metrics.cumulative_dynamic_auc(*survival(t, s), rank, [horizon])[0][0],
            ),
            ("brier", "scikit-survival", lambda t, s: metrics.brier_score(*survival(t, s), 1 - risk, [horizon])[1][0]),
            ("harrell_c", "lifelines", harrell),
        ]
    if kind == "competing":
        both = "scikit-survival and scikit-learn"
        return [
            ("observed", "scikit-survival", aalen_johansen),
            ("auc", both, lambda t, s: classification.roc_auc_score(s == EVENT, rank, sample_weight=weights(t, s))),
            ("brier", both, lambda t, s: np.mean(weights(t, s) * ((s == EVENT) - risk) ** 2)),
        ]
    return [
        ("observed", "lifelines", kaplan_meier),
        ("auc", "scikit-learn", lambda _, s: classification.roc_auc_score(s == EVENT, rank)),
        ("brier", "scikit-learn", lambda _, s: classification.brier_score_loss(s == EVENT, risk)),
    ]
