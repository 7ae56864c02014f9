"""Performance with the measurements as they are, overall and by subgroup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from pmh_core.data.categories import read_categories
from pmh_core.engine.evaluation import evaluate
from pmh_core.engine.study import Study
from pmh_core.engine.tables import estimates, finite_or_nan, undefined_notes
from pmh_core.errors import InputError
from pmh_core.limits import Limit
from pmh_core.measures.arrays import Floats, Ints
from pmh_core.measures.links import usable
from pmh_core.measures.outcomes import Outcomes
from pmh_core.measures.performance import Request
from pmh_core.model.checks import input_notes, performance_notes
from pmh_core.parallel import Progress, stage, unwatched
from pmh_core.wording import count, listing, quoted

MEASURED = ("observed", "expected", "oe", "auc", "brier", "ipa", "slope", "intercept")
COLUMNS = ["model", "group", "measure", "estimate", "lower", "upper"]
ENOUGH_EVENTS = 100
FEWEST_IN_GROUP = 5  # with the outcome, and without


@dataclass(frozen=True)
class Validation:
    table: pd.DataFrame
    notes: tuple[str, ...]

    def row(self, measure: str, model: str, group: str = "all") -> pd.Series:
        table = self.table
        return table[(table["measure"] == measure) & (table["model"] == model) & (table["group"] == group)].iloc[0]


def validate(study: Study, progress: Progress = unwatched) -> Validation:
    """The whole cohort."""
    replicates = model_replicates(study, MEASURED, progress)
    outcomes = study.cohort.outcomes
    notes = input_notes(study.analysis, study.cohort)
    notes += performance_notes(*(replicates[measure][0, 0] for measure in ("observed", "expected", "auc")))
    notes += undefined_notes(replicates, "At validation")
    if (fewer := min(outcomes.cases, outcomes.known - outcomes.cases)) < ENOUGH_EVENTS:
        notes.append(
            f"Only {count(fewer, 'patient')} {'had' if fewer == outcomes.cases else 'stayed free of'} the outcome. "
            f"With fewer than {ENOUGH_EVENTS}, every estimate is imprecise: read the intervals, not the single numbers."
        )
    if extreme := (~usable(study.predictions["published"].score)).sum():
        notes.append(f"The slope and intercept leave out {count(extreme, 'patient')} with a risk of exactly 0 or 1.")
    return Validation(_table(study, "all", replicates), tuple(notes))


def validate_subgroups(study: Study, progress: Progress = unwatched) -> Validation:
    """Each group is resampled within itself. The table also has the mean and SD of the resamples."""
    tables, notes, small = [], [], []
    for column in study.analysis.validation.subgroups:
        codes = read_categories(study.cohort.table, column, study.analysis.data).codes[study.cohort.rows]
        if absent := (codes < 0).sum():
            notes.append(f"The groups of {quoted(column)} leave out {count(absent, 'patient')} without a value.")
    for name, group, group_progress in subgroups(study, progress):
        if estimable(group.cohort.outcomes):
            replicates = model_replicates(group, MEASURED, group_progress)
            notes += undefined_notes(replicates, f"In {quoted(name)}")
        else:
            replicates = {measure: np.full((len(study.models), 1), np.nan) for measure in MEASURED}
            small.append(quoted(name))
        tables.append(_table(group, name, replicates, moments=True))
    if small:
        notes.append(
            f"Too small to estimate: {listing(small)}. A group needs {FEWEST_IN_GROUP} patients with the outcome "
            f"and {FEWEST_IN_GROUP} who are followed to the horizon without it."
        )
    empty = pd.DataFrame(columns=[*COLUMNS, "bootstrap_mean", "bootstrap_sd"])
    return Validation(pd.concat(tables, ignore_index=True) if tables else empty, tuple(notes))


def subgroups(study: Study, progress: Progress = unwatched) -> Iterator[tuple[str, Study, Progress]]:
    """Each group as COLUMN=VALUE, with its own study and its share of the progress."""
    groups: dict[str, tuple[Ints, int]] = {}
    for column in study.analysis.validation.subgroups:
        categories = read_categories(study.cohort.table, column, study.analysis.data)
        try:
            Limit.SUBGROUPS.check(len(groups) + len(categories.names))
        except InputError as error:
            raise InputError(f"Column {quoted(column)} has too many values. {error.problem}", fix=error.fix) from None
        codes = categories.codes[study.cohort.rows]
        for code in np.unique(codes[codes >= 0]):
            groups[f"{column}={categories.labels[code] or categories.names[code]}"] = codes, code
    for k, (name, (codes, code)) in enumerate(groups.items()):
        yield name, study.subset(np.flatnonzero(codes == code)), stage(progress, k / len(groups), (k + 1) / len(groups))


def estimable(outcomes: Outcomes) -> bool:
    return min(outcomes.cases, outcomes.known - outcomes.events) >= FEWEST_IN_GROUP


def model_replicates(study: Study, measures: Sequence[str], progress: Progress) -> dict[str, Floats]:
    """Each measure as (models, 1 + resamples)."""
    family = [partial(study.unchanged, model) for model in study.models]
    return evaluate(study.resamples, [family], Request(measures), progress).replicates


def _table(study: Study, group: str, replicates: dict[str, Floats], *, moments: bool = False) -> pd.DataFrame:
    outcomes, measures = study.cohort.outcomes, ["patients", "events", *replicates]
    measured = np.stack(list(replicates.values()), axis=1)
    counted = np.full((len(measured), 2, measured.shape[-1]), np.nan)
    counted[:, :, 0] = outcomes.patients, outcomes.cases
    values = np.concatenate([counted, measured], axis=1)
    columns = {"model": np.repeat(list(study.models), len(measures)), "group": group, "measure": measures * len(values)}
    table = pd.DataFrame(columns | estimates(values))
    if moments:
        draws = pd.DataFrame(finite_or_nan(values).reshape(len(table), -1)[:, 1:])
        shown = table["lower"].notna()
        table["bootstrap_mean"], table["bootstrap_sd"] = draws.mean(axis=1).where(shown), draws.std(axis=1).where(shown)
    return table
