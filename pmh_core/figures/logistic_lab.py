"""The figures of the logistic lab. Its patients are synthetic."""

from collections.abc import Mapping

import pandas as pd

from pmh_core.figures.axes import title_of
from pmh_core.figures.description import (
    Axis,
    Band,
    Colour,
    Figure,
    Line,
    Mark,
    Panel,
    covering,
    level,
    upright,
)
from pmh_core.figures.validation import calibration_overlay
from pmh_core.labs.logistic_lab import BRIER_PARTS
from pmh_core.measures.names import MEASURES

_COLOURS: tuple[Colour, ...] = ("main", "other", "third")


def logistic_now(curves: Mapping[str, pd.DataFrame], brier: pd.DataFrame, sigma: float) -> Figure:
    panels = list(
        calibration_overlay(
            {model.capitalize(): curve for model, curve in reversed(list(curves.items()))}, "", 1
        ).panels
    )
    x, y = Axis("σε at validation", (0, 2)), Axis("", (-0.1, 0.4))
    for (model, own), colour in zip(brier.groupby("model", sort=False), _COLOURS[1::-1], strict=True):
        marks: list[Mark] = [
            level(0, x),
            upright(sigma, y, "The slider", "dash"),
            Line(own["sigma"], own["brier"], colour=colour),
        ]
        parts = zip(BRIER_PARTS[1:], ("third", "fourth"), strict=True)
        marks += [Line(own["sigma"], own[part], MEASURES[part].name, shade, "dash") for part, shade in parts]  # type: ignore[arg-type]
        panels.append(Panel(x, y, marks, f"Brier, {model}"))
    caption = (
        "The model as it was derived (transported), and fitted anew at validation (re-estimated), as in Figs. 1 and "
        "2 of the 2019 paper."
    )
    return Figure("logistic_lab", caption, panels, 330)


def finite_samples(table: pd.DataFrame, design: str) -> Figure:
    """Against the error at validation, for a shift of 0 and a scale of 1."""
    own = table[
        (table["design"] == design)
        & (table["psi"] == 0)
        & (table["theta"] == 1)
        & (table["correlation"].fillna(0) == 0)
    ]
    by, label = (
        ("differential_at", "Cases differ at {}")
        if design == "differential"
        else ("sigma_derivation", "σε {:g} at derivation")
    )
    x = Axis("Random error σε" + (" of the cases" if design == "differential" else " at validation"), (0.4, 2.1))
    panels = []
    for measure, limits in (("auc", (0.5, 0.9)), ("slope", covering(0, 1.5, own["slope"])), ("brier", (0.15, 0.3))):
        marks: list[Mark] = [level(1, x, "Ideal")] if measure == "slope" else []
        for (value, rows), colour in zip(own.groupby(by), _COLOURS, strict=True):
            margin = 1.96 * rows[f"{measure}_mc_error"]
            marks += [
                Band(rows["sigma"], rows[measure] - margin, rows[measure] + margin, colour=colour),
                Line(rows["sigma"], rows[measure], label.format(value), colour),
            ]
        panels.append(Panel(x, Axis("", limits), marks, title_of(measure)))
    return Figure(
        "finite_samples",
        (
            "Without shift, scale or correlation. The bands are 95% Monte Carlo intervals. With one predictor, the "
            "AUC does not depend on the derivation, so its lines coincide."
        ),
        panels,
        320,
    )
