"""Figures of one measurement against the other. Those that show single patients are for the screen only."""

import numpy as np

from pmh_core.analysis import Analysis
from pmh_core.data.cohort import Cohort
from pmh_core.figures.axes import with_unit
from pmh_core.figures.description import (
    Axis,
    Band,
    Bars,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    categories,
    covering,
    diagonal,
    level,
)
from pmh_core.measurement.error_model import ErrorModel
from pmh_core.measurement.grid import NEUTRAL, Parameter, farthest, parameters
from pmh_core.measurement.paired import PairedEstimate
from pmh_core.measurement.plausibility import reach
from pmh_core.measures.arrays import Floats
from pmh_core.wording import number, sentence_case

_DOTS = 600


def measurement_panel(
    x: Floats, w: Floats, x_axis: Axis, y_axis: Axis, label: str = "Patients", title: str = ""
) -> Panel:
    shown = np.random.default_rng(0).permutation(len(x))[:_DOTS]
    dots = Points(x[shown], w[shown], label, size=5, opacity=0.45)
    return Panel(x_axis, y_axis, [dots, diagonal(x_axis, "No difference")], title)


def w_against_x(analysis: Analysis, cohort: Cohort, name: str) -> Figure:
    """In the scenario farthest from no change."""
    error = ErrorModel.of(analysis, cohort, name)
    grid = {p: values for p, values in parameters(analysis).items() if p.predictor == name and p.kind in NEUTRAL}
    scenario = {p: farthest(p.kind, values) for p, values in grid.items()}
    if error.no_yes:
        return _misclassification(
            analysis, name, *(scenario[Parameter(kind, name)] for kind in ("sensitivity", "specificity"))
        )
    generator = np.random.default_rng(0)
    patients = generator.permutation(cohort.outcomes.patients)[:_DOTS]
    x, z = cohort.values[name][patients], generator.standard_normal(len(patients))
    w = np.where(
        patients < cohort.outcomes.cases, *(error.measure(x, z, scenario, event)[0] for event in (True, False))
    )
    limits = covering(np.quantile([x, w], [0.002, 0.998], axis=1))
    axes = (Axis(with_unit(analysis, name, text), limits) for text in ("X, as at validation", "W, as in practice"))
    stated = ", ".join(f"{p.words(analysis)} {number(value)}" for p, value in scenario.items())
    caption = f"{sentence_case(analysis.label(name))} of {len(x)} patients at the far end of the ranges: {stated}."
    return Figure("w_against_x", caption, [measurement_panel(x, w, next(axes), next(axes), "Simulated readings")], 360)


def _misclassification(analysis: Analysis, name: str, sensitivity: float, specificity: float) -> Figure:
    as_yes = np.array([sensitivity, 1 - specificity])
    marks = [
        Bars([0, 1], 0, as_yes, "Recorded as yes", horizontal=True),
        Bars([0, 1], as_yes, 1, "Recorded as no", "faint", True),
    ]
    caption = f"How {analysis.label(name)} is recorded in practice, at the lowest sensitivity and specificity."
    panel = Panel(
        Axis("Share of patients", (0, 1), percent=True), categories(["Yes at validation", "No at validation"]), marks
    )
    return Figure("misclassification", caption, [panel], 220)


def meaning_of_ranges(analysis: Analysis, cohort: Cohort, name: str) -> Figure:
    error = ErrorModel.of(analysis, cohort, name)
    if error.no_yes:
        return w_against_x(analysis, cohort, name)
    low, high = np.quantile(cohort.values[name], [0.01, 0.99])
    x = np.linspace(low, high, 40)
    found = reach(error, parameters(analysis), x)
    x_axis = Axis(
        with_unit(analysis, name, f"{sentence_case(analysis.label(name))} at validation"), (x[0], x[-1] + 1e-9)
    )
    y_axis = Axis(
        with_unit(analysis, name, "Difference"),
        covering(0, found.noisy_low - x, found.noisy_high - x, steps=5),
    )
    marks: list[Mark] = [
        Band(x, found.noisy_low - x, found.noisy_high - x, "95% of single readings"),
        Band(x, found.low - x, found.high - x, "On average", opacity=0.75),
        level(0, x_axis, "No difference"),
    ]
    return Figure(
        "ranges",
        "How far readings in practice lie from those at validation, over the ranges.",
        [Panel(x_axis, y_axis, marks)],
        300,
    )


def paired_plot(estimate: PairedEstimate) -> Figure:
    x, w = estimate.validation, estimate.implementation
    limits, along = covering(x, w), np.linspace(x.min(), x.max(), 30)
    psi, theta = estimate.psi.value, estimate.theta.value
    line = Line(
        along, np.exp(psi) * along**theta if estimate.scale == "log" else psi + theta * along, "Fitted line", "other"
    )
    scatter = measurement_panel(x, w, Axis("As at validation", limits), Axis("As in practice", limits))
    mean, bias, margin = Axis("Mean of the two", limits), float(np.mean(w - x)), 1.96 * float(np.std(w - x, ddof=1))
    difference = Axis(
        "Practice − validation", covering(np.quantile(w - x, [0.002, 0.998]), bias - margin, bias + margin)
    )
    agreement: list[Mark] = [measurement_panel((x + w) / 2, w - x, mean, difference).marks[0]]
    agreement += [Line(limits, (bias, bias), "Mean difference", "third")]
    agreement += [level(bias + sign * margin, mean, "95% limits of agreement", "dash") for sign in (-1, 1)]
    panels = [
        Panel(scatter.x, scatter.y, [*scatter.marks, line], "Both measurements"),
        Panel(mean, difference, agreement, "Bland–Altman"),
    ]
    caption = (
        f"Mean difference {number(bias, 2)}, with limits of agreement from {number(bias - margin, 2)} to "
        f"{number(bias + margin, 2)}. At most {_DOTS} pairs are drawn."
    )
    return Figure("paired_measurements", caption, panels, 340)
