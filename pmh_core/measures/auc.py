"""AUC at the horizon: the weighted share of case–control pairs in which the case ranks higher; ties count half."""

import numpy as np

from pmh_core.errors import InputError
from pmh_core.measures.arrays import Floats, Ints, aligned_zeros, kernel, lanes
from pmh_core.measures.outcomes import Outcomes
from pmh_core.measures.weights import Weights

# A sort key holds the score above the patient's number, because sorting values is several times faster than argsort.
_PATIENT_BITS = 24
_PATIENT_MASK = 2**_PATIENT_BITS - 1
_STEPS = 2**37
_LARGE_GROUP = 25_000


class Ranking:
    """One sort of all nodes of all patients with known status, which then serves every resample."""

    def __init__(self, outcomes: Outcomes, case_scores: Floats, other_scores: Floats) -> None:
        if outcomes.patients > _PATIENT_MASK:
            raise InputError(f"PMH can rank at most {_PATIENT_MASK:,} patients.", fix="Use a random sample.")
        self._keys = _sort_keys(np.ascontiguousarray(case_scores), np.ascontiguousarray(other_scores), outcomes.known)
        self._keys.sort()
        self._node_pairs = len(case_scores) * len(other_scores)

    @np.errstate(invalid="ignore", divide="ignore")
    def auc(self, weights: Weights) -> Floats:
        outcomes = weights.outcomes
        concordant, controls = _concordant(
            self._keys, weights.counts, weights.inverse, outcomes.period, outcomes.cases, outcomes.events
        )
        pairs = weights.observed * (1 - weights.observed) * outcomes.patients**2 * self._node_pairs
        return np.where(controls > 0, concordant / pairs, np.nan)

    @np.errstate(invalid="ignore", divide="ignore")
    def write_placements(self, cohort: Weights, placements: Floats) -> None:
        """DeLong's placements, less half of the AUC: their mean in the cases and that in the controls add up to it.

        A case's placement is the share of controls that rank below it; a control's, the share of cases above it.
        """
        outcomes, observed = cohort.outcomes, cohort.observed[0]
        placements[:] = 0
        concordant = _place(self._keys, cohort.inverse.ravel(), outcomes.period, outcomes.cases, placements)
        case_weight, control_weight = np.array([observed, 1 - observed]) * outcomes.patients
        placements[: outcomes.cases] /= control_weight * self._node_pairs
        controls = placements[outcomes.cases :]
        controls /= -case_weight * self._node_pairs
        controls += 1
        placements -= concordant / (case_weight * control_weight * self._node_pairs) / 2


def placements_suffice(cohort: Weights) -> bool:
    """Whether a resample's AUC can be taken from the placements.

    The share of its variance that they miss is about 1 over the effective size of the larger group.
    """
    if cohort.outcomes.known < _LARGE_GROUP:
        return False
    groups = (cohort.per_patient(part) for part in cohort.outcomes.parts)
    return any(weight.sum() ** 2 > _LARGE_GROUP * (weight**2).sum() for weight in groups)


def ranks(score: Floats) -> Ints:
    """Whole numbers in the order of the scores, equal where the AUC counts a tie."""
    return _sort_keys(np.empty((1, 0)), np.ascontiguousarray(score[np.newaxis]), len(score)) >> _PATIENT_BITS


@kernel
def _sort_keys(case_scores: Floats, other_scores: Floats, known: int) -> Ints:
    """Scores are cut to 11 digits of the largest, so that 0.1 + 0.2 ties with 0.3, as in a points score it must."""
    cases = case_scores.shape[1]
    exponent = 100  # the largest among the finite scores, from their bits: a maximum of floats is not vectorised
    for scores in (case_scores, other_scores):
        bits = scores.ravel().view(np.int64)
        for i in range(len(bits)):
            exponent = max(exponent, ((bits[i] >> 52) + 1) & 0x7FF)
    scale = _STEPS / 2.0 ** (exponent - 1023)
    keys = np.empty(case_scores.size + len(other_scores) * (known - cases), np.int64)
    used = 0
    for scores, first, size in ((case_scores, 0, cases), (other_scores, cases, known - cases)):
        for node in scores:
            target = keys[used : used + size]
            for i in range(size):
                position = node[i] * scale
                position = _STEPS + 1.0 if position > _STEPS else -_STEPS - 1.0 if position < -_STEPS else position
                step = np.int64(np.rint(position))
                target[i] = (step << _PATIENT_BITS) + first + i
            used += size
    return keys


@kernel
def _place(keys: Ints, inverse: Floats, period: Ints, cases: int, below: Floats) -> float:
    """Adds up the weight of the other group below each patient's nodes, ties half. Gives that of concordant pairs."""
    cases_below = controls_below = concordant = 0.0
    first = 0
    while first < len(keys):
        stop, tied_cases, tied_controls = first, 0.0, 0.0
        while stop < len(keys) and keys[stop] >> _PATIENT_BITS == keys[first] >> _PATIENT_BITS:
            patient = np.uint64(keys[stop] & _PATIENT_MASK)
            weight, is_case = inverse[period[patient]], np.float64(patient < cases)
            tied_cases += is_case * weight
            tied_controls += (1 - is_case) * weight
            stop += 1
        for_case, for_control = controls_below + tied_controls / 2, cases_below + tied_cases / 2
        for k in range(first, stop):
            patient = np.uint64(keys[k] & _PATIENT_MASK)
            below[patient] += for_case if patient < cases else for_control
        concordant += tied_cases * for_case
        cases_below, controls_below, first = cases_below + tied_cases, controls_below + tied_controls, stop
    return concordant


@kernel
def _concordant(
    keys: Ints, counts: Ints, inverse: Floats, period: Ints, cases: int, events: int
) -> tuple[Floats, Floats]:
    """The weight of concordant pairs, and of the controls. Within a tie the keys put the cases first."""
    resamples, event_free = lanes(inverse), inverse[-2]
    free_below = aligned_zeros(1, resamples, np.int32)[0]
    sums = aligned_zeros(3, resamples, np.float64)
    competing_below, concordant, tied_cases = sums[0], sums[1], sums[2]
    in_tie = False
    for k in range(len(keys)):
        patient = np.uint64(keys[k] & _PATIENT_MASK)
        tie_goes_on = k + 1 < len(keys) and keys[k + 1] >> _PATIENT_BITS == keys[k] >> _PATIENT_BITS
        if patient >= events:
            for b in range(resamples):
                free_below[b] += counts[patient, b]
        elif patient >= cases:
            own = period[patient]
            for b in range(resamples):
                competing_below[b] += counts[patient, b] * inverse[own, b]
        else:
            # A tied case takes half of the controls below the tie now, and half of those up to its end later.
            own, share = period[patient], 0.5 if tie_goes_on else 1.0
            for b in range(resamples):
                below = free_below[b] * np.float64(event_free[b]) + competing_below[b]
                concordant[b] += share * (counts[patient, b] * inverse[own, b]) * below
            if tie_goes_on:
                in_tie = True
                for b in range(resamples):
                    tied_cases[b] += counts[patient, b] * inverse[own, b]
        if in_tie and not tie_goes_on:
            in_tie = False
            for b in range(resamples):
                concordant[b] += 0.5 * tied_cases[b] * (free_below[b] * np.float64(event_free[b]) + competing_below[b])
                tied_cases[b] = 0
    return concordant, free_below * event_free + competing_below
