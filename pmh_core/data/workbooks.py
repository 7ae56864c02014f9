"""Excel and OpenDocument workbooks."""

import io
import zipfile

import pandas as pd
import python_calamine

from pmh_core.analysis import Data
from pmh_core.data.layout import HEADER_WITHIN, find_header, trim
from pmh_core.data.table import Table, check_size, normal
from pmh_core.errors import InputError
from pmh_core.limits import Limit
from pmh_core.wording import listing, quoted


def read_workbook(raw: bytes, options: Data) -> Table:
    if zipfile.is_zipfile(io.BytesIO(raw)):
        Limit.UNPACKED_MB.check(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).infolist()) / 1e6)
    elif "EncryptedPackage".encode("utf-16-le") in raw:
        raise InputError(
            "The workbook is encrypted.", fix="Open it with its password and save a copy without one.", part="data"
        )
    workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names}
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
    if not sheets:
        raise InputError("The workbook is empty.", fix="Choose a file with a row for each patient.", part="data")
    name = max(sheets, key=lambda name: sheets[name].height * sheets[name].width)
    if options.sheet:
        name = next((name for name in sheets if normal(name) == normal(options.sheet)), "")
        if not name:
            raise InputError(
                f"The workbook has no sheet {quoted(options.sheet)} with anything on it.",
                fix=f"Choose {listing(map(quoted, sheets), 'or')}.",
                part="data",
            )
    check_size(sheets[name].total_height, sheets[name].total_width + 1)
    rows = sheets[name].to_python(skip_empty_area=False)
    header = find_header(rows[:HEADER_WITHIN], options.header_row)
    blanked = [[cell.strip() or None if isinstance(cell, str) else cell for cell in row] for row in rows]
    cells, notes = trim(pd.DataFrame(blanked, dtype=object), header)
    if len(sheets) > 1 and not options.sheet:
        notes.insert(0, f"Read the sheet {quoted(name)}, the largest of {len(sheets)}.")
    return Table(cells.infer_objects(), sheets=tuple(sheets), notes=tuple(notes))
