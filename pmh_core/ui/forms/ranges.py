"""Typing the range, and the distribution, of each parameter."""

from typing import Any

import streamlit as st

from pmh_core.analysis import Distribution
from pmh_core.figures.axes import parameter_label
from pmh_core.measurement.grid import NEUTRAL, Parameter, parameters
from pmh_core.measurement.starting_ranges import PLACEHOLDER
from pmh_core.ui import fields, show
from pmh_core.ui.session import workspace

_CHANGED = "The ranges were then changed by hand."


def range_inputs(name: str) -> None:
    analysis = workspace().analysis
    for parameter, values in parameters(analysis).items():
        if parameter.predictor in (name, ""):
            _range(parameter, values, parameter_label(analysis, parameter))


def source_input(name: str) -> None:
    path = f"heterogeneity.{name}.source"

    def typed(source: str) -> dict[str, Any]:
        workspace().shelf["typed source", name] = source
        return {path: source}

    fields.text(path, changes=typed)


def _range(parameter: Parameter, values: tuple[float, ...], label: str) -> None:
    def moved(end: int, new: float | None) -> dict[str, Any]:
        """An end that is typed past the other takes it along."""
        new = values[end] if new is None else new
        low, high = (new, max(new, values[-1])) if end == 0 else (min(new, values[0]), new)
        return with_honest_source(parameter, range_changes(parameter, values, low, high))

    first, second, third = st.columns([2.7, 2.7, 1], vertical_alignment="top")
    with first:
        fields.bound(
            fields.number_box,
            f"{label}, from",
            f"from {parameter.column}",
            values[0],
            lambda new: moved(0, new),
            step=0.1,
        )
    with second:
        fields.bound(
            fields.number_box,
            f"{label}, to",
            f"to {parameter.column}",
            values[-1],
            lambda new: moved(-1, new),
            step=0.1,
        )
    with third:
        fields.bound(
            fields.number_box,
            "Points",
            f"points {parameter.column}",
            len(values),
            format="%d",
            step=1,
            min_value=1,
            changes=lambda new: range_changes(parameter, values, values[0], values[-1], new or 0),
            disabled=len(values) == 1,
        )


def distribution_inputs() -> None:
    analysis = workspace().analysis
    for parameter, values in parameters(analysis).items():
        if parameter.with_event or parameter.kind not in NEUTRAL or len(values) == 1:
            continue
        path = f"heterogeneity.{parameter.predictor}.distributions.{parameter.kind}"
        stated = fields.current(path) or Distribution()
        first, second, third = st.columns(3)
        with first:
            fields.field(
                st.selectbox,
                f"{path}.kind",
                stated.kind,
                label=parameter_label(analysis, parameter),
                options=["uniform", "triangular", "normal"],
            )
        if stated.kind != "uniform":
            with second:
                fields.number(f"{path}.centre", label="Most likely value", placeholder="The middle", step=0.1)
        if stated.kind == "normal":
            with third:
                fields.number(f"{path}.sd", label="SD", placeholder="From the range", step=0.1)
    show.hint("Uniform and triangular distributions span the range. Any other parameter is uniform over its range.")


def range_changes(
    parameter: Parameter, values: tuple[float, ...], low: float, high: float, points: int = 0
) -> dict[str, Any]:
    if (low, high) == (values[0], values[-1]) and points in (0, len(values)):
        return {}
    points = points or (len(values) if len(values) > 1 else 3)
    return {parameter.path: [low] if low == high else {"from": low, "to": high, "points": points}}


def with_honest_source(parameter: Parameter, changes: dict[str, Any]) -> dict[str, Any]:
    """A source that came with the numbers must not be cited for other ones."""
    work = workspace()
    source = fields.current(path := f"heterogeneity.{parameter.predictor}.source")
    if (
        not changes
        or not source
        or source.endswith(_CHANGED)
        or work.shelf.get(("typed source", parameter.predictor)) == source
    ):
        return changes
    return changes | {path: "" if source == PLACEHOLDER else f"{source} {_CHANGED}"}
