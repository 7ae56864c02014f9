"""Calibration slope, and intercept with the slope fixed at 1, on the model's link scale."""

from functools import cached_property

import numpy as np

from pmh_core.measures import regression
from pmh_core.measures.arrays import Floats
from pmh_core.measures.cox import CoxLine
from pmh_core.measures.influence import pseudo_values
from pmh_core.measures.knots import Knots
from pmh_core.measures.links import link_for
from pmh_core.measures.regression import Family
from pmh_core.measures.weights import Weights

Rows = tuple[Floats, Floats, Floats]  # the knots, and the response and total weight at each
# Knots a standard deviation. A single resample that stands in for the cohort gives one value among thousands.
_FINE, _ONE_OF_MANY, _COARSE = 2048, 48, 6


class RegressionLine:
    """Logistic regression of a binary outcome, or cloglog regression of pseudo-values. Infinite scores are left out.

    The estimate is fitted on knots so fine that six digits hold. A resample is fitted on coarse ones, and moved by
    the gap between the cohort's two fits.
    """

    @np.errstate(all="ignore")
    def __init__(self, cohort: Weights, scores: tuple[Floats, Floats], event_rate: float | None = None) -> None:
        kind = cohort.outcomes.kind
        self._cohort, self._scores, self._event_rate = cohort, scores, event_rate
        self._pseudo = None if kind == "binary" else pseudo_values(cohort.outcomes)
        self._family = Family.BINOMIAL if kind == "binary" else Family.CLOGLOG_LEAST_SQUARES
        is_a_resample = not cohort.counts.all()
        self._per_sd = _ONE_OF_MANY if is_a_resample else _FINE
        fine = Knots(scores, self._per_sd)
        self._fine_rows, self._centre, self._sd = self._rows(fine, cohort), fine.centre, fine.sd
        observed = cohort.observed if event_rate is None else np.array([event_rate])
        self._flat = float(link_for(kind).score(observed)[0])

    @cached_property
    def slope(self) -> float:
        return float(self._line[1]) if self._sd > 1e-9 else np.nan

    @cached_property
    def intercept(self) -> float:
        return float(self._fit(*self._fine_rows, np.array([self._flat - self._centre]))[0, 0])

    def updated_intercept(self, slope: float) -> float:
        """The one that makes the expected risk equal the observed."""
        score, response, total = self._fine_rows
        family = Family.BINOMIAL if self._pseudo is None else Family.CLOGLOG_MEAN
        start = np.array([self._flat - slope * self._centre])
        return float(regression.fit(family, np.ones((1, len(score))), response, total, start, slope * score)[0, 0])

    def slopes(self, weights: Weights) -> Floats:
        return self.slope + self._deviations(weights, self._line)[:, 1]

    def intercepts(self, weights: Weights) -> Floats:
        return self.intercept + self._deviations(weights, np.array([self.intercept]))[:, 0]

    @cached_property
    def _line(self) -> Floats:
        line = self._fit(*self._fine_rows, np.array([self._flat, 0]))[0]
        if (sd := self._informative_sd(line)) < self._sd / 4:
            return self._fit(*self._rows(Knots(self._scores, self._per_sd, sd), self._cohort), line)[0]
        return line

    @np.errstate(all="ignore")
    def _informative_sd(self, line: Floats) -> float:
        """Scores at which the fitted risk is nearly 0 or 1 say little, so a steep line rests on a narrow range."""
        score, _, total = self._fine_rows
        risk = link_for(self._cohort.outcomes.kind).risk(line[0] + line[1] * (score - self._centre))
        share = total[0] * risk * (1 - risk)
        share /= share.sum()
        return float(np.nan_to_num(np.sqrt(np.sum(share * (score - np.sum(share * score)) ** 2)), nan=np.inf))

    @cached_property
    def _coarse(self) -> tuple[Knots, Rows]:
        knots = Knots(self._scores, _COARSE, self._informative_sd(self._line))
        return knots, self._rows(knots, self._cohort)

    def _deviations(self, weights: Weights, start: Floats) -> Floats:
        knots, cohort_rows = self._coarse
        in_cohort = self._fit(*cohort_rows, start)[0]
        return self._fit(*self._rows(knots, weights), in_cohort) - in_cohort

    def _rows(self, knots: Knots, weights: Weights) -> Rows:
        cases, others = reweighted(knots.totals(weights), weights, self._event_rate)
        response = cases if self._pseudo is None else np.add(*knots.totals(weights, self._pseudo))
        return knots.values, response, cases + others

    def _fit(self, score: Floats, response: Floats, total: Floats, start: Floats) -> Floats:
        """The intercept alone, or with the slope, according to the length of `start`."""
        if len(start) == 1:
            return regression.fit(self._family, np.ones((1, len(score))), response, total, start, offset=score)
        design = np.stack([np.ones(len(score)), score - self._centre])
        return regression.fit(self._family, design, response, total, start)


@np.errstate(all="ignore")
def reweighted(totals: list[Floats], weights: Weights, event_rate: float | None) -> list[Floats]:
    """The totals of the cases and of the others, each (resamples, knots), at another event rate."""
    factors = reweighting(weights.observed, event_rate)
    return [total * factor[:, np.newaxis] for total, factor in zip(totals, factors, strict=True)]


@np.errstate(all="ignore")
def reweighting(observed: Floats, event_rate: float | Floats | None) -> tuple[Floats, Floats]:
    """The factors on cases and on the others that turn the observed risk into another event rate."""
    if event_rate is None:
        return np.ones_like(observed), np.ones_like(observed)
    return event_rate / observed, (1 - event_rate) / (1 - observed)


CalibrationLine = CoxLine | RegressionLine


def calibration_line(
    cohort: Weights, scores: tuple[Floats, Floats], event_rate: float | None = None
) -> CalibrationLine:
    if cohort.outcomes.kind == "survival":
        return CoxLine(cohort, scores)
    return RegressionLine(cohort, scores, event_rate)
