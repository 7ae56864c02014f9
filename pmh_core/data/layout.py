"""From the raw grid of a text file or a sheet to a table: the header, and the rows that are not patients."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pmh_core.data.table import distinct_names, normal
from pmh_core.errors import InputError
from pmh_core.wording import count, listing

HEADER_WITHIN = 100  # rows
_FOOTER_WITHIN = 10
_SUMMARY = re.compile(r"(grand |sub)?(totals?|totaal|totale|sum|summe|gesamt|mean|average|median|sd|count)\b.{0,20}")
_NO_WORD = re.compile(r"[\W\d_]*|[-+]?[\d.,]+e[-+]?\d+|na|n/a|nan|null", re.IGNORECASE)


def find_header(rows: Sequence[Sequence[object]], stated: int | None) -> int:
    """The position of the first row with the most different words."""
    if stated:
        if stated > len(rows):
            raise InputError(
                f"The file has no row {stated}.", fix="Correct the row with the column names.", part="data"
            )
        return stated - 1
    words = [len({cell for cell in row if _is_word(cell)}) for row in rows]
    if not any(str(cell).strip() for row in rows for cell in row):
        raise InputError("The file is empty.", fix="Choose a file with a row for each patient.", part="data")
    header = int(np.argmax(words))
    if (
        2 * sum(map(_is_word, rows[header])) < sum(bool(str(cell).strip()) for cell in rows[header])
        or not words[header]
    ):
        raise InputError(
            "No row of the file looks like column names.",
            fix="Add a first row that names the columns, or state which row does.",
            part="data",
        )
    return header


def trim(grid: pd.DataFrame, header: int) -> tuple[pd.DataFrame, list[str]]:
    """The patients' rows under their column names, and what was left out. Blank cells must be missing already."""
    grid.index = pd.RangeIndex(1, len(grid) + 1)
    filled = grid.notna().to_numpy()
    keep = np.asarray(filled.any(axis=1))
    keep[: header + 1] = False
    notes = [f"The column names were taken from row {header + 1}."] if filled[:header].any() else []
    used = np.flatnonzero(filled[header:].any(axis=0))
    grid, filled = grid.iloc[:, used], filled[:, used]
    names = grid.iloc[header].astype(object).fillna("")

    if (named := np.flatnonzero(filled[header])).size:
        repeated = keep.copy()
        for column in named[:3]:
            repeated &= (grid.iloc[:, column] == names.iloc[column]).fillna(False).to_numpy(bool)
        if repeated.any():
            keep &= ~repeated
            notes.append(f"Left out {count(repeated.sum(), 'row')} repeating the column names.")

    footer = []
    for row in np.flatnonzero(keep)[-_FOOTER_WITHIN:][::-1]:
        column = int(np.argmax(filled[row]))
        first = grid.iat[row, column]
        summary = _is_word(first) and _SUMMARY.fullmatch(normal(first))
        remark = _is_word(first) and filled[row].sum() == 1 and len(used) > 2
        if not (summary or remark) or (grid.iloc[:, column] == first).sum() > 1:
            break
        keep[row] = False
        footer.append(str(row + 1))
    if footer:
        notes.append(f"Left out row {listing(footer[::-1])}: totals or remarks below the table, not patients.")
    rows = np.flatnonzero(keep)
    unbroken = len(rows) and rows[-1] - rows[0] < len(rows)  # a slice needs no copy
    patients = grid.iloc[rows[0] : rows[-1] + 1] if unbroken else grid.iloc[rows]
    return patients.set_axis(distinct_names(names), axis=1), notes


def _is_word(cell: object) -> bool:
    return isinstance(cell, str) and not _NO_WORD.fullmatch(cell.strip())
