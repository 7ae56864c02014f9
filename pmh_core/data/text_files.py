"""CSV, TSV and their relatives."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import charset_normalizer
import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

from pmh_core.analysis import Data
from pmh_core.data.layout import HEADER_WITHIN, find_header, trim
from pmh_core.data.table import Table, check_size
from pmh_core.errors import InputError
from pmh_core.wording import quoted

_SEPARATORS = "\t;|,"  # on a tie the comma loses, because it also stands in names and numbers
_END = "end of the file"  # a last line, which is swallowed if a quotation mark is left open
_TEXT = pd.StringDtype("pyarrow")


def read_text(raw: bytes, options: Data) -> Table:
    text = _decode(raw, options.encoding)
    lines = [line + "\n" for line in text[: 2**20].replace("\r\n", "\n").replace("\r", "\n").split("\n", 1000)[:1000]]
    readers = {mark: csv.reader(lines, delimiter=mark, skipinitialspace=True) for mark in _SEPARATORS}
    heads = {mark: _head(reader) for mark, reader in readers.items()}
    separator = max(heads, key=lambda mark: _rows_of_one_width(heads[mark]))
    header = find_header(heads[separator], options.header_row)
    named = len(heads[separator][header])
    check_size(max(text.count("\n"), text.count("\r")) - header - 1, max(map(len, heads[separator])))
    usual = Counter(len(row) for row in heads[separator][header:] if len(row) >= named).most_common(1)[0][0]
    grid = _grid(text, separator, usual)
    beyond = np.flatnonzero(grid.iloc[header:, named:].notna().any(axis=1))
    if beyond.size:
        raise InputError(
            f"Row {header + beyond[0] + 1} has more cells than there are column names ({named}).",
            fix="Name every column, and put quotation marks around values that contain the separator.",
            part="data",
        )
    cells, notes = trim(grid, header)
    return Table(cells, separator=separator, notes=tuple(notes))


def _grid(text: str, separator: str, width: int) -> pd.DataFrame:
    """Every cell as text. Rows of another width, such as titles, are padded; their surplus goes in one more column."""
    names, uneven = [str(k) for k in range(width)], {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    raw = text.encode() + b"\n" + _END.encode()
    even = pyarrow.csv.read_csv(
        io.BytesIO(raw),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(raw) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pyarrow.large_string())),
    )
    rows = len(even) + len(uneven)
    if (uneven.pop(rows - 1, None) or next(iter(even[0][-1:].to_pylist()), None)) != _END:
        raise InputError(
            f"Row {rows} opens a quotation mark that is never closed.",
            fix="Remove it, or save the file again from a spreadsheet.",
            part="data",
        )
    grid = even.to_pandas(types_mapper=lambda _: _TEXT).set_axis(np.delete(np.arange(rows), list(uneven))[: len(even)])
    if uneven:
        split = [_split(line, separator) for line in uneven.values()]
        padded = [[*(cells + [""] * width)[:width], "".join(cells[width:])] for cells in split]
        grid = pd.concat([grid, pd.DataFrame(padded, list(uneven), [*names, "surplus"], _TEXT)]).sort_index()
    return grid.iloc[: rows - 1].apply(_tidy)


def _split(line: str, separator: str) -> list[str]:
    return next(iter(_head(csv.reader([line], delimiter=separator, skipinitialspace=True))), [line])


def _tidy(column: pd.Series) -> pd.Series:
    cells = column.str.strip()
    if cells.str.startswith('"').any():  # after a space, a quotation mark is not taken as one
        cells = cells.str.replace(r'^"(.*)"$', r"\1", regex=True).str.strip()
    return cells.mask((cells == "").fillna(False))


def _decode(raw: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return raw.decode(encoding).removeprefix("\ufeff")
        except (LookupError, ValueError):
            raise InputError(
                f"The file cannot be read as {quoted(encoding)}.", fix="Name another encoding, or none.", part="data"
            ) from None
    match = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in str(match):
        raise InputError(
            "The file is not text in a usual encoding: it may be damaged, encrypted or of another type.",
            fix="Check that its name has the right ending, save it again as CSV in UTF-8, or name its encoding.",
            part="data",
        )
    return str(match)


def _head(reader: Iterator[list[str]]) -> list[list[str]]:
    try:
        return list(islice(reader, HEADER_WITHIN))
    except csv.Error:  # an open quotation mark swallowed the rest, so this is not the separator
        return []


def _rows_of_one_width(rows: list[list[str]]) -> int:
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
