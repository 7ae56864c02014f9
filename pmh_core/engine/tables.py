"""Replicates -> the columns of a result table."""

from collections.abc import Mapping

import numpy as np

from pmh_core.measures.arrays import Floats
from pmh_core.measures.bootstrap import MOST_UNDEFINED, interval, undefined_share
from pmh_core.measures.names import MEASURES
from pmh_core.wording import listing, percent

CHANGE_COLUMNS = ("change", "change_lower", "change_upper")


def finite_or_nan(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)


def estimates(replicates: Floats, names: tuple[str, str, str] = ("estimate", "lower", "upper")) -> dict[str, Floats]:
    """The estimate and its 95% interval, flattened. What is undefined is NaN."""
    estimate = finite_or_nan(replicates[..., 0])
    return {name: column.ravel() for name, column in zip(names, (estimate, *interval(replicates)), strict=True)}


@np.errstate(invalid="ignore")
def paired_change(replicates: Floats, unchanged: Floats) -> Floats:
    """Taken within each resample. What is only rounding counts as none."""
    change = replicates - unchanged
    change[np.abs(change) < 1e-12] = 0
    return change


def estimates_and_changes(replicates: Floats, unchanged: Floats) -> dict[str, Floats]:
    return estimates(replicates) | estimates(paired_change(replicates, unchanged), CHANGE_COLUMNS)


def undefined_notes(replicates: Mapping[str, Floats], where: str) -> list[str]:
    """Which measures could not be estimated, and which were undefined in some resamples."""
    lacking, withheld, thinned = [], dict[str, float](), dict[str, float]()
    for measure, values in replicates.items():
        name, share = MEASURES[measure].in_sentence, float(undefined_share(values).max())
        if not np.isfinite(values[..., 0]).all():
            lacking.append(name)
        elif share:
            (withheld if share > MOST_UNDEFINED else thinned)[name] = share
    notes = []
    if lacking:
        notes.append(
            f"{where}, {listing(lacking)} cannot be estimated: the risks do not vary, or separate the outcomes."
        )
    if withheld:
        notes.append(
            f"{where}, the interval of {listing(withheld)} is withheld: up to {percent(max(withheld.values()))} of "
            "the resamples had too few events, or too few patients followed to the horizon, to define it."
        )
    if thinned:
        notes.append(
            f"{where}, up to {percent(max(thinned.values()))} of the resamples did not define {listing(thinned)}, "
            "and were left out of the interval."
        )
    return notes
