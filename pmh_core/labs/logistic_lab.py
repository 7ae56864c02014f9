"""The 2019 large-sample study: a model carried to another way of measuring, beside one that is fitted there anew."""

import dataclasses
from dataclasses import dataclass
from functools import cache, lru_cache, partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pmh_core.engine.calibration import weighted_curve
from pmh_core.engine.evaluation import evaluate
from pmh_core.labs.common import measured, stream
from pmh_core.measures.arrays import Floats
from pmh_core.measures.bootstrap import Resamples
from pmh_core.measures.links import logistic
from pmh_core.measures.outcomes import Outcomes, arrange_binary
from pmh_core.measures.performance import Request
from pmh_core.measures.predictions import Prediction, Predictions
from pmh_core.measures.regression import fit_logistic

PATIENTS = 60_000
MODELS = ("transported", "re-estimated")
BRIER_PARTS = ("brier", "brier_calibration", "brier_refinement")
_SPREAD = 0.5**0.5
_DERIVATION, _VALIDATION = 0, 1  # the two samples


@dataclass(frozen=True)
class Error:
    """One way of measuring. The last two are what is added for patients who have the outcome."""

    sigma: float = 0.7
    psi: float = 0.0
    theta: float = 1.0
    case_psi: float = 0.0
    case_sigma: float = 0.0


@dataclass(frozen=True)
class Live:
    measures: pd.DataFrame  # a row for each model
    analytic_auc: float
    derivation_auc: float  # analytic too
    curves: dict[str, pd.DataFrame]


@cache
def _patients(odds_ratio: float, sample: int) -> tuple[Outcomes, Floats, Floats]:
    generator = stream(1, sample)
    x, z = generator.standard_normal((2, PATIENTS))
    outcomes, order = arrange_binary(
        (generator.logistic(size=PATIENTS) < np.log(odds_ratio) * _SPREAD * x).astype(np.int8)
    )
    return outcomes, _SPREAD * x[order], z


def _measure(odds_ratio: float, sample: int, error: Error) -> tuple[Outcomes, Floats]:
    outcomes, x, z = _patients(odds_ratio, sample)
    case = outcomes.status
    return outcomes, measured(
        x, z, error.psi + case * error.case_psi, error.theta, error.sigma + case * error.case_sigma
    )


@lru_cache(256)  # one slider leaves most of the models as they were
def _fit(odds_ratio: float, sample: int, error: Error) -> Floats:
    outcomes, w = _measure(odds_ratio, sample, error)
    return fit_logistic(outcomes.status, w[np.newaxis])[0]


def _predict(odds_ratio: float, model: str, derivation: Error, validation: Error) -> Predictions:
    fitted_in = (_DERIVATION, derivation) if model == "transported" else (_VALIDATION, validation)
    intercept, slope = _fit(odds_ratio, *fitted_in)
    outcomes, w = _measure(odds_ratio, _VALIDATION, validation)
    return Predictions.single(Prediction(score := intercept + slope * w, logistic(score)), outcomes.cases)


def _analytic_auc(outcomes: Outcomes, w: Floats) -> float:
    cases, others = np.split(w, [outcomes.cases])
    return float(ndtr(abs(cases.mean() - others.mean()) / np.sqrt(cases.var() + others.var())))


def live(odds_ratio: float, derivation: Error, validation: Error) -> Live:
    outcomes, w = _measure(odds_ratio, _VALIDATION, validation)
    derived_in = _measure(odds_ratio, _DERIVATION, derivation)
    both = [_predict(odds_ratio, model, derivation, validation) for model in MODELS]
    request = Request(["auc", "slope", "intercept", "oe", *BRIER_PARTS])
    replicates = evaluate(
        Resamples(outcomes, 0, 0), [[partial(both.__getitem__, k)] for k in (0, 1)], request
    ).replicates
    curves = {model: weighted_curve(outcomes, predictions) for model, predictions in zip(MODELS, both, strict=True)}
    measures = pd.DataFrame({measure: values[:, 0] for measure, values in replicates.items()}, MODELS)
    return Live(measures, _analytic_auc(outcomes, w), _analytic_auc(*derived_in), curves)


def brier_by_error(odds_ratio: float, derivation: Error, validation: Error) -> pd.DataFrame:
    """The paper's Fig. 2: sigma, model, and the Brier score with its parts, as the random error at validation grows."""
    sigmas = np.linspace(0, 2, 9)
    errors = [dataclasses.replace(validation, sigma=sigma) for sigma in sigmas]
    families = [[partial(_predict, odds_ratio, model, derivation, error)] for model in MODELS for error in errors]
    replicates = evaluate(
        Resamples(_patients(odds_ratio, _VALIDATION)[0], 0, 0), families, Request(BRIER_PARTS)
    ).replicates
    labels = {"model": np.repeat(MODELS, len(sigmas)), "sigma": np.tile(sigmas, 2)}
    return pd.DataFrame(labels | {part: values[:, 0] for part, values in replicates.items()})
