"""The model as a table of coefficients. It edits the same formula as the box beside it."""

import math
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from pmh_core.errors import IncompleteError
from pmh_core.model.coefficients import Row, coefficient_of, formula_from, rows_of
from pmh_core.model.pasted import pasted_rows
from pmh_core.report.set_up_tables import ratio_name
from pmh_core.ui import fields, show
from pmh_core.ui.forms.formula import with_predictors
from pmh_core.ui.session import workspace

_CENTRING = {"none": "No", "each": "Yes, each at a value", "sum": "Yes, by a mean linear predictor"}


def _changes(rows: list[Row]) -> dict[str, Any]:
    return with_predictors({"model.linear_predictor": formula_from(rows), "model.risk": None})


def paste_box() -> None:
    work = workspace()
    st.text_area(
        "Paste the paper's table: a name and a number on each line",
        key="pasted",
        persist_state="session",
        height=110,
        placeholder="Age, per 10 years\t1.35 (1.21 to 1.50)\nGrade: III\t1.44\nSmoker\t1.80",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {False: "Coefficients", True: f"{ratio_name(work.analysis)}s"}
        st.radio(
            "The numbers are", list(names), None, names.get, key="ratios", horizontal=True, persist_state="session"
        )

        def use() -> None:
            if st.session_state["ratios"] is None:
                raise IncompleteError(
                    "A number such as 1.2 could be either.", fix="Say whether these are coefficients or ratios."
                )
            rows = pasted_rows(st.session_state["pasted"], ratios=st.session_state["ratios"])
            model = work.analysis.model
            # A baseline belongs to its model: it stays only if there was none yet, or the same table is pasted again.
            same = not model.linear_predictor or (
                not model.source and all(row.term in model.linear_predictor for row in rows)
            )
            work.replace_model(({} if same else {"model": {}}) | _changes(rows))
            st.session_state["show ratios"] = st.session_state["ratios"]

        fields.button("Use this table", "use table", use)


def coefficient_table() -> None:
    work = workspace()
    formula, ratios = work.analysis.model.linear_predictor, bool(st.session_state.get("show ratios"))
    rows = rows_of(formula)
    heading = ratio_name(work.analysis) if ratios else "Coefficient"

    # The editor holds its own changes to the rows it got, so it starts afresh only if the formula changes elsewhere.
    turn, shown_for, given = st.session_state.get("table state", (0, None, rows))
    if shown_for != (formula, ratios) or f"coefficients {turn}" not in st.session_state:
        turn, given = turn + 1, rows
    st.session_state["table state"] = turn, (formula, ratios), given
    cells = [
        {
            "Term": "intercept" if r.term == "1" else r.term,
            "centre": r.centre,
            heading: math.exp(min(r.coefficient, 700)) if ratios else r.coefficient,
        }
        for r in given
    ]

    def apply() -> None:
        work.edit(_changes(_edited(cells, st.session_state[f"coefficients {turn}"], heading, ratios)))
        st.session_state["table state"] = turn, (work.analysis.model.linear_predictor, ratios), given

    frame = pd.DataFrame(cells, columns=["Term", heading]).astype({"Term": "string", heading: float})
    st.data_editor(
        frame,
        key=f"coefficients {turn}",
        num_rows="dynamic",
        hide_index=True,
        column_config={heading: st.column_config.NumberColumn(format="%.6g")},
        placeholder="",
        on_change=fields.attempt,
        args=("coefficients", apply),
        row_height=28,
    )
    fields.problem("coefficients")
    work.problems.pop("coefficients", None)
    st.toggle(f"Show as {ratio_name(work.analysis).lower()}s", key="show ratios", persist_state="session")
    if rows and work.analysis.outcome.type == "binary":
        others = [row for row in rows if row.term != "1"]
        intercept = sum(row.coefficient for row in rows if row.term == "1")
        fields.bound(
            fields.number_box,
            "Intercept, as log odds",
            "intercept",
            intercept or None,
            lambda new: _changes([Row("1", new), *others] if new else others),
            step=0.1,
        )
    if rows:
        _centring(rows)


def _edited(cells: list[dict[str, Any]], edits: dict[str, Any], heading: str, ratios: bool) -> list[Row]:
    """A row counts once it has both a term and a number."""
    changed = {int(position): own for position, own in edits["edited_rows"].items()}
    kept = [row | changed.get(k, {}) for k, row in enumerate(cells) if k not in edits["deleted_rows"]]
    return [
        Row(
            "1" if row["Term"].strip().lower() == "intercept" else row["Term"],
            coefficient_of(row[heading], row["Term"], ratios=ratios),
            row.get("centre", 0),
        )
        for row in kept + edits["added_rows"]
        if row.get("Term") and row.get(heading) is not None
    ]


def _centring(rows: list[Row]) -> None:
    work = workspace()
    survival = work.analysis.outcome.type == "survival"
    constant = sum(row.coefficient for row in rows if row.term == "1") if survival else 0
    kind = "each" if any(row.centre for row in rows) else "sum" if constant else work.shelf.get("centring", "none")
    terms = [row for row in rows if row.term != "1" or not survival]

    def switch(new: str) -> dict[str, Any]:
        work.shelf["centring", kind], work.shelf["centring"] = rows, new
        plain = [replace(row, centre=0) for row in terms]
        earlier = work.shelf.get(("centring", new), [])
        same = [replace(row, centre=0) for row in earlier if row.term != "1" or not survival] == plain
        return _changes(earlier if same else plain)

    names = {name: text for name, text in _CENTRING.items() if survival or name != "sum"}
    why = "A baseline “at the mean of the predictors” needs those means; without them every risk is wrong."
    fields.question("Does the paper centre the predictors?", "centring", kind, names, switch, help=why)
    if kind == "sum":
        fields.bound(
            fields.number_box,
            "Mean linear predictor",
            "mean predictor",
            -constant or None,
            lambda mean: _changes([*terms, Row("1", -mean)] if mean else terms),
        )
    elif kind == "each":
        with st.container(horizontal=True):
            for k, row in enumerate(rows):
                if row.term != "1":
                    _centre_box(rows, k)
    elif survival:
        show.hint("The baseline is then that of a patient whose predictors are all 0.")


def _centre_box(rows: list[Row], k: int) -> None:
    """In the predictor's own unit, also where the term is per 10 of them."""
    quantity, step = rows[k].quantity_and_step

    def changes(centre: float | None) -> dict[str, Any]:
        return _changes([*rows[:k], replace(rows[k], centre=(centre or 0) / step), *rows[k + 1 :]])

    centre = float(f"{rows[k].centre * step:.10g}") or None
    label = f"Centre of {workspace().analysis.label(quantity)}"
    fields.bound(fields.number_box, label, f"centre {k} {rows[k].term}", centre, changes, width=150)
