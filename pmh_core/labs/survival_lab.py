"""The 2022 study: a survival model fitted on X, and then given W."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis
from pmh_core.data.table import Table
from pmh_core.engine.calibration import weighted_curve
from pmh_core.engine.simulation import run_scenarios
from pmh_core.engine.simulator import Simulator
from pmh_core.engine.study import Study
from pmh_core.labs.common import measured, require_at_least, stream
from pmh_core.limits import Limit
from pmh_core.measurement.grid import CONTINUOUS, NEUTRAL, Parameter, Scenario
from pmh_core.measures import names, regression
from pmh_core.measures.arrays import Floats
from pmh_core.measures.cox import CoxLine
from pmh_core.measures.outcomes import arrange
from pmh_core.measures.performance import Request
from pmh_core.measures.weights import weigh
from pmh_core.parallel import Progress, stage, unwatched
from pmh_core.wording import fixed

HORIZON = 6.5
MODELS = ("cox", "exponential")
CENSORING = ("none", "administrative", "random")
MEASURES = ("oe", "auc", "ipa")
PUBLISHED_PATIENTS = 1_000_000
PUBLISHED_RANGES = {"oe": (0.89, 1.19), "auc": (0.58, 0.74), "ipa": (-0.17, 0.17)}
LIVE_PATIENTS = 100_000
SLIDER_RANGES = {"psi": (-1.0, 1.0), "theta": (0.25, 2.5), "sigma": (0.0, 2.0)}
UNCHANGED = {kind: NEUTRAL[kind] for kind in CONTINUOUS}
_GRID = ((-0.3, 0.0, 0.3), (0.5, 1.0, 2.0), (0.0, 0.5**0.5, 2**0.5))
_LAST_FOLLOW_UP = 15


def sample(patients: int, censoring: str, generator: np.random.Generator) -> pd.DataFrame:
    x = generator.standard_normal(patients)
    event = generator.exponential(size=patients) / (0.1 * 2**x)
    end = np.full(patients, np.inf if censoring == "none" else _LAST_FOLLOW_UP)
    if censoring == "random":
        end = np.minimum(end, generator.exponential(size=patients) / (0.01 * 3 ** generator.standard_normal(patients)))
    return pd.DataFrame({"x": x, "time": np.minimum(event, end), "status": (event <= end).astype(np.int8)})


def fit(model: str, derivation: pd.DataFrame) -> tuple[float, float]:
    """The log cumulative hazard at the horizon, and the log hazard ratio from the whole follow-up."""
    x, time, status = (derivation[column].to_numpy() for column in ("x", "time", "status"))
    if model == "exponential":
        design, start = np.stack([np.ones(len(x)), x]), np.array([np.log(status.sum() / time.sum()), 0])
        log_rate, slope = regression.fit(regression.Family.POISSON, design, status, time, start)[0]
        return float(log_rate + np.log(HORIZON)), float(slope)

    def line(horizon: float) -> CoxLine:
        outcomes, order = arrange("survival", time, status, horizon)
        return CoxLine(
            weigh(outcomes), (x[np.newaxis, order[: outcomes.cases]], x[np.newaxis, order[outcomes.cases :]])
        )

    slope = line(time.max()).slope
    return line(HORIZON).updated_intercept(slope), slope


def study_of(model: str, censoring: str, patients: int, seed: int) -> Study:
    """The model is fitted in one sample, and validated in another."""
    derivation, validation = (sample(patients, censoring, stream(seed, CENSORING.index(censoring), k)) for k in (0, 1))
    log_hazard, slope = fit(model, derivation)
    analysis = Analysis.from_dict(
        {
            "outcome": {"time": "time", "event": "status", "horizon": HORIZON},
            "predictors": {"x": {"column": "x"}},
            "model": {"linear_predictor": f"{slope!r}*x", "baseline_survival": np.exp(-np.exp(log_hazard))},
            "simulation": {"resamples": 0, "seed": seed},
        }
    )
    return Study.prepare(analysis, Table.from_frame(validation))


def _scenario(values: Sequence[float]) -> Scenario:
    return {Parameter(kind, "x"): value for kind, value in zip(CONTINUOUS, values, strict=True)}


def performance(study: Study, settings: Sequence[Sequence[float]], progress: Progress = unwatched) -> pd.DataFrame:
    """psi, theta, sigma and each measure."""
    replicates = run_scenarios(
        study, [_scenario(values) for values in settings], Request(MEASURES), progress
    ).replicates
    return pd.DataFrame(settings, columns=CONTINUOUS).assign(
        **{measure: replicates[measure][1:, 0] for measure in MEASURES}
    )


def full_study(patients: int = PUBLISHED_PATIENTS, seed: int = 1, progress: Progress = unwatched) -> pd.DataFrame:
    """All 162 scenarios."""
    require_at_least(patients, 200, "The number of patients")
    Limit.LAB_PATIENTS.check(patients)
    designs, tables = list(itertools.product(MODELS, CENSORING)), {}
    for k, (model, censoring) in enumerate(designs):
        share = stage(progress, k / len(designs), (k + 1) / len(designs))
        tables[model, censoring] = performance(
            study_of(model, censoring, patients, seed), list(itertools.product(*_GRID)), share
        )
    # To four decimals, as the paper's √½ and √2 are usually written.
    return (
        pd.concat(tables, names=["model", "censoring"]).reset_index([0, 1]).reset_index(drop=True).round({"sigma": 4})
    )


def against_the_paper(table: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for measure in MEASURES:
        ranges = (table[measure].min(), table[measure].max()), PUBLISHED_RANGES[measure]
        rows.append([names.MEASURES[measure].name, *(f"{fixed(low)} to {fixed(high)}" for low, high in ranges)])
    return pd.DataFrame(rows, columns=["Measure", "This run", "Published"])


@dataclass(frozen=True)
class Live:
    measures: dict[str, float]
    curve: pd.DataFrame
    x: Floats
    w: Floats


@cache
def live_study(model: str, censoring: str) -> Study:
    return study_of(model, censoring, LIVE_PATIENTS, 1)


@cache
def one_at_a_time(model: str, censoring: str) -> dict[str, pd.DataFrame]:
    """The paper's Fig. 2."""
    study, curves = live_study(model, censoring), {}
    for kind, (low, high) in SLIDER_RANGES.items():
        curves[kind] = performance(
            study, [list((UNCHANGED | {kind: value}).values()) for value in np.linspace(low, high, 19)]
        )
    return curves


def live(model: str, censoring: str, psi: float, theta: float, sigma: float) -> Live:
    study, (x, z) = live_study(model, censoring), stream(1).standard_normal((2, 200))
    found = performance(study, [(psi, theta, sigma)]).iloc[0]
    scenario = _scenario((psi, theta, sigma))
    curve = weighted_curve(study.cohort.outcomes, Simulator(study, [scenario]).predict(scenario))
    return Live({measure: float(found[measure]) for measure in MEASURES}, curve, x, measured(x, z, psi, theta, sigma))
