"""The kinds of difference in measurement, beyond shift, scale and noise."""

from itertools import combinations
from typing import Any

import streamlit as st

from pmh_core.analysis import values_of
from pmh_core.data.cohort import Cohort
from pmh_core.measurement.error_model import ErrorModel
from pmh_core.measurement.grid import NEUTRAL, kinds_of
from pmh_core.measurement.starting_ranges import starting_ranges
from pmh_core.ui import fields, show
from pmh_core.ui.session import workspace


def choose_predictors(cohort: Cohort, names: list[str]) -> dict[str, Any]:
    """Changes that vary exactly these. One that was chosen before comes back as it was."""
    work = workspace()
    work.shelf.update({("ranges", name): own for name, own in work.analysis.heterogeneity.items()})
    return {
        "heterogeneity": {name: work.shelf.get(("ranges", name)) or starting_ranges(cohort, name) for name in names}
    }


def which_predictor(key: str) -> str:
    analysis = workspace().analysis
    names = list(analysis.heterogeneity)
    if len(names) == 1:
        return names[0]
    return st.radio(
        "Predictor", names, format_func=lambda name: show.plain(analysis.label(name)), horizontal=True, key=key
    )


def scale_choice(cohort: Cohort, name: str) -> None:
    work, path = workspace(), f"heterogeneity.{name}"
    heterogeneity = work.analysis.heterogeneity[name]

    def switch(scale: str) -> dict[str, Any]:
        work.shelf["scale", name, heterogeneity.scale] = heterogeneity  # its numbers mean nothing on the other scale
        return {path: work.shelf.get(("scale", name, scale)) or starting_ranges(cohort, name, scale)}

    fields.radio(
        f"{path}.scale", {"linear": "The same at every value", "log": "Proportional to the value"}, changes=switch
    )


def limits_and_rounding(name: str) -> None:
    with st.container(horizontal=True):
        fields.number(f"predictors.{name}.min", width=175)
        fields.number(f"predictors.{name}.max", width=175)
        fields.number(f"heterogeneity.{name}.round_to", width=175)


def other_kinds(cohort: Cohort, name: str) -> None:
    analysis, path = workspace().analysis, f"heterogeneity.{name}"
    heterogeneity = analysis.heterogeneity[name]
    own = {kind: values_of(getattr(heterogeneity, kind))[-1:] or [NEUTRAL[kind]] for kind in kinds_of(heterogeneity)}
    fields.bound(
        st.checkbox,
        "The error differs for patients who have the outcome",
        f"differential {name}",
        heterogeneity.with_event is not None,
        lambda on: {f"{path}.with_event": own if on else None},
        help="Step 5 then has ranges for them too.",
    )
    if heterogeneity.misclassified:
        return
    guess = float(f"{ErrorModel.of(analysis, cohort, name).spread(cohort.values[name]) * 0.3:.1g}")

    def more_precise(error: float | None) -> dict[str, Any]:
        return {
            f"{path}.validation_error": error,
            f"{path}.remaining_error": error and {"from": 0, "to": error, "points": 3},
        }

    def switch(on: bool) -> dict[str, Any]:
        return more_precise(guess) | {f"{path}.sigma": [0]} if on else more_precise(None)

    if fields.bound(
        st.checkbox,
        "A more precise measurement in practice",
        f"precise {name}",
        heterogeneity.validation_error is not None,
        switch,
        help="An extrapolation: error is added to the data, and the trend is followed back.",
    ):
        fields.number(f"{path}.validation_error", changes=more_precise)


def between_predictors(observed: float) -> None:
    analysis = workspace().analysis
    rates = sorted({float(f"{min(factor * observed, 0.99):.2g}") for factor in (0.5, 1, 1.5)})
    fields.bound(
        st.checkbox,
        "The event rate will differ too",
        "other rate",
        analysis.simulation.event_rate is not None,
        lambda on: {"simulation.event_rate": rates if on else None},
        help="Step 5 then has a range for it.",
    )
    stated = {frozenset(pair): value for *pair, value in analysis.simulation.correlations}
    pairs = list(combinations(analysis.heterogeneity, 2))

    def all_as_typed(_: object) -> dict[str, Any]:
        """Read together, because one entry can be impossible until another is changed."""
        typed = [(*pair, fields.entered(f"correlation {pair}")) for pair in pairs]
        for pair in pairs:
            workspace().problems.pop(f"correlation {pair}", None)
        return {"simulation.correlations": [entry for entry in typed if entry[2]]}

    for pair in pairs:
        label = f"Correlation of the errors in {' and '.join(map(analysis.label, pair))}"
        fields.bound(
            fields.number_box,
            label,
            f"correlation {pair}",
            stated.get(frozenset(pair)),
            all_as_typed,
            step=0.1,
            placeholder="0",
        )
