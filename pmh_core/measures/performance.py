"""Every measure of a batch of scenarios, under the weights of the cohort or of a block of resamples."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pmh_core.measures.arrays import Floats, kernel
from pmh_core.measures.auc import Ranking
from pmh_core.measures.calibration import CalibrationLine, calibration_line, reweighting
from pmh_core.measures.predictions import Predictions
from pmh_core.measures.weights import Weights

Source = TypeVar("Source")
DECISION_MEASURES = ("treated", "moved_up", "moved_down", "events_missed", "net_benefit")


def cutoff(threshold: float) -> float:
    """The lowest risk that is treated. In floating point 0.1 + 0.7 falls just short of 0.8, which it must reach."""
    return threshold - 1e-13


@dataclass(frozen=True)
class Request:
    """What to measure. The linear measures are nearly free and always come; the decision measures need thresholds."""

    measures: Sequence[str]
    thresholds: Sequence[float] = ()
    unchanged_risk: Floats | None = None  # from which a patient moves up or down

    @property
    def rows(self) -> int:
        """Per-patient means a scenario needs: risk, risk², and for each threshold treated, moved up and moved down."""
        return 2 + len(self.thresholds) * (1 if self.unchanged_risk is None else 3)


@dataclass
class _Scenario:
    ranking: Ranking | None = None
    line: CalibrationLine | None = None
    shift: float = 0.0  # of its scores from those on which the line was fitted
    event_rate: float | None = None
    case_excess: Floats | None = None  # under differential error: what having the event adds to the cases' means
    clipped: dict[str, float] = field(default_factory=dict)


class Scorecard:
    """Holds what each scenario's measures need from its predictions, so that resamples never see the nodes again."""

    def __init__(self, cohort: Weights, request: Request, scenarios: int, *, by_placements: bool = False) -> None:
        """With `by_placements` the AUC is a mean like the other measures, and takes one more row."""
        self._cohort = cohort
        self.request = request
        self._by_placements = by_placements
        self._means = np.empty((scenarios, request.rows + self._by_placements, cohort.outcomes.patients))
        self._scenarios = [_Scenario() for _ in range(scenarios)]

    @property
    def clipped(self) -> list[dict[str, float]]:
        return [scenario.clipped for scenario in self._scenarios]

    def enter(self, first: int, family: Iterable[Predictions]) -> None:
        """Enter scenarios from position `first`. One that only shifts the previous scores shares their sort and fit."""
        previous: Predictions | None = None
        for position, predictions in enumerate(family, first):
            self._enter_means(position, predictions)
            shift = predictions.shift_from(previous) if previous else None
            previous = predictions
            if shift is None:
                self._sort_and_fit(position, predictions)
                continue
            scenario, before = self._scenarios[position], self._scenarios[position - 1]
            scenario.ranking, scenario.line, scenario.shift = before.ranking, before.line, before.shift + shift
            if self._by_placements:
                self._means[position, -1] = self._means[position - 1, -1]

    def _enter_means(self, position: int, predictions: Predictions) -> None:
        scenario, means = self._scenarios[position], self._means[position, : self.request.rows]
        cases, others = self._cohort.outcomes.parts
        scenario.event_rate, scenario.clipped = predictions.event_rate, predictions.clipped
        self._average(predictions.cases.risk, cases, means[:, cases])
        self._average(predictions.others.risk, others, means[:, others])
        if predictions.case_risk_without_event is not None:
            without = np.empty(means[:, cases].shape)
            self._average(predictions.case_risk_without_event, cases, without)
            scenario.case_excess = means[:, cases] - without

    def _sort_and_fit(self, position: int, predictions: Predictions) -> None:
        scenario, measures = self._scenarios[position], self.request.measures
        if "auc" in measures:
            ranking = Ranking(self._cohort.outcomes, *predictions.scores)
            if self._by_placements:
                ranking.write_placements(self._cohort, self._means[position, -1])
            else:
                scenario.ranking = ranking
        if fitted := {"slope", "intercept"}.intersection(measures):
            scenario.line = calibration_line(self._cohort, predictions.scores, predictions.event_rate)
            for measure in fitted:
                getattr(scenario.line, measure)  # fitted here, once, and not by each block of resamples

    def _average(self, risk: Floats, patients: slice, means: Floats) -> None:
        risk = np.ascontiguousarray(risk)
        _mean_and_square(risk, means[0], means[1])
        thresholds, unchanged = self.request.thresholds, self.request.unchanged_risk
        for k, threshold in enumerate(thresholds):
            _share_reaching(risk, cutoff(threshold), treated := means[2 + k])
            if unchanged is not None:
                was_treated = unchanged[patients] >= cutoff(threshold)
                means[2 + len(thresholds) + k] = treated * ~was_treated
                means[2 + 2 * len(thresholds) + k] = (1 - treated) * was_treated

    @np.errstate(all="ignore")
    def score(self, weights: Weights) -> dict[str, Floats]:
        """Each measure as (scenarios, resamples), or (scenarios, thresholds, resamples); not finite where undefined."""
        everyone, case, control, observed = self._weighted_means(weights)
        brier = observed - 2 * case[:, 0] + case[:, 1] + control[:, 1]
        variance = observed * (1 - observed)
        scores = {
            "observed": observed,
            "expected": everyone[:, 0],
            "oe": observed / everyone[:, 0],
            "brier": brier,
            "ipa": np.where(variance > 1e-12, 1 - brier / variance, np.nan),
            "brier_refinement": everyone[:, 0] - everyone[:, 1],
        }
        scores["brier_calibration"] = brier - scores["brier_refinement"]
        scores |= self._fitted_measures(weights)
        if self._by_placements:
            auc = case[:, -1] / observed + control[:, -1] / (1 - observed)
            scores["auc"] = np.where(variance > 1e-12, np.clip(auc, 0, 1), np.nan)
        if thresholds := len(self.request.thresholds):
            at = slice(2, 2 + thresholds)
            risk = np.array(self.request.thresholds)[:, np.newaxis]
            scores["treated"] = everyone[:, at]
            scores["events_missed"] = observed[:, np.newaxis] - case[:, at]
            scores["net_benefit"] = case[:, at] - control[:, at] * risk / (1 - risk)
            if self.request.unchanged_risk is not None:
                moves = everyone[:, at.stop : self.request.rows]
                scores["moved_up"], scores["moved_down"] = np.split(moves, 2, axis=1)
        return scores

    def _weighted_means(self, weights: Weights) -> tuple[Floats, Floats, Floats, Floats]:
        scenarios, rows, patients = self._means.shape
        everyone, case, control = weights.means(self._means.reshape(-1, patients)).reshape(3, scenarios, rows, -1)
        observed = np.tile(weights.observed, (scenarios, 1))
        for s, scenario in enumerate(self._scenarios):
            if scenario.case_excess is not None:
                # Some of the censored would have been cases: the cases' weights stand in for them.
                excess, cases = scenario.case_excess, weights.outcomes.cases
                unseen = weights.sums(excess, 0, cases, weighted=True) - weights.sums(excess, 0, cases)
                everyone[s, : len(unseen)] += unseen / patients
            if scenario.event_rate is not None:
                on_cases, on_others = reweighting(weights.observed, scenario.event_rate)
                everyone[s] = on_others * (everyone[s] - case[s]) + on_cases * case[s]
                case[s] *= on_cases
                control[s] *= on_others
                observed[s] = scenario.event_rate
        return everyone, case, control, observed

    def _fitted_measures(self, weights: Weights) -> dict[str, Floats]:
        measures, scores = self.request.measures, {}
        if rankings := [scenario.ranking for scenario in self._scenarios if scenario.ranking]:
            scores["auc"] = _once_each(rankings, lambda ranking: ranking.auc(weights))
        lines, exact = [scenario.line for scenario in self._scenarios if scenario.line], weights is self._cohort
        if "slope" in measures:
            scores["slope"] = _once_each(lines, lambda line: [line.slope] if exact else line.slopes(weights))
        if "intercept" in measures:
            intercepts = _once_each(lines, lambda line: [line.intercept] if exact else line.intercepts(weights))
            scores["intercept"] = intercepts - np.array([[scenario.shift] for scenario in self._scenarios])
        return scores


def _once_each(sources: list[Source], measure: Callable[[Source], ArrayLike]) -> Floats:
    """A row a scenario, though several may share a source."""
    measured = {source: measure(source) for source in set(sources)}
    return np.array([measured[source] for source in sources])


@kernel
def _mean_and_square(risk: Floats, mean: Floats, square: Floats) -> None:
    share = 1 / len(risk)
    for i in range(len(mean)):
        mean[i], square[i] = share * risk[0, i], share * risk[0, i] ** 2
    for node in risk[1:]:
        for i in range(len(node)):
            mean[i] += share * node[i]
            square[i] += share * node[i] * node[i]


@kernel
def _share_reaching(risk: Floats, lowest: float, share: Floats) -> None:
    each = 1 / len(risk)  # a power of two, so that all nodes add up to exactly 1
    for i in range(len(share)):
        share[i] = each * (risk[0, i] >= lowest)
    for node in risk[1:]:
        for i in range(len(node)):
            share[i] += each * (node[i] >= lowest)
