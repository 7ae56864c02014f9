"""Finding ψ, θ and σε: in presets, in what a paper prints, or in paired measurements."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from pmh_core.analysis import Data
from pmh_core.data.cohort import Cohort
from pmh_core.errors import InputError
from pmh_core.figures.measurement import paired_plot
from pmh_core.measurement import converters
from pmh_core.measurement.grid import CONTINUOUS, farthest
from pmh_core.measurement.paired import REPEAT_READINGS, estimate_from_pairs
from pmh_core.measurement.presets import PRESETS, Preset
from pmh_core.report.blocks import text_table
from pmh_core.ui import fields, show
from pmh_core.ui.session import workspace
from pmh_core.ui.uploads import data_uploader
from pmh_core.wording import number

_PAIRS = "pairs"
_SD = "SD between patients"
# What a paper prints: the converter, and the labels of its arguments.
_PRINTED: dict[str, tuple[Callable[..., converters.Keys], list[str]]] = {
    "Mean difference with SD": (converters.from_mean_difference, ["Mean of new − old", "SD of the differences"]),
    "Limits of agreement": (
        converters.from_limits_of_agreement,
        ["Lower limit of new − old", "Upper limit of new − old"],
    ),
    "Regression line with r": (
        converters.from_regression,
        ["Intercept", "Slope", "Correlation r", _SD, "Typical value"],
    ),
    "Coefficient of variation": (
        converters.from_coefficient_of_variation,
        ["CV of the new method (%)", "CV of the old method (%)"],
    ),
    "Intraclass correlation (ICC)": (converters.from_icc, ["ICC", _SD]),
}


def _use_button(name: str, keys: converters.Keys, label: str, more: dict[str, Any] | None = None) -> None:
    work = workspace()
    kept = {"round_to": work.analysis.heterogeneity[name].round_to} if "psi" in keys else {}
    fields.button(
        label, f"use {label}", lambda: work.edit({f"heterogeneity.{name}": kept | keys} | (more or {})), type="primary"
    )


def presets(cohort: Cohort, name: str) -> None:
    analysis = workspace().analysis
    unit = analysis.unit(name)
    median = float(np.median(cohort.values[name])) if cohort.is_measured(name) else None

    def suits(preset: Preset) -> bool:
        try:
            return bool(preset.keys_for(unit, median))
        except InputError:
            return False

    titles = {preset.title: preset for preset in sorted(PRESETS, key=suits, reverse=True)}
    if title := st.selectbox("Published comparison", list(titles), None, key=f"preset {name}", placeholder="Choose"):
        show.hint(titles[title].source)
        _use_button(name, titles[title].keys_for(unit, median), "Use this preset")


def from_a_paper(cohort: Cohort, name: str) -> None:
    kind = st.selectbox("The paper prints", list(_PRINTED), key="printed", persist_state="session")
    convert, labels = _PRINTED[kind]
    x = cohort.values[name]
    start = {_SD: float(f"{x.std():.3g}"), "Typical value": float(f"{x.mean():.3g}"), "CV of the old method (%)": 0.0}
    with st.container(horizontal=True):
        typed = [
            st.number_input(
                label, -1e9, 1e9, start.get(label), 0.1, "%g", f"printed {name} {label}", persist_state="session"
            )
            for label in labels
        ]
    show.hint(convert.__doc__ or "")
    if None not in typed:
        keys = convert(*typed)
        far = {kind: farthest(kind, keys[kind]) for kind in CONTINUOUS}
        show.text(
            f"That gives shift ψ {number(far['psi'])}, scale θ {number(far['theta'])} and random error σε "
            f"{number(far['sigma'])}{', on the log scale' if keys['scale'] == 'log' else ''}. The ranges will run "
            "from no difference to these."
        )
        _use_button(name, keys, "Use these values")


def from_pairs(name: str) -> None:
    work = workspace()
    data_uploader(
        "A file in which patients were measured both ways",
        "pairs file",
        lambda upload: work.read(_PAIRS, upload, Data()),
    )
    if (upload := work.holdings.uploads.get(_PAIRS)) is None:
        return
    table = work.read(_PAIRS, upload, Data())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first, second = (
            st.selectbox(
                label,
                table.columns,
                None,
                key=f"pairs {label} {upload.digest}",
                placeholder="Choose",
                persist_state="session",
            )
            for label in ("Measured as at validation", "Measured as in practice")
        )
        decimal = st.selectbox(
            "Decimal mark", ["point", "comma"], None, key="pairs decimal", placeholder="From the file", width=170
        )
        proportional = st.checkbox("Proportional error", key="pairs log", persist_state="session")
    if not (first and second):
        return
    found = estimate_from_pairs(
        table, first, second, "log" if proportional else "linear", Data.model_validate({"decimal": decimal})
    )
    names = {
        "Shift ψ at zero": found.psi,
        f"Shift ψ at {found.typical:g}": found.shift_at_typical,
        "Scale θ": found.theta,
        "Random error σε": found.sigma,
    }
    rows = [[label, number(e.value, 4), f"{number(e.lower, 4)} to {number(e.upper, 4)}"] for label, e in names.items()]
    show.table(text_table(rows, [f"From {len(found.validation):,} pairs", "Estimate", "95% interval"]))
    _use_button(name, found.as_heterogeneity(), "Use this estimate", {"data.private": True})
    show.notes(found.notes)
    show.hint(
        f"The ranges will state the shift at {found.typical:g}, where it is independent of the scale. {REPEAT_READINGS}"
    )
    show.figure(paired_plot(found))
