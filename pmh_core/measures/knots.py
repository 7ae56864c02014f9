"""Scores shared out over knots, so that a regression costs the same however many patients there are."""

import numpy as np

from pmh_core.measures.arrays import Flags, Floats, Ints, aligned_zeros, kernel, lanes
from pmh_core.measures.links import FARTHEST, finite_range, usable
from pmh_core.measures.weights import Weights, write_weight

_WIDEST = 2000  # standard deviations over which the knots may have to spread


class Knots:
    """Each finite score is split between the two knots around it, in the shares that keep its value.

    That adds a sixth of the squared spacing to the variance of the scores.
    """

    def __init__(self, scores: tuple[Floats, Floats], per_sd: int, sd: float = np.inf) -> None:
        """`sd`: of the scores that matter to the fit, if that is less than the spread of all."""
        self._scores = [np.ascontiguousarray(part) for part in scores]
        sample = np.concatenate([part[0] for part in scores])
        sample = sample[usable(sample)]
        self.centre, spread = (float(sample.mean()), float(sample.std())) if len(sample) else (0.0, 0.0)
        low, high = finite_range(self._scores)
        self._origin, reach = low, max(high - low, 0)
        self.sd = min(spread, 1.5, sd)
        self._spacing = spacing = max(self.sd, reach / _WIDEST, 1e-9) / per_sd
        used = np.zeros(int(reach / spacing) + 2, np.bool_)
        used[0] = True
        for part in self._scores:
            _mark_used(part, self._origin, spacing, used)
        self._number = np.cumsum(used) - 1
        self.values: Floats = self._origin + spacing * np.flatnonzero(used)

    def totals(self, weights: Weights, factor: Floats | None = None, *, weighted: bool = False) -> list[Floats]:
        """For the cases and for the others, (resamples, knots): the sum of counts, or of weights, times a factor."""
        outcomes, totals = weights.outcomes, []
        factor = np.broadcast_to(1.0, outcomes.patients) if factor is None else factor
        for scores, part in zip(self._scores, outcomes.parts, strict=True):
            patients = factor[part], weights.counts[part], weights.inverse, outcomes.period[part], weighted
            totals.append(_share_out(scores, self._origin, self._spacing, self._number, *patients).T)
        return totals


@kernel
def _mark_used(scores: Floats, origin: float, spacing: float, used: Flags) -> None:
    for score in scores.ravel():
        if abs(score) < FARTHEST:
            knot = int((score - origin) / spacing)
            used[knot] = used[knot + 1] = True


@kernel
def _share_out(
    scores: Floats,
    origin: float,
    spacing: float,
    number: Ints,
    factor: Floats,
    counts: Ints,
    inverse: Floats,
    period: Ints,
    weighted: bool,
) -> Floats:
    nodes, patients = scores.shape
    resamples = lanes(inverse)
    partial = aligned_zeros(number[-1] + 1, resamples, inverse.dtype)
    total, cells, own = np.zeros(partial.shape), partial.ravel(), aligned_zeros(1, resamples, inverse.dtype)[0]
    # Single precision within a run of patients, double across runs.
    run = max(1024, 4 * len(partial)) if resamples > 1 else patients + 1
    for start in range(0, patients, run):
        for i in range(np.uint64(start), np.uint64(min(start + run, patients))):
            write_weight(counts, i, inverse, period[i], int(weighted), own)
            share = factor[i] / nodes
            for node in range(nodes):
                if abs(scores[node, i]) < FARTHEST:
                    position = (scores[node, i] - origin) / spacing
                    upper = partial.dtype.type((position - int(position)) * share)
                    lower = partial.dtype.type(share) - upper
                    first = np.uint64(number[np.uint64(position)] * resamples)
                    for b in range(resamples):
                        value = own[b]
                        cells[first + np.uint64(b)] += lower * value
                        cells[first + np.uint64(resamples + b)] += upper * value
        total += partial
        partial[:] = 0
    return total
