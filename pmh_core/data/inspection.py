"""Things in a table that are probably not what they seem."""

import re

import numpy as np

from pmh_core.analysis import Data
from pmh_core.data.table import Table
from pmh_core.measures.arrays import Flags, Floats
from pmh_core.measures.outcomes import Outcomes
from pmh_core.wording import count, number, quoted

_PATIENT_ID = re.compile(
    r"(patient|pat|subject|subj|person|participant|study|record|case|usubj|p)?[\W_]*(id|key|no|nr|number)\.?"
    r"|patient|subject|mrn|seqn",
    re.IGNORECASE,
)
_USUAL_AT_TIME_ZERO = 0.02  # of the events
_CODES = (-9999, -999, -99, -88, -9, -1, 9, 88, 99, 777, 888, 999, 999.9, 7777, 8888, 9999, 99999)


def repeated_patients(table: Table) -> tuple[str, int] | None:
    """The column that names patients and how many it names, if that is fewer than there are rows."""
    identifiers = [name for name in table.columns if _PATIENT_ID.fullmatch(name) and name.casefold() != "no"]
    patients = {name: table.remember(("distinct", name), table.cells[name].nunique) for name in identifiers}
    column = max(patients, key=patients.__getitem__, default=None)
    return (column, patients[column]) if column and 2 < patients[column] < len(table.cells) else None


def repeated_patients_note(table: Table, options: Data) -> list[str]:
    if options.first_row_per or not (found := repeated_patients(table)):
        return []
    return [
        f"Column {quoted(found[0])} names {count(found[1], 'patient')} in {count(len(table.cells), 'row')}, so some "
        "have several rows, and each row counts as a patient. Keep one row a patient (data.first_row_per)."
    ]


def likely_missing_codes(values: Floats) -> list[float]:
    """Usual codes for missing that lie well outside the other values."""
    codes: list[float] = []
    while len(values) > 5:
        low, high = values.min(), values.max()
        for code in {float(low), float(high)}.intersection(_CODES):
            rest = values[values != code]
            if len(rest) < len(values) / 2 or rest.min() == rest.max():
                continue
            gap = max(code - rest.max(), rest.min() - code)
            lone_negative = code < 0 <= rest.min() and rest.max() > 1
            if gap > (rest.max() - rest.min()) / 2 or lone_negative:
                codes.append(code)
                values = rest
                break
        else:
            break
    return codes


def missing_code_notes(column: str, values: Floats) -> list[str]:
    return [
        f"Column {quoted(column)} holds {number(code, 6)} in {count((values == code).sum(), 'row')}, far from its "
        "other values. If that means missing, declare it (data.missing); it now counts as a measurement."
        for code in likely_missing_codes(values)
    ]


def time_zero_note(outcomes: Outcomes) -> list[str]:
    at_once = np.count_nonzero(outcomes.time[: outcomes.cases] == 0)
    if at_once <= _USUAL_AT_TIME_ZERO * outcomes.cases:
        return []
    return [
        f"{at_once:,} of the {count(outcomes.cases, 'event')} happened at the very start of follow-up. Patients who "
        "already had the outcome then do not belong in a validation; they now count as events."
    ]


def totals_row(columns: list[Floats], complete: Flags) -> int | None:
    """The last complete row, if it is the sum of the rows above it in two or more columns."""
    last = len(complete) - 1 - int(np.argmax(complete[::-1]))
    sums = sum(c[last] > 2 and abs(np.nansum(c[:last]) / c[last] - 1) < 1e-4 for c in columns) if last > 5 else 0
    return last if sums >= 2 else None
