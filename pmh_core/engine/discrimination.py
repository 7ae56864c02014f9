"""Discrimination in detail: the ROC curve, the AUC over follow-up, and the concordance indices."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pmh_core.engine.evaluation import evaluate
from pmh_core.engine.study import Study
from pmh_core.engine.tables import estimates
from pmh_core.engine.validation import estimable, model_replicates
from pmh_core.measures.auc import ranks
from pmh_core.measures.concordance import Concordance
from pmh_core.measures.outcomes import arrange
from pmh_core.measures.performance import Request
from pmh_core.measures.predictions import Predictions
from pmh_core.parallel import Progress, stage, unwatched

_ROC_STEPS = 200
_TIMES = 10


@dataclass(frozen=True)
class Discrimination:
    roc: pd.DataFrame  # threshold, false_positive_rate, sensitivity
    over_time: pd.DataFrame  # time, estimate, lower, upper; empty for a binary outcome
    concordance: pd.DataFrame  # measure, estimate, lower, upper; for a binary outcome both equal the AUC


def discrimination(study: Study, progress: Progress = unwatched) -> Discrimination:
    """Of the model in use. An update keeps the order of patients, so the published model's is the same."""
    outcomes, score = study.cohort.outcomes, study.predictions[study.in_use].score
    if outcomes.kind == "binary":
        indices = model_replicates(study, ["auc"], progress)["auc"][[-1, -1]]
    else:
        indices = study.resamples.replicate(Concordance(outcomes, score).harrell_and_uno, stage(progress, 0, 0.3))
    concordance = pd.DataFrame({"measure": ["harrell_c", "uno_c"]} | estimates(indices))
    return Discrimination(_roc(study), _auc_over_time(study, stage(progress, 0.3, 1)), concordance)


def _roc(study: Study) -> pd.DataFrame:
    prediction, parts = study.predictions[study.in_use], study.cohort.outcomes.parts
    weight = study.resamples.cohort.per_patient()[:, 0]
    _, first, level = np.unique(-ranks(prediction.score), return_index=True, return_inverse=True)
    hits, alarms = (np.bincount(level[part], weight[part], len(first)).cumsum() for part in parts)
    curve = {
        "threshold": prediction.risk[first],
        "false_positive_rate": alarms / alarms[-1],
        "sensitivity": hits / hits[-1],
    }
    # One point for each small step along the curve.
    _, kept = np.unique(np.floor((hits / hits[-1] + alarms / alarms[-1]) * _ROC_STEPS / 2), return_index=True)
    start = pd.DataFrame({"threshold": [1.0], "false_positive_rate": [0.0], "sensitivity": [0.0]})
    return pd.concat([start, pd.DataFrame(curve).iloc[kept]], ignore_index=True)


def _auc_over_time(study: Study, progress: Progress) -> pd.DataFrame:
    outcomes, rows = study.cohort.outcomes, []
    if outcomes.kind != "binary":
        times = np.linspace(0, max(outcomes.horizon, float(np.quantile(outcomes.time, 0.9))), _TIMES + 1)[1:]
        times[np.argmin(np.abs(times - outcomes.horizon))] = outcomes.horizon
        for k, time in enumerate(times):
            then, order = arrange(outcomes.kind, outcomes.time, outcomes.status, time)
            if estimable(then):
                predictions = partial(Predictions.single, study.predictions[study.in_use].take(order), then.cases)
                share = stage(progress, k / _TIMES, (k + 1) / _TIMES)
                found = evaluate(study.resamples.for_outcomes(then), [[predictions]], Request(["auc"]), share)
                rows.append([time, *(column[0] for column in estimates(found.replicates["auc"]).values())])
    return pd.DataFrame(rows, columns=["time", "estimate", "lower", "upper"])
