"""The engine: measures of many sets of predictions, in the cohort and in every resample, within bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pmh_core.limits import Limit
from pmh_core.measures.arrays import Floats
from pmh_core.measures.auc import placements_suffice
from pmh_core.measures.bootstrap import Resamples
from pmh_core.measures.performance import Request, Scorecard
from pmh_core.measures.predictions import Predictions
from pmh_core.parallel import THREADS, Progress, parallel_map, stage, unwatched

# Predictions that are likely to differ by a shift only, each made when its turn comes.
Family = Sequence[Callable[[], Predictions]]

_BATCH_BYTES = 64 * 2**20
_LARGE_BATCH_BYTES = 256 * 2**20  # for a large cohort, where it takes this much for scenarios to share their passes


@dataclass(frozen=True)
class Evaluation:
    replicates: dict[str, Floats]  # by measure: (predictions, [thresholds,] 1 + resamples), the estimate first
    clipped: list[dict[str, float]]


def evaluate(
    resamples: Resamples, families: Sequence[Family], request: Request, progress: Progress = unwatched
) -> Evaluation:
    patients, total = resamples.outcomes.patients, sum(map(len, families))
    Limit.WORK_MILLIONS.check(total * (1 + resamples.count) * patients / 1e6)
    Limit.VALUES_MILLIONS.check(
        total * (1 + resamples.count) * len(request.measures) * max(len(request.thresholds), 1) / 1e6
    )
    by_placements = "auc" in request.measures and resamples.count > 0 and placements_suffice(resamples.cohort)
    parts: list[Evaluation] = []
    done = 0
    for batch in _batches(families, _batch_size(resamples, request, by_placements)):
        start, done = done, done + sum(map(len, batch))
        card = Scorecard(resamples.cohort, request, done - start, by_placements=by_placements)
        parts.append(_evaluate_batch(resamples, batch, card, stage(progress, start / total, done / total)))
        del card  # before the next one is filled
    replicates = {name: np.concatenate([part.replicates[name] for part in parts]) for name in parts[0].replicates}
    return Evaluation(replicates, [clipped for part in parts for clipped in part.clipped])


def _batch_size(resamples: Resamples, request: Request, by_placements: bool) -> int:
    """How many scenarios are held at once."""
    numbers = request.rows + (1 if by_placements else 2)  # that a scenario keeps for each patient
    if {"slope", "intercept"} & set(request.measures):
        numbers += 11 if resamples.outcomes.kind == "survival" else 1
    each = 8 * numbers * resamples.outcomes.patients
    shared_passes = min(_LARGE_BATCH_BYTES // each, (12 if resamples.count else 3) * THREADS)
    return min(max(_BATCH_BYTES // each, shared_passes, 2), 128)


def _batches(families: Sequence[Family], size: int) -> Iterator[list[Family]]:
    batch: list[Family] = []
    longest = max(size // THREADS, 1) if len(families) > 1 else size  # so that every thread has a family
    for family in (whole[k : k + longest] for whole in families for k in range(0, len(whole), longest)):
        if sum(map(len, batch)) + len(family) > size:
            yield batch
            batch = []
        batch.append(family)
    yield batch


def _evaluate_batch(resamples: Resamples, families: list[Family], card: Scorecard, progress: Progress) -> Evaluation:
    firsts = np.cumsum([0, *map(len, families)])

    def enter(k: int) -> None:
        card.enter(firsts[k], (predict() for predict in families[k]))

    def score(block: int | None) -> dict[str, Floats]:
        scores = card.score(resamples.cohort if block is None else resamples.block(block))
        return {name: scores[name] for name in card.request.measures}

    parallel_map(enter, range(len(families)), stage(progress, 0, 0.4))
    *blocks, estimate = parallel_map(score, [*resamples.blocks, None], stage(progress, 0.4, 1))
    replicates = {name: resamples.join(estimate[name], [block[name] for block in blocks]) for name in estimate}
    return Evaluation(replicates, card.clipped)
