"""The figures of the Methods page, from formulas and synthetic patients."""

import numpy as np

from pmh_core.figures.description import (
    Axis,
    Band,
    Colour,
    Figure,
    Line,
    Panel,
    diagonal,
)
from pmh_core.figures.measurement import measurement_panel
from pmh_core.labs.common import measured, stream
from pmh_core.measures.links import logistic, logit

X_AXIS, W_AXIS = Axis("X, as at validation", (-4, 4)), Axis("W, as in practice", (-6, 6))


def three_errors() -> Figure:
    x, z = stream(1).standard_normal((2, 200))
    kinds = {"Shift ψ = 1.5": (1.5, 1, 0), "Scale θ = 0.5": (0, 0.5, 0), "Random error σε = 1": (0, 1, 1)}
    y = Axis(W_AXIS.label, X_AXIS.limits)
    panels = [
        measurement_panel(x, measured(x, z, *values), X_AXIS, y, "Synthetic patients", title)
        for title, values in kinds.items()
    ]
    return Figure("three_errors", "The three ways in which W can differ from X.", panels, 290)


def three_calibrations() -> Figure:
    predicted, x = np.linspace(0.01, 0.99, 50), Axis("Predicted risk", (0, 1), percent=True)
    kinds = {
        "O/E above 1: all too low": (0.8, 1),
        "Slope below 1: too far apart": (0, 0.5),
        "Slope above 1: too close together": (0, 2),
    }
    panels = [
        Panel(
            x,
            Axis("Observed risk", (0, 1), percent=True),
            [diagonal(x, "Perfect calibration"), Line(predicted, logistic(a + b * logit(predicted)), "Model")],
            title,
        )
        for title, (a, b) in kinds.items()
    ]
    return Figure(
        "three_calibrations", "Three ways in which predicted risks can be wrong, drawn from formulas.", panels, 290
    )


def two_rankings() -> Figure:
    score, panels = np.linspace(-4, 6, 80), []
    for title, gap in (("AUC 0.64: much overlap", 0.5), ("AUC 0.92: little overlap", 2)):  # Φ(gap / √2)
        groups: list[tuple[str, float, Colour]] = [
            ("Without the outcome", 0, "main"),
            ("With the outcome", gap, "other"),
        ]
        marks = [
            Band(score, 0, np.exp(-((score - centre) ** 2) / 2), label, colour, 0.4) for label, centre, colour in groups
        ]
        panels.append(Panel(Axis("The model's score", (-4, 6)), Axis("", (0, 1.05), hidden=True), marks, title))
    return Figure(
        "two_rankings",
        "Discrimination is how far apart the scores of the two groups lie, drawn from formulas.",
        panels,
        240,
    )
