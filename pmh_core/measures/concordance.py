"""Harrell's and Uno's C up to the horizon. With competing events they are Wolbers' versions of the two."""

import numpy as np

from pmh_core.measures.arrays import Floats, Ints, aligned_zeros, kernel, lanes
from pmh_core.measures.auc import ranks
from pmh_core.measures.outcomes import Outcomes
from pmh_core.measures.weights import Weights, write_weight


class Concordance:
    """A case is compared with everyone still at risk after it, and with everyone whose competing event came before."""

    def __init__(self, outcomes: Outcomes, score: Floats) -> None:
        # Only a patient's place among the cases matters: even between two of their scores, odd on one.
        _, level = np.unique(ranks(score), return_inverse=True)
        has_case = np.bincount(level[: outcomes.cases], minlength=level.max() + 1) > 0
        self._place = (2 * np.cumsum(has_case) - has_case)[level]
        self._backwards = np.concatenate([np.arange(outcomes.events, outcomes.known), outcomes.leaving[::-1]])
        self._forwards = outcomes.leaving[outcomes.leaving < outcomes.events]

    @np.errstate(all="ignore")
    def harrell_and_uno(self, weights: Weights) -> Floats:
        """(2, resamples)"""
        outcomes = weights.outcomes
        shared = self._place, outcomes.time, outcomes.cases, weights.counts, weights.inverse, outcomes.period
        sums = _pairs(self._backwards, *shared, (0, 2), 0, True)
        if outcomes.events > outcomes.cases:
            sums[0] += _pairs(self._forwards, *shared, (0, 0), 0, False)[0]
            sums[1] += _pairs(self._forwards, *shared, (1, 1), 1, False)[1]
        return sums[:, 0] / sums[:, 1]


@kernel
def _pairs(
    order: Ints,
    place: Ints,
    time: Floats,
    cases: int,
    counts: Ints,
    inverse: Floats,
    period: Ints,
    case_powers: tuple[int, int],
    partner_power: int,
    with_cases: bool,
) -> Floats:
    """The concordant and all pairs of a case with the patients earlier in the order, for two weightings of the case.

    A patient counts for their count times a power of 1 / G.
    """
    resamples = lanes(inverse)
    tree = aligned_zeros(place.max() + 2, resamples, inverse.dtype)  # Fenwick's: partial sums over places
    own, lower = aligned_zeros(1, resamples, inverse.dtype)[0], aligned_zeros(1, resamples, inverse.dtype)[0]
    entered, sums = np.zeros(resamples), np.zeros((2, 2, resamples))
    waiting = 0  # cases at one time are not compared, so they enter together afterwards
    for k, patient in enumerate(order):
        if patient < cases:
            for b in range(resamples):
                lower[b] = 0
            for node in (place[patient], place[patient] + 1):  # the mean of below and not above counts ties half
                while node > 0:
                    for b in range(resamples):
                        lower[b] += tree[np.uint64(node), b]
                    node -= node & -node
            for weighting, power in enumerate(case_powers):
                write_weight(counts, patient, inverse, period[patient], power, own)
                for b in range(resamples):
                    sums[weighting, 0, b] += 0.5 * own[b] * lower[b]
                    sums[weighting, 1, b] += own[b] * entered[b]
            if not with_cases:
                continue
            if k + 1 < len(order) and order[k + 1] < cases and time[order[k + 1]] == time[patient]:
                waiting += 1
                continue
        for position in range(k - waiting, k + 1):
            partner = order[position]
            write_weight(counts, partner, inverse, period[partner], partner_power, own)
            for b in range(resamples):
                entered[b] += own[b]
            node = place[partner] + 1
            while node < len(tree):
                for b in range(resamples):
                    tree[np.uint64(node), b] += own[b]
                node += node & -node
        waiting = 0
    return sums
