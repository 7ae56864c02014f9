"""How much difference in measurement the model can take before it stops being acceptable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pmh_core.analysis import Tolerance
from pmh_core.decisions.thresholds import thresholds_of
from pmh_core.engine.simulation import run_scenarios
from pmh_core.engine.simulator import Simulator
from pmh_core.engine.study import Study
from pmh_core.errors import InputError, nothing_varies
from pmh_core.measurement.error_model import ErrorModel
from pmh_core.measurement.grid import NEUTRAL, Parameter, Scenario, scenarios_of
from pmh_core.measures.arrays import Floats
from pmh_core.measures.performance import Request
from pmh_core.parallel import Progress, unwatched

LIMITS = ("oe_min", "oe_max", "auc_loss", "reclassified")
_SCAN = np.array([1 / 32, 1 / 16, 1 / 8, 1 / 4, 3 / 8, 1 / 2, 3 / 4, 1])  # of the range, outwards from no change
_MAP_POINTS = 17


@dataclass(frozen=True)
class TippingPoints:
    unchanged_oe: float
    already_fails: bool
    # predictor, parameter, direction, value (NaN if none in range), limit (the one that is reached, or "undefined"
    # where the formula gives out first), searched_to
    table: pd.DataFrame


class Judge:
    """Holds scenarios of one predictor, with every other measurement unchanged, against the limits."""

    def __init__(self, study: Study, predictor: str) -> None:
        self.study = study.without_resamples()
        self.limits = study.analysis.tolerance or Tolerance()
        self.error = ErrorModel.of(study.analysis, study.cohort, predictor)
        thresholds = () if self.limits.reclassified is None else thresholds_of(study)
        measures = ("oe", "auc", "moved_up", "moved_down") if thresholds else ("oe", "auc")
        self._request = Request(measures, thresholds, study.predictions[study.in_use].risk)
        kind = "sensitivity" if self.error.no_yes else "sigma"
        self._simulator = Simulator(self.study, [{Parameter(kind, predictor): 0.5}])

    def ends(self) -> list[tuple[Parameter, float]]:
        """How far each parameter is searched, in each direction: two standard deviations between patients."""
        name = self.error.name
        if self.error.no_yes:
            return [(Parameter("sensitivity", name), 0.0), (Parameter("specificity", name), 0.0)]
        far = float(f"{2 * self.error.spread(self.study.cohort.values[name]):.2g}")
        ends = [("psi", -far), ("psi", far), ("theta", 0.25), ("theta", 2.0), ("sigma", far)]
        return [(Parameter(kind, name), end) for kind, end in ends]

    @np.errstate(divide="ignore")
    def use(self, scenarios: Sequence[Scenario], progress: Progress = unwatched) -> Floats:
        """(scenarios, limits): how much of each limit is used up. Above 1 is unacceptable."""
        evaluation = run_scenarios(self.study, scenarios, self._request, progress, self._simulator)
        found = {measure: values[..., 0] for measure, values in evaluation.replicates.items()}
        log_oe, limits = np.log(found["oe"]), self.limits
        used = [
            log_oe / np.log(limits.oe_min),
            log_oe / np.log(limits.oe_max),
            (found["auc"][0] - found["auc"]) / limits.auc_loss,
        ]
        if limits.reclassified is not None:
            used.append((found["moved_up"] + found["moved_down"]).max(axis=1) / limits.reclassified)
        return np.minimum(np.column_stack(used)[1:], 1e6)


def tipping_points(study: Study, progress: Progress = unwatched) -> TippingPoints:
    """One parameter at a time, for each predictor that is measured differently."""
    if not study.analysis.heterogeneity:
        raise nothing_varies()
    judges = [Judge(study, name) for name in study.analysis.heterogeneity]
    oe = float(study.resamples.cohort.observed[0] / study.predictions[study.in_use].risk.mean())
    fails = not judges[0].limits.oe_min <= oe <= judges[0].limits.oe_max
    searches = [] if fails else [(judge, *end) for judge in judges for end in judge.ends()]
    rows = []
    for k, (judge, parameter, end) in enumerate(searches):
        direction = "up" if end > NEUTRAL[parameter.kind] else "down"
        rows.append([parameter.predictor, parameter.kind, direction, *_search(judge, parameter, end)])
        progress((k + 1) / len(searches))
    return TippingPoints(
        oe, fails, pd.DataFrame(rows, columns=["predictor", "parameter", "direction", "value", "limit", "searched_to"])
    )


def _search(judge: Judge, parameter: Parameter, end: float) -> tuple[float, str, float]:
    """The last acceptable value before the first unacceptable one, the limit that it reaches, and the range's end."""
    from scipy.optimize import brentq  # slow to import

    start, seen = NEUTRAL[parameter.kind], {}

    def excess(share: float) -> float:
        if share not in seen:
            seen[share] = judge.use([{parameter: start + share * (end - start)}])[0]
        return float(seen[share].max() - 1)

    inside = 0.0
    for share in (0.0, *_SCAN):
        try:
            beyond = excess(share) > 0
        except InputError:
            return np.nan, "undefined", start + inside * (end - start)
        if beyond:
            if share:  # rounding alone can be too much
                brentq(excess, inside, share, xtol=1e-5, rtol=1e-4)
            outside = min(s for s in seen if excess(s) > 0)
            inside = max((s for s in seen if s < outside), default=0.0)
            return start + inside * (end - start), LIMITS[int(seen[outside].argmax())], end
        inside = share
    return np.nan, "", end


def acceptable_region(
    study: Study, predictor: str, first: str, second: str, progress: Progress = unwatched
) -> pd.DataFrame:
    """Over two parameters of a predictor: `used`, the largest share of any limit, which is acceptable up to 1."""
    judge, grid = Judge(study, predictor), {}
    ends = judge.ends()
    if first == second or not {first, second} <= {parameter.kind for parameter, _ in ends}:
        raise InputError("The map needs two different parameters of this predictor.", fix="Choose another pair.")
    for kind in (first, second):
        reach = [NEUTRAL[kind]]
        for parameter, end in (pair for pair in ends if pair[0].kind == kind):
            value, _, searched = _search(judge, parameter, end)
            room = NEUTRAL[kind] + 1.6 * (value - NEUTRAL[kind])  # some of what lies beyond the tipping point
            reach.append(room if 0 < abs(room - NEUTRAL[kind]) < abs(end - NEUTRAL[kind]) else searched)
        grid[Parameter(kind, predictor)] = tuple(np.linspace(min(reach), max(reach), _MAP_POINTS).tolist())
    scenarios = scenarios_of(grid)
    used = judge.use(scenarios, progress).max(axis=1)
    return pd.DataFrame({p.column: [s[p] for s in scenarios] for p in grid} | {"used": used, "acceptable": used <= 1})
