"""The Brier score and its parts."""

import numpy as np
import pandas as pd

from pmh_core.engine.study import Study
from pmh_core.engine.tables import estimates
from pmh_core.engine.validation import model_replicates
from pmh_core.parallel import Progress, unwatched


def accuracy(study: Study, progress: Progress = unwatched) -> pd.DataFrame:
    """model, measure, estimate, lower, upper. A binary outcome also has the calibration and refinement parts."""
    measures = ["brier", "ipa"]
    if study.cohort.outcomes.kind == "binary":
        measures += ["brier_calibration", "brier_refinement"]
    replicates = model_replicates(study, measures, progress)
    labels = {"model": np.repeat(list(study.models), len(measures)), "measure": measures * len(study.models)}
    return pd.DataFrame(labels | estimates(np.stack(list(replicates.values()), axis=1)))
