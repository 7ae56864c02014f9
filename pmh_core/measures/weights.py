"""Inverse probability of censoring weights, for the cohort itself or for a block of resamples at once.

The last axis of every array here is the resample. The cohort itself is one resample in which every count is 1.
"""

from dataclasses import dataclass

import numpy as np
from numba.extending import register_jitable

from pmh_core.measures.arrays import BLOCK, Floats, Ints, aligned_zeros, inner, kernel, lanes, prefetch
from pmh_core.measures.outcomes import Outcomes, arrange

_TILE = 64  # patients whose counts stay in the first-level cache while every row of values passes over them


@dataclass(frozen=True)
class Weights:
    """A patient's weight is count / G(min(T, t)−), and 0 if censored before the horizon t."""

    outcomes: Outcomes
    counts: Ints  # (patients, resamples)
    inverse: Floats  # (periods, resamples): 1 / G; for the event-free it is NaN if nobody is followed to t
    observed: Floats  # (resamples,): 1 − Kaplan–Meier, or Aalen–Johansen

    def per_patient(self, patients: slice = slice(None)) -> Floats:
        """(patients, resamples), written out."""
        weight = self.inverse[self.outcomes.period[patients]]
        weight *= self.counts[patients]
        return weight

    @property
    def case(self) -> Floats:
        return self.per_patient(slice(self.outcomes.cases))

    def sums(self, values: Floats, first: int, stop: int, *, weighted: bool = False) -> Floats:
        """For each row of values (rows, patients): its sum over these patients, by their counts or their weights."""
        return _product(values, first, stop, self.counts, self.inverse, self.outcomes.period, weighted)

    def means(self, values: Floats) -> Floats:
        """(3, rows, resamples): each row's mean, and the parts of it due to cases and to controls."""
        outcomes = self.outcomes
        runs = np.array([0, outcomes.cases, outcomes.events, outcomes.known, outcomes.patients])
        return _means(values, runs, self.counts, self.inverse, outcomes.period)


def weigh(outcomes: Outcomes, counts: Ints | None = None) -> Weights:
    """The cohort's weights, or those of one resample or of a block. Single precision is ample for a block."""
    if counts is None:
        counts = np.ones((outcomes.patients, 1), np.uint8)
    periods = int(outcomes.period[: outcomes.events].max()) + 1 if outcomes.events else 0
    inverse = aligned_zeros(periods + 2, counts.shape[1], {1: np.float64, BLOCK: np.float32}[counts.shape[1]])
    observed = _pass_weight_on(counts, outcomes.leaving, outcomes.period, outcomes.cases, outcomes.events, inverse)
    return Weights(outcomes, counts, inverse, observed)


def incidence_curve(outcomes: Outcomes, points: int = 300) -> tuple[Floats, Floats]:
    """The observed risk over the whole follow-up, as steps."""
    whole, _ = arrange(outcomes.kind, outcomes.time, outcomes.status, float(outcomes.time.max()))
    risk = np.cumsum(weigh(whole).case[:, 0]) / whole.patients
    kept = np.unique(np.linspace(0, whole.cases - 1, points).astype(int))
    return np.concatenate([[0], whole.time[kept], [whole.horizon]]), np.concatenate([[0], risk[kept], risk[-1:]])


@register_jitable(forceinline=True)
def write_weight(counts: Ints, patient: int, inverse: Floats, period: int, power: int, weight: Floats) -> None:
    """For kernels: one patient's count times a power of 1 / G, in each resample."""
    for b in range(lanes(weight)):
        weight[b] = counts[np.uint64(patient), b]
    for _ in range(power):
        for b in range(lanes(weight)):
            weight[b] *= inverse[period, b]


@kernel
def _pass_weight_on(counts: Ints, leaving: Ints, period: Ints, cases: int, events: int, inverse: Floats) -> Floats:
    """Reverse Kaplan–Meier: those who remain share the weight of those who are censored. Fills in `inverse`."""
    patients, resamples = len(counts), lanes(inverse)
    remaining = np.full(resamples, patients, np.int32)
    mass = np.full(resamples, float(patients))  # the weight still held by those who remain
    each, observed = np.zeros(resamples), np.zeros(resamples)
    periods = 0
    for k in range(len(leaving)):
        patient = np.uint64(leaving[k])
        if patient < events:
            if period[patient] == periods:
                for b in range(resamples):
                    each[b] = inverse[periods, b] = mass[b] / max(remaining[b], 1)
                periods += 1
            is_case = 1.0 if patient < cases else 0.0
            for b in range(resamples):
                mass[b] -= counts[patient, b] * each[b]
                observed[b] += is_case * counts[patient, b] * each[b]
        for b in range(resamples):
            remaining[b] -= counts[patient, b]
    for b in range(resamples):
        inverse[periods, b] = mass[b] / remaining[b] if remaining[b] else 0
        if remaining[b] == 0 and mass[b] > 0.5:
            inverse[periods, b] = observed[b] = np.nan
    return observed / patients


@kernel
def _means(values: Floats, runs: Ints, counts: Ints, inverse: Floats, period: Ints) -> Floats:
    means = np.zeros((3, len(values), lanes(inverse)))
    for run in range(len(runs) - 1):
        first, stop = runs[run], runs[run + 1]
        if first == stop:
            continue
        varies = period[first] != period[stop - 1]
        counted = _product(values, first, stop, counts, inverse, period, bool(np.False_))  # a literal compiles anew
        weighted, factor = counted, inverse[period[first]]
        if varies:
            weighted = _product(values, first, stop, counts, inverse, period, varies)
            factor = np.ones_like(factor)
        for row, b in np.ndindex(counted.shape):
            means[0, row, b] += counted[row, b]
            means[2 if run else 1, row, b] += weighted[row, b] * factor[b]
    return means / len(counts)


@kernel
def _product(
    values: Floats, skip: int, stop: int, counts: Ints, inverse: Floats, period: Ints, weighted: bool
) -> Floats:
    """Not BLAS, whose own threads would compete with ours and make the last digits depend on their number."""
    rows, resamples = len(values), lanes(inverse)
    total = aligned_zeros(rows + 3, resamples, np.float64)
    if resamples == 1:
        own = counts.ravel()[skip:stop]
        weight = own * inverse.ravel()[period[skip:stop]] if weighted else inverse.ravel()
        for row in range(rows):
            total[row, 0] = inner(values[row, skip:stop], weight) if weighted else inner(values[row, skip:stop], own)
        return total[:rows]
    tile = aligned_zeros(_TILE, resamples, inverse.dtype).ravel()
    v = aligned_zeros(4, _TILE, inverse.dtype).ravel()
    partial = aligned_zeros(4, resamples, inverse.dtype).ravel()
    for start in range(skip, stop, _TILE):
        size = min(_TILE, stop - start)
        for i in range(size):
            for line in range(0, resamples, 64):
                prefetch(counts, (start + _TILE + i) * resamples + line)
            for b in range(resamples):
                tile[i * resamples + b] = counts[np.uint64(start + i), b]
            if weighted:
                own_period = period[start + i]
                for b in range(resamples):
                    tile[i * resamples + b] *= inverse[own_period, b]
        if size < _TILE:
            v[:] = 0
        for row in range(0, rows, 4):
            for r in range(min(4, rows - row)):
                for i in range(size):
                    v[r * _TILE + i] = values[np.uint64(row + r), np.uint64(start + i)]
            # Four rows by four patients at a time keeps all sixteen values in registers.
            for first in range(0, _TILE, 4):
                for b in range(resamples):
                    p0, p1 = partial[b], partial[resamples + b]
                    p2, p3 = partial[2 * resamples + b], partial[3 * resamples + b]
                    for i in range(4):
                        multiplier = tile[np.uint64((first + i) * resamples + b)]
                        p0 += v[np.uint64(first + i)] * multiplier
                        p1 += v[np.uint64(_TILE + first + i)] * multiplier
                        p2 += v[np.uint64(2 * _TILE + first + i)] * multiplier
                        p3 += v[np.uint64(3 * _TILE + first + i)] * multiplier
                    partial[b], partial[resamples + b] = p0, p1
                    partial[2 * resamples + b], partial[3 * resamples + b] = p2, p3
            for r in range(4):
                for b in range(resamples):
                    total[np.uint64(row + r), b] += partial[r * resamples + b]
                    partial[r * resamples + b] = 0
    return total[:rows]
