"""Which columns hold the outcome."""

import datetime
from typing import Any, get_args

import streamlit as st

from pmh_core.analysis.setup import TimeUnit
from pmh_core.data.categories import read_categories
from pmh_core.data.follow_up import is_zero_one
from pmh_core.data.suggestions import suggest_dates
from pmh_core.data.table import Table
from pmh_core.ui import fields
from pmh_core.ui.session import workspace
from pmh_core.wording import count

_MOST_SHOWN = 50


def outcome_form(table: Table) -> None:
    outcome = workspace().analysis.outcome
    first, second, third = st.columns(3)
    with first:
        fields.radio("outcome.type", {"survival": "Time to event", "binary": "Yes/no"})
        forget = {"outcome.event_value": None, "outcome.competing_values": None}
        fields.column("outcome.event", changes=lambda new: {"outcome.event": new} | forget)
        if column := table.find(outcome.event):
            _status_values(table, column)
    if outcome.type == "binary":
        return
    with second:
        if _from_dates(table):
            fields.column("outcome.start_date")
            fields.column("outcome.end_date")
            fields.field(
                st.date_input,
                "outcome.study_end",
                outcome.study_end,
                min_value=datetime.date(1900, 1, 1),
                max_value=datetime.date(2100, 1, 1),
                format="YYYY-MM-DD",
            )
        else:
            fields.column("outcome.time")
            fields.choice("outcome.time_unit", get_args(TimeUnit))
    with third:
        fields.number("outcome.horizon")
        fields.choice(
            "outcome.horizon_unit",
            get_args(TimeUnit),
            placeholder="days" if outcome.start_date else "The same as follow-up",
        )


def _from_dates(table: Table) -> bool:
    work = workspace()
    outcome = work.analysis.outcome

    def switch(from_dates: bool) -> dict[str, Any]:
        keys = ["time", "time_unit", "start_date", "end_date", "study_end"]
        work.shelf["follow-up", not from_dates] = {f"outcome.{key}": getattr(outcome, key) for key in keys}
        work.shelf["from dates"] = from_dates
        dates = suggest_dates(table) if from_dates else []
        fresh = {f"outcome.{key}": None for key in keys} | dict(
            zip(["outcome.start_date", "outcome.end_date"], dates, strict=False)
        )
        changes: dict[str, Any] = work.shelf.get(("follow-up", from_dates), fresh)
        unit = outcome.horizon_unit or outcome.time_unit or ("years" if from_dates and not outcome.horizon else None)
        return changes | {"outcome.horizon_unit": unit}

    chosen = not outcome.time and bool(outcome.start_date or outcome.end_date or work.shelf.get("from dates"))
    names = {False: "A column of times", True: "Two dates"}
    return bool(fields.question("Follow-up comes from", "from dates", chosen, names, switch))


def _status_values(table: Table, column: str) -> None:
    analysis = workspace().analysis
    categories, outcome = read_categories(table, column, analysis.data), analysis.outcome
    counts = categories.counts
    names = {
        name: f"{categories.shown(k)} · {count(counts[k], 'row')}"
        for k, name in enumerate(categories.names[:_MOST_SHOWN])
    }

    def spelled(values: tuple[object, ...]) -> list[str]:
        return [categories.names[k] for value in values if (k := categories.position(value)) is not None]

    events = spelled(outcome.event_value or ((1,) if is_zero_one(categories) else ()))
    fields.several("outcome.event_value", names, events, select_all=False)
    others = {name: text for name, text in names.items() if name not in events}
    if outcome.type == "survival" and (len(others) > 1 or outcome.competing_values) and events:
        fields.several(
            "outcome.competing_values", others, spelled(outcome.competing_values), placeholder="None", select_all=False
        )
