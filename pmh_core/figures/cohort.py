"""Figures of the cohort: its predictors, its events, and what the model leans on."""

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis
from pmh_core.data.cohort import Cohort
from pmh_core.figures.axes import follow_up_axis, in_horizon_unit, risk_axis, with_unit
from pmh_core.figures.description import (
    Axis,
    Bars,
    Colour,
    Figure,
    Line,
    Panel,
    categories,
    covering,
    upright,
)
from pmh_core.measures.arrays import Flags
from pmh_core.measures.weights import incidence_curve
from pmh_core.wording import number, sentence_case


def distribution(analysis: Analysis, cohort: Cohort, name: str) -> Figure:
    values = cohort.values[name]
    if cohort.is_measured(name):
        counts, edges = np.histogram(values, min(30, len(np.unique(values[:2000]))))
        bars = Bars((edges[1:] + edges[:-1]) / 2, 0, counts, width=0.92 * (edges[1] - edges[0]))
        panel = Panel(
            Axis(with_unit(analysis, name), (edges[0], edges[-1])), Axis("Patients", covering(0, counts)), [bars]
        )
        summary = f"median {number(float(np.median(values)))}, from {number(values.min())} to {number(values.max())}"
    else:
        levels, counts = (found[:12] for found in np.unique(values, return_counts=True))
        names = [cohort.spelled(name, value, analysis.predictors[name]) for value in levels]
        panel = Panel(
            Axis("Patients", covering(0, counts)),
            categories(names),
            [Bars(range(len(names)), 0, counts, horizontal=True)],
        )
        summary = ", ".join(f"{text}: {count:,}" for text, count in zip(names, counts, strict=True))
    return Figure("distribution", f"{sentence_case(analysis.label(name))}: {summary}.", [panel], 200)


def incidence(analysis: Analysis, cohort: Cohort) -> Figure:
    time, risk = incidence_curve(cohort.outcomes)
    competing = cohort.outcomes.kind == "competing"
    time, horizon = in_horizon_unit(analysis, time), in_horizon_unit(analysis, cohort.outcomes.horizon)
    x, y = follow_up_axis(analysis, time[-1]), risk_axis("Share with the event", risk)
    marks = [Line(time, risk, "Aalen–Johansen" if competing else "1 − Kaplan–Meier", steps=True)]
    marks.append(upright(horizon, y, "Horizon", "dash"))
    return Figure(
        "incidence", "The share of patients who have had the event, over follow-up.", [Panel(x, y, marks)], 300
    )


def risk_ranges(analysis: Analysis, table: pd.DataFrame) -> Figure:
    names = [f"{sentence_case(analysis.label(r['predictor']))}: {r['low']} to {r['high']}" for _, r in table.iterrows()]
    chosen, rows = table["predictor"].isin(analysis.heterogeneity).to_numpy(), np.arange(len(table))
    kinds: list[tuple[Flags, str, Colour]] = [
        (chosen, "Measured differently", "other"),
        (~chosen, "Unchanged" if chosen.any() else "", "main"),
    ]
    marks = [
        Bars(rows[which], table["risk_low"][which], table["risk_high"][which], label, colour, horizontal=True)
        for which, label, colour in kinds
        if which.any()
    ]
    caption = (
        "The average predicted risk if every patient had a low value of the predictor (its 10th percentile), and if "
        "every patient had a high one (its 90th); for categories, the two extremes. The longer the bar, the more the "
        "model leans on it."
    )
    x = risk_axis("Average predicted risk", table["risk_low"], table["risk_high"])
    return Figure("risk_ranges", caption, [Panel(x, categories(names), marks)], 110 + max(30 * len(names), 120))
