"""Cox regression on one score with follow-up cut at the horizon: Efron's ties, Breslow's baseline."""

from functools import cached_property

import numpy as np

from pmh_core.measures.arrays import Floats, Ints, aligned_zeros, kernel, lanes, prefetch
from pmh_core.measures.exponential import exp
from pmh_core.measures.links import FARTHEST, finite_range, usable
from pmh_core.measures.weights import Weights

_ANCHOR = 1.7  # standard errors from the estimate, so that the ends of an interval are nearly exact


class CoxLine:
    """Calibration slope and intercept for a survival outcome. Infinite scores are left out."""

    @np.errstate(all="ignore")
    def __init__(self, cohort: Weights, scores: tuple[Floats, Floats]) -> None:
        self._cohort = cohort
        finite = usable(scores[0])
        self._centre = float(scores[0][finite].sum() / finite.sum())
        self._scores = [np.ascontiguousarray(part) for part in scores]
        self._case_score = np.where(finite, scores[0] - self._centre, 0).mean(axis=0)
        self._case_share = finite.mean(axis=0)
        self._at_one = self._moments(1.0)

    @cached_property
    def slope(self) -> float:
        with np.errstate(all="ignore"):
            slope, error = self._fit_slope()
            self._anchors = slope + _ANCHOR * error * np.array([-1, 1])
            self._at_anchors = [self._moments(anchor) for anchor in self._anchors]
        return slope

    @cached_property
    def intercept(self) -> float:
        return self.updated_intercept(1)

    @np.errstate(all="ignore")
    def updated_intercept(self, slope: float) -> float:
        """Breslow's baseline, with slope × score as offset."""
        hazard = self._sums(self._at_one if slope == 1 else self._moments(slope), self._cohort)[2]
        return float(np.log(hazard[0]) - slope * self._centre)

    @np.errstate(all="ignore")
    def intercepts(self, weights: Weights) -> Floats:
        """Log of Breslow's cumulative hazard at the horizon, with the score as offset."""
        return np.log(self._sums(self._at_one, weights)[2]) - self._centre

    @np.errstate(all="ignore")
    def slopes(self, weights: Weights) -> Floats:
        """A Newton step from each anchor, blended so that the slope is a cubic in the score function."""
        if np.isnan(self.slope):
            return np.full(weights.counts.shape[1], np.nan)
        (low, low_information, _), (high, high_information, _) = (self._sums(m, weights) for m in self._at_anchors)
        from_low, from_high = self._anchors[0] + low / low_information, self._anchors[1] + high / high_information
        t = np.clip(low / (low - high), 0, 1)
        midway = self._anchors[0] + t * (self._anchors[1] - self._anchors[0])
        return (1 - t) ** 2 * from_low + t**2 * from_high + 2 * t * (1 - t) * midway

    def _fit_slope(self) -> tuple[float, float]:
        slope, moments = 1.0, self._at_one
        low, high = finite_range(self._scores)
        widest = max(high - self._centre, self._centre - low)
        below, above = -np.inf, np.inf  # the root lies between them
        for _ in range(60):
            score, information, _ = (float(value[0]) for value in self._sums(moments, self._cohort))
            if not widest > 1e-9:
                break
            below, above = (slope, above) if score > 0 else (below, slope)
            # Without information the fit has overshot, or there is no finite slope.
            step = score / information if information > 1e-9 * widest**2 else -slope / 2
            if abs(step) * widest < 1e-4 and information > 1e-9 * widest**2:
                return slope + step, information**-0.5
            slope += float(np.clip(step, -10 / widest - abs(slope) / 2, 10 / widest + abs(slope) / 2))
            if not below < slope < above and np.isfinite(below + above):
                slope = (below + above) / 2
            moments = self._moments(slope)
        return np.nan, np.nan

    def _moments(self, slope: float) -> Floats:
        """(3, patients): the means over nodes of exp(slope × score) times 1, score and score²."""
        moments = np.zeros((3, self._cohort.outcomes.patients))
        for scores, part in zip(self._scores, self._cohort.outcomes.parts, strict=True):
            _add_moments(scores, self._centre, slope, *moments[:, part])
        return moments

    def _sums(self, moments: Floats, weights: Weights) -> tuple[Floats, Floats, Floats]:
        outcomes, counts = weights.outcomes, weights.counts
        at_risk = weights.sums(moments, outcomes.events, outcomes.known)
        return _risk_sets(
            moments,
            self._case_score,
            self._case_share,
            outcomes.time,
            outcomes.leaving,
            counts,
            at_risk,
            weights.inverse,
        )


@kernel
def _add_moments(scores: Floats, centre: float, slope: float, m0: Floats, m1: Floats, m2: Floats) -> None:
    share = 1 / len(scores)
    for node in range(len(scores)):
        for i in range(len(m0)):
            is_usable = np.float64(abs(scores[node, i]) < FARTHEST)
            x = min(max(scores[node, i] - centre, -2 * FARTHEST), 2 * FARTHEST)
            term = exp(slope * x * is_usable) * share * is_usable
            m0[i] += term
            m1[i] += term * x
            m2[i] += term * x * x


@kernel
def _risk_sets(
    moments: Floats,
    case_score: Floats,
    case_share: Floats,
    time: Floats,
    leaving: Ints,
    counts: Ints,
    at_risk: Floats,
    like: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Score, information and cumulative hazard, walking back from the horizon. Counts act as case weights."""
    cases, resamples = len(case_score), lanes(like)
    score, information, hazard = np.zeros(resamples), np.zeros(resamples), np.zeros(resamples)
    after = np.empty_like(at_risk)  # the risk set without the tied cases
    events = np.zeros(resamples)
    sums = aligned_zeros(3, resamples, np.float64)
    sums[:] = at_risk
    s0, s1, s2 = sums[0], sums[1], sums[2]
    tied = 0
    for k in range(len(leaving) - 1, -1, -1):
        patient = leaving[k]
        for line in range(0, resamples - 1, 64):
            prefetch(counts, (patient - 16) * resamples + line)
        if patient < cases and tied == 0:
            for power in range(3):
                for b in range(resamples):
                    after[power, b] = sums[power, b]
        m0, m1, m2 = moments[0, patient], moments[1, patient], moments[2, patient]
        for b in range(resamples):
            value = np.float64(counts[np.uint64(patient), b])
            s0[b] += m0 * value
            s1[b] += m1 * value
            s2[b] += m2 * value
        if patient >= cases:
            continue
        tied += case_share[patient] > 0
        x, share = case_score[patient], case_share[patient]
        for b in range(resamples):
            score[b] += x * counts[np.uint64(patient), b]
            events[b] += share * counts[np.uint64(patient), b]
        if tied == 0 or (patient > 0 and time[patient - 1] == time[patient]):
            continue
        for gone in range(tied):
            part = gone / tied
            for b in range(resamples):
                inverse = 1 / max(s0[b] - part * (s0[b] - after[0, b]), 1e-300)
                mean = (s1[b] - part * (s1[b] - after[1, b])) * inverse
                score[b] -= events[b] / tied * mean
                information[b] += events[b] / tied * ((s2[b] - part * (s2[b] - after[2, b])) * inverse - mean * mean)
        for b in range(resamples):
            hazard[b] += events[b] / max(s0[b], 1e-300)
            events[b] = 0
        tied = 0
    return score, information, hazard
