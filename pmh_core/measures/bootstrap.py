"""Resamples of patients as vectors of counts, and percentile intervals from them."""

import copy
import math
from collections.abc import Callable

import numpy as np

from pmh_core.measures.arrays import BLOCK, Floats, Ints, aligned_zeros, kernel, prefetch
from pmh_core.measures.outcomes import Outcomes
from pmh_core.measures.weights import Weights, weigh
from pmh_core.parallel import Progress, parallel_map, unwatched

MOST_UNDEFINED = 0.05
_CHUNK = 256  # patients that one random byte can choose from
# The default 500 resamples are kept for up to a million patients; further ones only for a small cohort.
_USUAL_BLOCKS, _USUAL_KEPT_BYTES, _MORE_KEPT_BYTES = 4, 512 * 2**20, 32 * 2**20


class Resamples:
    """Each block has its own seed, so it comes out the same on any thread, and can be drawn again if not kept."""

    def __init__(self, outcomes: Outcomes, count: int, seed: int) -> None:
        self.outcomes = outcomes
        self.count = count
        self.seed = seed
        self.cohort = weigh(outcomes)
        self._counts: dict[int, Ints] = {}
        self._weights: dict[int, Weights] = {}

    def with_count(self, count: int) -> "Resamples":
        """More or fewer of the same resamples."""
        other = copy.copy(self)
        other.count = count
        return other

    @property
    def blocks(self) -> range:
        return range(math.ceil(self.count / BLOCK))

    def for_outcomes(self, outcomes: Outcomes) -> "Resamples":
        """For as many patients in another order, such as these at another horizon. The counts are not drawn again."""
        other = Resamples(outcomes, self.count, self.seed)
        other._counts = self._counts
        return other

    def block(self, index: int) -> Weights:
        if index in self._weights:
            return self._weights[index]
        counts = self._counts.get(index)
        if counts is None:
            counts = draw_counts(self.outcomes.patients, np.random.Generator(np.random.SFC64([self.seed, index])))
            if (index + 1) * counts.nbytes <= (_USUAL_KEPT_BYTES if index < _USUAL_BLOCKS else _MORE_KEPT_BYTES):
                self._counts[index] = counts
        weights = weigh(self.outcomes, counts)
        if index in self._counts and weights.inverse.nbytes < counts.nbytes / 4:
            self._weights[index] = weights
        return weights

    def replicate(self, measure: Callable[[Weights], Floats], progress: Progress = unwatched) -> Floats:
        """A measure whose last axis is the resample, in the cohort and in every resample."""
        blocks = parallel_map(lambda block: measure(self.block(block)), self.blocks, progress)
        return self.join(measure(self.cohort), blocks)

    def join(self, estimate: Floats, blocks: list[Floats]) -> Floats:
        """Replicates: along the last axis the estimate, then its value in each resample."""
        return np.concatenate([estimate, *blocks], axis=-1)[..., : 1 + self.count]


def draw_counts(patients: int, generator: np.random.Generator) -> Ints:
    """(patients, BLOCK) exactly multinomial counts: first how many draws each chunk gets, then who within it."""
    full_chunks, rest = divmod(patients, _CHUNK)
    sizes = np.array([_CHUNK] * full_chunks + ([rest] if rest else []))
    draws = generator.multinomial(patients, sizes / patients, size=BLOCK).T.copy()
    counts = aligned_zeros(patients, BLOCK, np.uint8)
    for first in range(0, full_chunks, _CHUNK):  # in slabs, to bound the memory for random bytes
        slab = draws[first : min(first + _CHUNK, full_chunks)]
        _tally(slab, generator.bit_generator.random_raw(slab.sum() // 8 + 1).view(np.uint8), counts[first * _CHUNK :])
    if rest:
        _tally(draws[-1:], generator.integers(rest, size=draws[-1].sum(), dtype=np.uint8), counts[-rest:])
    return counts


@kernel
def _tally(draws: Ints, picks: Ints, counts: Ints) -> None:
    cells, used = counts.ravel(), 0
    for chunk in range(len(draws)):
        for line in range(chunk * _CHUNK * BLOCK, min((chunk + 1) * _CHUNK * BLOCK, len(cells)), 64):
            prefetch(cells, line)  # in order, which is much faster than missing the cache at random
        for b in range(BLOCK):
            first = np.uint64(chunk * _CHUNK * BLOCK + b)
            for k in range(used, used + draws[chunk, b]):
                cells[first + np.uint64(picks[np.uint64(k)]) * np.uint64(BLOCK)] += 1
            used += draws[chunk, b]


def undefined_share(replicates: Floats) -> Floats:
    return (~np.isfinite(replicates[..., 1:])).sum(axis=-1) / max(replicates.shape[-1] - 1, 1)


def interval(replicates: Floats) -> tuple[Floats, Floats]:
    """2.5th and 97.5th percentiles of the resamples in which the measure is defined; NaN if too many are not."""
    if replicates.shape[-1] == 1:
        return np.full(replicates.shape[:-1], np.nan), np.full(replicates.shape[:-1], np.nan)
    finite = np.isfinite(replicates[..., 1:])
    ordered = np.sort(np.where(finite, replicates[..., 1:], np.nan), axis=-1)
    position = np.maximum(finite.sum(axis=-1, keepdims=True) - 1, 0) * np.array([0.025, 0.975])
    below = np.take_along_axis(ordered, np.floor(position).astype(int), axis=-1)
    above = np.take_along_axis(ordered, np.ceil(position).astype(int), axis=-1)
    limits = below + (above - below) * (position % 1)
    limits[(undefined_share(replicates) > MOST_UNDEFINED) | ~np.isfinite(replicates[..., 0])] = np.nan
    return limits[..., 0], limits[..., 1]
