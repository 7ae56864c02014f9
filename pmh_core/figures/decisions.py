"""The figures of decisions, tolerance and remedies."""

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis, Tolerance
from pmh_core.decisions.remedies import REMEDIES, Remedies
from pmh_core.decisions.sensitivity import CORRECT, NOISE, SHIFT
from pmh_core.figures.axes import measure_axis, parameter_label
from pmh_core.figures.description import (
    Axis,
    Bars,
    Colour,
    Figure,
    Heat,
    Mark,
    Panel,
    Points,
    categories,
    covering,
    upright,
)
from pmh_core.figures.validation import interval_plot
from pmh_core.measurement.grid import NEUTRAL, Parameter
from pmh_core.wording import sentence_case

_ACROSS, _DOWN = 50, 20


def icon_array(treated: float, moved_up: float, moved_down: float) -> Figure:
    """Shares of patients in a scenario, as 1,000 dots."""
    up, down = (int(np.clip(round(1000 * share), 0, 1000)) for share in (moved_up, moved_down))
    both = int(np.clip(round(1000 * (treated - moved_up + moved_down)) - down, 0, 1000 - up - down))
    groups: list[tuple[str, int, Colour]] = [
        ("Treated either way", both, "main"),
        ("No longer treated", down, "other"),
        ("Newly treated", up, "third"),
        ("Not treated either way", 1000 - both - up - down, "faint"),
    ]
    places = np.split(np.arange(1000), np.cumsum([size for _, size, _ in groups])[:-1])
    marks = [
        Points(
            place // _DOWN,
            place % _DOWN,
            f"{label}: {size:,}",
            colour,
            symbol="square" if colour in ("other", "third") else "circle",
        )
        for (label, size, colour), place in zip(groups, places, strict=True)
    ]
    panel = Panel(Axis("", (-1, _ACROSS), hidden=True), Axis("", (_DOWN, -1), hidden=True), marks)
    return Figure("icon_array", "1,000 patients. " + "; ".join(mark.label for mark in marks) + ".", [panel], 300)


def tornado(analysis: Analysis, table: pd.DataFrame) -> Figure:
    y, rows = categories([sentence_case(analysis.label(name)) for name in table["predictor"]]), np.arange(len(table))
    unchanged, limits = float(table["oe_unchanged"].max()), analysis.tolerance or Tolerance()
    ends = table[["oe_reads_low", "oe_reads_high"]].to_numpy(float)
    x = (
        Axis("O/E", covering(ends, limits.oe_min, limits.oe_max, unchanged))
        if np.all(ends < 2)
        else measure_axis("oe", unchanged, ends, label="O/E")
    )
    x = Axis(x.label, (max(0.95 * x.limits[0], 1e-3), 1.05 * x.limits[1]), log=True)
    shifted: list[Mark] = [
        Bars(rows, unchanged, ends[:, 0], "Reads low", "other", horizontal=True),
        Bars(rows, unchanged, ends[:, 1], "Reads high", horizontal=True),
        *(upright(limit, y, "Acceptable limit", "dash") for limit in (limits.oe_min, limits.oe_max)),
    ]
    loss = Axis("Loss of AUC", covering(0, table["auc_loss"].clip(lower=0), 1.5 * limits.auc_loss))
    noisy: list[Mark] = [
        Bars(rows, 0, table["auc_loss"], "Noisy", "third", horizontal=True),
        upright(limits.auc_loss, y, "", "dash"),
    ]
    caption = (
        f"Every predictor under the same relative error: a shift of {SHIFT:g} and random error of {NOISE:g} standard "
        f"deviations between patients, or for yes/no a sensitivity or specificity of {CORRECT:.0%}. The most "
        "sensitive is on top."
    )
    panels = [Panel(x, y, shifted, "Calibration under a shift"), Panel(loss, y, noisy, "Discrimination under noise")]
    return Figure("tornado", caption, panels, 130 + max(30 * len(table), 120), shared_names=True)


def region_map(analysis: Analysis, region: pd.DataFrame, first: Parameter, second: Parameter) -> Figure:
    x, y = np.unique(region[first.column]), np.unique(region[second.column])
    used = np.clip(region["used"].to_numpy().reshape(len(x), len(y)).T, 0, 3)
    heat = Heat(x, y, used, (0, 1, 2), {0: "well within", 1: "at the limit", 2: "far beyond"}, contour=1)
    axes = [
        Axis(parameter_label(analysis, p), covering(v) if len(v) == 1 else (v[0], v[-1]))
        for p, v in ((first, x), (second, y))
    ]
    origin = Points(
        [NEUTRAL[first.kind]], [NEUTRAL[second.kind]], "Unchanged measurement", "third", size=13, symbol="diamond"
    )
    caption = (
        f"Differences in {analysis.label(first.predictor)} that are acceptable (within the line) and those that are "
        "not."
    )
    return Figure("acceptable_region", caption, [Panel(axes[0], axes[1], [heat, origin])], 360)


def remedies_plot(found: Remedies) -> Figure:
    names = [REMEDIES[remedy] for remedy in found.table["remedy"].unique()]
    rows = {str(measure): own for measure, own in found.table.groupby("measure", sort=False)}
    caption = (
        "Each remedy with its 95% interval, fitted on four fifths of the patients and judged on the other fifth, in "
        "turn."
    )
    return interval_plot("remedies", caption, names, rows, -1, "Original measurement")
