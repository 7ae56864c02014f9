"""The 2019 finite-sample study: 432 scenarios, each with derivation and validation samples of 2,000."""

import itertools
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pmh_core.labs.common import measured, require_at_least, stream
from pmh_core.limits import Limit
from pmh_core.measures.arrays import Floats
from pmh_core.measures.links import logistic
from pmh_core.measures.outcomes import Outcomes, arrange_binary
from pmh_core.measures.performance import Request, Scorecard
from pmh_core.measures.predictions import Prediction, Predictions
from pmh_core.measures.regression import fit_logistic
from pmh_core.measures.weights import weigh
from pmh_core.parallel import Progress, parallel_map, stage, unwatched

PUBLISHED_REPLICATES = 10_000
PATIENTS = 2000
MEASURES = ("auc", "slope", "intercept", "brier", "auc_derivation")
_USUAL = (0.0, 1.0, 1.0)  # ψ, θ and σε of everyone but the cases under differential error
_AT_DERIVATION = np.array([(0.0, 1.0, sigma) for sigma in (0.5, 1, 2)])
# The shift varies fastest, so that neighbours differ by a shift and share their sort.
_AT_VALIDATION = np.array(
    [(psi, theta, sigma) for theta, sigma, psi in itertools.product((0.5, 1, 2), (0.5, 1, 2), (0, 0.25))]
)
_REPLICATES_A_TASK = 4


@dataclass(frozen=True)
class Design:
    """54 scenarios. Each names one way of measuring at derivation and one at validation."""

    name: str
    odds_ratios: tuple[float, ...]
    correlation: float | None = None
    with_error: int = 1  # how many of the predictors

    @property
    def differential(self) -> bool:
        return self.name == "differential"

    @property
    def ways(self) -> tuple[Floats, Floats]:
        """(ways, 3) at derivation and at validation; under differential error, those of the cases."""
        both = np.vstack([_AT_VALIDATION, _USUAL])
        return (both, both) if self.differential else (_AT_DERIVATION, _AT_VALIDATION)

    @property
    def pairs(self) -> np.ndarray:
        each = range(len(_AT_VALIDATION))
        if self.differential:
            return np.array([*((k, -1) for k in each), *((-1, k) for k in each), *((k, k) for k in each)]).T
        return np.array(list(itertools.product(range(len(_AT_DERIVATION)), each))).T

    def labels(self) -> pd.DataFrame:
        values = np.tile(_AT_VALIDATION, (3, 1))
        return pd.DataFrame(
            {
                "design": self.name,
                "correlation": np.nan if self.correlation is None else self.correlation,
                "differential_at": np.repeat(["derivation", "validation", "both"], len(_AT_VALIDATION))
                if self.differential
                else "",
                "sigma_derivation": _USUAL[2] if self.differential else _AT_DERIVATION[self.pairs[0], 2],
                **dict(zip(("psi", "theta", "sigma"), values.T, strict=True)),
            }
        )

    def sample(self, ways: Floats, generator: np.random.Generator) -> tuple[Outcomes, Floats]:
        """The outcomes, and the predictors as (ways, predictors, patients)."""
        x, z = generator.standard_normal((2, len(self.odds_ratios), PATIENTS))
        if self.correlation:
            x[1] = self.correlation * x[0] + np.sqrt(1 - self.correlation**2) * x[1]
        event = generator.logistic(size=PATIENTS) < np.log(self.odds_ratios) @ x
        outcomes, order = arrange_binary(event.astype(np.int8))
        x, w = x[:, order], measured(x[:, order], z, *ways.T[:, :, np.newaxis, np.newaxis])
        w[:, self.with_error :] = x[self.with_error :]
        if self.differential:
            w[:, :, outcomes.cases :] = w[-1, :, outcomes.cases :]
        return outcomes, w


DESIGNS = [
    Design("single", (4,)),
    *(
        Design(name, (2.1, 2.1) if correlation == 0.9 else (2.3, 2.3), correlation, with_error)
        for name, with_error in (("two_first", 1), ("two_both", 2))
        for correlation in (0.0, 0.5, 0.9)
    ),
    Design("differential", (4,)),
]


def _auc_and_brier(outcomes: Outcomes, scores: Floats) -> tuple[Floats, Floats]:
    cohort = weigh(outcomes)
    card = Scorecard(cohort, Request(["auc"]), len(scores))
    card.enter(
        0,
        (Predictions.single(Prediction(*pair), outcomes.cases) for pair in zip(scores, logistic(scores), strict=True)),
    )
    found = card.score(cohort)
    return found["auc"][:, 0], found["brier"][:, 0]


def replicate(design: Design, generator: np.random.Generator) -> Floats:
    """(measures, scenarios). The design's scenarios share the patients and the errors of one replicate."""
    (derivation, x), (validation, w) = (design.sample(ways, generator) for ways in design.ways)
    fitted = fit_logistic(derivation.status, x)
    apparent = _auc_and_brier(derivation, np.einsum("sp,spn->sn", fitted[:, 1:], x))[0]
    model, way = design.pairs
    scores = fitted[model, :1] + np.einsum("sp,spn->sn", fitted[model, 1:], w[way])
    each = 1 if design.differential else 2  # a shift for everyone leaves the slope as it is
    slope = np.repeat(fit_logistic(validation.status, scores[::each, np.newaxis])[:, 1], each)
    intercept = fit_logistic(validation.status, np.empty((0, PATIENTS)), offset=scores)[:, 0]
    auc, brier = _auc_and_brier(validation, scores)
    return np.array([auc, slope, intercept, brier, apparent[model]])


def _replicates(number: int, seed: int, which: range) -> Floats:
    return np.array([replicate(DESIGNS[number], stream(seed, number, k)) for k in which])


def full_study(replicates: int = PUBLISHED_REPLICATES, seed: int = 1, progress: Progress = unwatched) -> pd.DataFrame:
    """Means, but the median slope, each with its Monte Carlo error."""
    require_at_least(replicates, 2, "The number of replicates")
    Limit.LAB_REPLICATES.check(replicates)
    tasks = [range(replicates)[k : k + _REPLICATES_A_TASK] for k in range(0, replicates, _REPLICATES_A_TASK)]
    tables = []
    for number, design in enumerate(DESIGNS):
        share = stage(progress, number / len(DESIGNS), (number + 1) / len(DESIGNS))
        found = np.concatenate(parallel_map(partial(_replicates, number, seed), tasks, share))
        centre, error = np.nanmean(found, axis=0), np.nanstd(found, axis=0, ddof=1) / np.sqrt(replicates)
        slope = MEASURES.index("slope")
        margin = min(0.98 / np.sqrt(replicates), 0.5)  # the median's 95% interval, by rank
        low, centre[slope], high = np.nanquantile(found[:, slope], [0.5 - margin, 0.5, 0.5 + margin], axis=0)
        error[slope] = (high - low) / 3.92
        errors = {f"{measure}_mc_error": values for measure, values in zip(MEASURES, error, strict=True)}
        tables.append(design.labels().assign(**dict(zip(MEASURES, centre, strict=True)), **errors))
    return pd.concat(tables, ignore_index=True)
