"""The patients who enter the analysis, checked, with an account of every row left out."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pmh_core.analysis import Analysis, Data, Predictor
from pmh_core.data import inspection
from pmh_core.data.categories import read_categories
from pmh_core.data.follow_up import horizon_of, read_follow_up
from pmh_core.data.predictors import Coding, Use, coding_notes, read_predictor
from pmh_core.data.table import Table
from pmh_core.errors import InputError
from pmh_core.measures.arrays import Flags, Floats, Ints
from pmh_core.measures.outcomes import Outcomes, arrange
from pmh_core.wording import count, listing, number, quoted

_SPLIT_SEED = 0  # not the simulation's seed: changing that must not move patients between fitting and validation


@dataclass(frozen=True, eq=False)
class Cohort:
    """Every array is in the order of `outcomes`."""

    outcomes: Outcomes
    values: dict[str, Floats]
    codings: dict[str, Coding]
    table: Table
    rows: Ints  # positions in the table
    left_out: tuple[tuple[str, int], ...] = ()  # reasons, each with its rows; together all that are not here
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Cohort({self.outcomes.patients} patients)"

    def subset(self, patients: Ints) -> "Cohort":
        outcomes, order = self.outcomes.subset(patients)
        values = {name: column[order] for name, column in self.values.items()}
        return dataclasses.replace(self, outcomes=outcomes, values=values, rows=self.rows[order], left_out=(), notes=())

    def spelled(self, name: str, value: float, predictor: Predictor) -> str:
        """A value as people know it: a category by its name, unless it has been turned into 1 and 0."""
        coding = self.codings.get(name)
        return coding.name(value) if coding and predictor.yes is None else number(value)

    def is_yes_no(self, name: str) -> bool:
        return len(np.unique(self.values[name])) == 2

    def is_measured(self, name: str) -> bool:
        """Whether shift, scale and noise mean anything for it: a number with more than two values."""
        values = self.values[name]
        return name not in self.codings and bool(((values > values.min()) & (values < values.max())).any())


def build_cohort(analysis: Analysis, table: Table, uses: Mapping[str, Use], *, development: bool = False) -> Cohort:
    """The complete rows. With a random split, those kept for validation, or else those for development."""
    options = analysis.data
    follow_up = read_follow_up(table, analysis.outcome, options)
    missing, notes = dict(follow_up.missing), [*table.notes, *follow_up.notes]
    values, codings = {}, {}
    for name, use in uses.items():
        predictor = analysis.predictors[name]
        values[name], coding = read_predictor(table, name, predictor, use, options)
        missing[predictor.column or name] = np.isnan(values[name])
        notes += coding_notes(table, name, predictor, use, coding)
        if coding:
            codings[name] = coding

    reasons = _rows_set_aside(table, options, development)
    reasons |= {f"without a value in {quoted(column)}": absent for column, absent in missing.items()}
    keep, left_out = _apply(reasons, len(table.cells))
    if (totals := inspection.totals_row([follow_up.time, *values.values()], keep)) is not None:
        keep[totals] = False
        left_out.append(("with the totals of the columns", 1))
    account = listing((f"{rows:,} {reason}" for reason, rows in left_out), most=30)
    if not keep.any():
        raise InputError(f"No row is complete: {account}.", fix="Check that the right columns are chosen.", part="data")
    if left_out:
        notes.append(f"Left out {count((~keep).sum(), 'row')} of {len(keep):,}: {account}.")

    rows = np.flatnonzero(keep)
    time = follow_up.time[rows]
    outcomes, order = arrange(follow_up.kind, time, follow_up.status[rows], horizon_of(analysis.outcome, time))
    _check_events(outcomes)
    rows = rows[order]
    values = {name: column[rows] for name, column in values.items()}
    notes += inspection.repeated_patients_note(table, options) + inspection.time_zero_note(outcomes)
    notes += inspection.missing_code_notes(analysis.outcome.time or "follow-up", time)
    for name in (name for name in values if name not in codings):
        predictor = analysis.predictors[name]
        notes += inspection.missing_code_notes(predictor.column or name, np.round(values[name] / predictor.factor, 6))
    return Cohort(outcomes, values, codings, table, rows, tuple(left_out), tuple(notes))


def _rows_set_aside(table: Table, options: Data, development: bool) -> dict[str, Flags]:
    reasons = {}
    if options.first_row_per:
        patients = read_categories(table, options.first_row_per, options).codes
        later = np.ones(len(patients), np.bool_)
        later[np.unique(patients, return_index=True)[1]] = False
        reasons["after the patient's first row"] = later | (patients < 0)
    if options.development_share:
        place = np.random.default_rng(_SPLIT_SEED).permutation(len(table.cells))
        fitted = place < options.development_share * len(place)
        reasons |= {"kept for validation": ~fitted} if development else {"set aside to fit the model": fitted}
    return reasons


def _apply(reasons: dict[str, Flags], rows: int) -> tuple[Flags, list[tuple[str, int]]]:
    """A row is counted under the first reason that applies, so that the counts add up."""
    keep, left_out = np.ones(rows, np.bool_), []
    for reason, applies in reasons.items():
        if lost := np.count_nonzero(keep & applies):
            left_out.append((reason, int(lost)))
            keep &= ~applies
    return keep, left_out


def _check_events(outcomes: Outcomes) -> None:
    when = "" if outcomes.kind == "binary" else " by the horizon"
    also = "" if outcomes.kind == "binary" else ", and that the horizon is in the unit of follow-up"
    if not 0 < outcomes.cases < outcomes.known:
        raise InputError(
            f"Every patient with a known status has the event{when}."
            if outcomes.cases
            else f"There are no events{when}.",
            fix=f"Check which status value means the event{also}.",
            part="data",
        )
