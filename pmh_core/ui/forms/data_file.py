"""Choosing the data file, and saying how to read it where it is ambiguous."""

from typing import Any

import pandas as pd
import streamlit as st

from pmh_core.data.categories import missing_codes
from pmh_core.data.examples import EXAMPLES
from pmh_core.data.table import Table
from pmh_core.errors import InputError
from pmh_core.ui import fields, show
from pmh_core.ui.hosting import Upload
from pmh_core.ui.session import workspace
from pmh_core.ui.uploads import data_uploader
from pmh_core.wording import count

TEMPLATE = """patient,follow_up_days,status,age,bmi,smoker
1,1826,0,54,27.1,no
2,412,1,67,31.4,yes
3,958,0,49,,no
"""
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 4, 60


def choose_file() -> None:
    work = workspace()

    def take(upload: Upload) -> None:
        stated = {key: st.session_state.get(f"before {key}") or None for key in ("encoding", "header_row")}
        work.attach(upload, {key: value for key, value in stated.items() if value})

    data_uploader("Your validation data: a row for each patient", "data file", take)
    if "data file" in work.problems:
        with st.container(horizontal=True):
            st.text_input("Text encoding, such as cp1251", key="before encoding")
            st.number_input("Row with the column names", 1, 100, None, key="before header_row")
        show.hint("If one of these is the cause, fill it in and choose the file again.")


def about_the_example() -> None:
    if name := workspace().analysis.data.example:
        with st.popover("About this example", type="tertiary"):
            show.text(EXAMPLES[name].about)


def preview(table: Table) -> None:
    head = table.cells.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    cells = head.astype(object).map(_cell).reset_index(names="Row", allow_duplicates=True)
    show.hint(
        f"{table.name}: {count(len(table.cells), 'row')} and {count(len(table.columns), 'column')}. The first rows, "
        "as read:"
    )
    with st.container(key="preview"):
        show.table(cells)


def _cell(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.10g}" if isinstance(value, float) else str(value)[:40]


def reading_options(table: Table, needed: bool) -> None:
    """Opens by itself when the file has raised a question."""
    work = workspace()

    def reread(path: str) -> fields.Changes:
        def changes(new: object) -> dict[str, Any]:
            work.reread(work.analysis.edit({path: new or None}))
            return {}

        return changes

    work.shelf["reading options"] = needed or work.shelf.get("reading options", False)  # it must not shut mid-edit
    with st.expander("How to read the file", work.shelf["reading options"]):
        first, second, third = st.columns(3)
        with first:
            fields.choice(
                "data.decimal", {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}, placeholder="From the file"
            )
            fields.choice(
                "data.date_order", {"day first": "Day first", "month first": "Month first"}, placeholder="From the file"
            )
            fields.choice(
                "data.detection_limits",
                {"limit": "Use the limit", "half": "Half of a lower limit", "missing": "Leave out"},
            )
        with second:
            column = st.selectbox(
                "Missing-value codes in", table.columns, None, key="codes column", placeholder="Choose a column"
            )
            if column:
                stated = work.analysis.data.missing

                def with_codes(text: str) -> dict[str, Any]:
                    codes = stated | {column: [code.strip() for code in text.split(";") if code.strip()]}
                    return {"data.missing": {name: own for name, own in codes.items() if own}}

                codes = "; ".join(sorted(missing_codes(column, work.analysis.data)))
                fields.bound(
                    st.text_input,
                    "Codes, separated by semicolons",
                    f"codes {column}",
                    codes,
                    with_codes,
                    placeholder="999; unknown",
                )
            fields.column("data.first_row_per", placeholder="Keep every row")
        with third:
            if not work.analysis.data.example:
                if len(table.sheets) > 1:
                    fields.choice("data.sheet", table.sheets, changes=reread("data.sheet"), placeholder="The largest")
                fields.whole_number("data.header_row", changes=reread("data.header_row"), placeholder="From the file")
                fields.text("data.encoding", changes=reread("data.encoding"), placeholder="From the file")


def raises_a_question(error: InputError | None, notes: tuple[str, ...]) -> bool:
    return any("(data." in text for text in (str(error), *notes))
