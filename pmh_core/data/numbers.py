"""A column as numbers, however they were typed. What can be read two ways is asked about, never guessed."""

import numbers
import re
from contextlib import suppress

import numpy as np
import pandas as pd

from pmh_core.analysis import Data
from pmh_core.data.categories import MISSING, NO, YES, missing_codes
from pmh_core.data.table import Table
from pmh_core.errors import InputError
from pmh_core.measures.arrays import Flags, Floats
from pmh_core.wording import count, quoted

_SPACED = r"[1-9][0-9]{0,2}(?:[ '’\x{a0}\x{202f}\x{2009}][0-9]{3})+"
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # decimal, thousands
_STYLES = {
    style: rf"[-+]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{2,3}})*[{thousands}][0-9]{{3}}|{_SPACED})"
    rf"(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:e[-+]?[0-9]+)?"
    for style, (decimal, thousands) in _MARKS.items()
}
_BEYOND_LIMIT = r"^(?:[<>]=?|[≤≥]) *"


def read_numbers(table: Table, column: str, options: Data) -> Floats:
    """NaN where missing. Yes/no and true/false count as 1/0."""
    column = table.require(column)
    key = ("numbers", column, missing_codes(column, options), options.decimal, options.detection_limits)
    return table.remember(key, lambda: _numbers(table, column, options))


def as_text(cells: pd.Series) -> pd.Series:
    return cells.astype("string[pyarrow]").str.strip().str.lower().str.replace("−", "-")


def refuse(table: Table, column: str, cells: pd.Series, wrong: Flags, problem: str, fix: str) -> InputError:
    first = int(np.argmax(wrong))
    others = f" and in {count(wrong.sum() - 1, 'other row')}" if wrong.sum() > 1 else ""
    return InputError(
        f"Column {quoted(column)} has {problem}: {quoted(table.cells.at[cells.index[first], column])} "
        f"in row {cells.index[first]}{others}.",
        fix=fix,
        part="data",
    )


def _numbers(table: Table, column: str, options: Data) -> Floats:
    cells = table.cells[column]
    missing = missing_codes(column, options)
    if pd.api.types.is_timedelta64_dtype(cells):
        raise InputError(
            f"Column {quoted(column)} holds durations.", fix="Convert them to numbers, such as days.", part="data"
        )
    if pd.api.types.is_numeric_dtype(cells):
        values = cells.to_numpy(float, na_value=np.nan, copy=True)
    else:
        typed = cells.notna().to_numpy()
        values = np.full(len(cells), np.nan)
        if cells.dtype == object:  # a sheet may mix real numbers with text
            real = np.array([isinstance(cell, numbers.Real) for cell in cells])
            values[real] = cells[real].astype(float)
            typed = typed & ~real
        text = as_text(cells[typed])
        typed[typed] = present = ~text.isin(MISSING | missing).to_numpy(bool)
        values[typed] = _parse(table, column, text[present], options)
    if missing:
        values[np.isin(values, pd.to_numeric(pd.Series(list(missing)), errors="coerce"))] = np.nan
    if (infinite := np.abs(values) > 1e100).any():
        raise refuse(table, column, cells, infinite, "an infinite value", "Correct it, or leave the cell empty.")
    return values


def _parse(table: Table, column: str, text: pd.Series, options: Data) -> Floats:
    with suppress(ValueError):  # most columns hold plain numbers, and their first rows show that a point is decimal
        plain = _as_floats(text)
        one_reading = not _fits(text.head(1000))["comma"].all() or not text.str.contains(".", regex=False).any()
        if one_reading and np.isfinite(plain).all():
            return plain
    if text.isin(YES | NO).any() and text.isin(YES | NO | {"0", "1"}).all():
        return np.asarray(text.isin(YES | {"1"}), float)
    factor = np.ones(len(text))
    if (beyond := text.str.contains(_BEYOND_LIMIT).to_numpy(bool)).any():
        if options.detection_limits is None:
            raise refuse(
                table,
                column,
                text,
                beyond,
                "a value beyond a detection limit",
                "Say whether to use the limit, half of it, or leave these patients out (data.detection_limits).",
            )
        if options.detection_limits == "half":
            factor[text.str.contains("^[<≤]").to_numpy(bool)] = 0.5
        if options.detection_limits == "missing":
            factor[beyond] = np.nan
        text = text.str.replace(_BEYOND_LIMIT, "", regex=True)

    decimal, _ = _MARKS[_style(table, column, text, options)]
    if text.str.contains(rf"[^-+0-9e{decimal}]").any():
        text = text.str.replace(rf"[^-+0-9e{decimal}]", "", regex=True)
    return _as_floats(text.str.replace(decimal, ".").str.lstrip("+")) * factor


def _as_floats(text: pd.Series) -> Floats:
    return text.astype("float64[pyarrow]").to_numpy(float)


def _fits(text: pd.Series) -> dict[str, Flags]:
    return {style: text.str.fullmatch(pattern).to_numpy(bool) for style, pattern in _STYLES.items()}


def _style(table: Table, column: str, text: pd.Series, options: Data) -> str:
    fits = _fits(text)
    if (wrong := ~(fits["point"] | fits["comma"])).any():
        raise refuse(
            table,
            column,
            text,
            wrong,
            "text where a number is needed",
            "Correct the cell, declare that text a missing-value code (data.missing), or choose another column.",
        )
    possible = [style for style in _STYLES if fits[style].all()]
    if not possible:
        rarer = min((~fit for fit in fits.values()), key=np.count_nonzero)
        raise refuse(
            table, column, text, rarer, "both decimal points and decimal commas", "Use one of them throughout."
        )
    marked = text.str.contains("[.,]").to_numpy(bool)
    if len(possible) == 1 or not marked.any():
        return possible[0]
    if options.decimal:
        return options.decimal
    if style := table.remember("decimal mark", lambda: _style_elsewhere(table)):
        return style
    if table.separator != ";" and not text.str.contains(",").any():
        return "point"
    raise refuse(
        table,
        column,
        text,
        marked,
        "a number that may be in thousands or have decimals",
        'Say which decimal mark the file uses (data.decimal = "point" or "comma").',
    )


def _style_elsewhere(table: Table) -> str | None:
    """The decimal mark, if the file's other columns of numbers agree on one."""
    found = set()
    for _, cells in table.cells.head(500).select_dtypes(["object", "string"]).items():
        text = as_text(cells[[isinstance(cell, str) for cell in cells]])
        possible = [style for style, fit in _fits(text[~text.isin(MISSING)]).items() if fit.all()]
        if len(possible) == 1:
            found.add(possible[0])
    return found.pop() if len(found) == 1 else None


def typed_number(text: str) -> float:
    """One number as it is pasted from a paper."""
    value = float(re.sub("[−–]", "-", text).replace("·", ".").replace(",", ".").replace(" ", ""))
    if not np.isfinite(value):
        raise ValueError(text)
    return value
