"""The figures of the survival lab. Its patients are synthetic."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pmh_core.figures.axes import title_of
from pmh_core.figures.description import (
    Axis,
    Band,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    level,
    upright,
)
from pmh_core.figures.measurement import measurement_panel
from pmh_core.figures.methods import W_AXIS, X_AXIS
from pmh_core.figures.validation import calibration_overlay
from pmh_core.labs import survival_lab
from pmh_core.measurement.grid import NEUTRAL, WORDS
from pmh_core.wording import sentence_case

_LIMITS = {"oe": (0.5, 2.0), "auc": (0.5, 0.8), "ipa": (-0.3, 0.2)}


def survival_now(found: survival_lab.Live, unchanged: survival_lab.Live) -> Figure:
    curves = {"Unchanged measurement": unchanged.curve, "At the sliders": found.curve}
    panels = [
        measurement_panel(found.x, found.w, X_AXIS, W_AXIS, "Synthetic patients", "W against X"),
        *calibration_overlay(curves, "", 1).panels,
    ]
    return Figure(
        "survival_lab",
        "The measurements at the sliders' setting, and the calibration curve that they give.",
        panels,
        310,
    )


def one_at_a_time(curves: Mapping[str, pd.DataFrame], sliders: Mapping[str, float]) -> Figure:
    panels = []
    for kind in ("sigma", "psi", "theta"):
        x, curve = Axis(sentence_case(WORDS[kind]), survival_lab.SLIDER_RANGES[kind]), curves[kind]
        for measure, limits in _LIMITS.items():
            y = Axis("", limits, log=measure == "oe")
            here = Points(
                [sliders[kind]],
                [np.interp(sliders[kind], curve[kind], curve[measure])],
                "This slider",
                "other",
                size=11,
            )
            marks: list[Mark] = [
                upright(NEUTRAL[kind], y, "Unchanged measurement"),
                Line(curve[kind], curve[measure]),
                here,
            ]
            panels.append(Panel(x, y, marks, title_of(measure) if kind == "sigma" else ""))
    return Figure(
        "one_at_a_time",
        "Performance as one parameter changes and the other two do not, as in Fig. 2 of the 2022 paper.",
        panels,
        560,
        rows=3,
    )


def survival_study(table: pd.DataFrame) -> Figure:
    x, panels = Axis(sentence_case(WORDS["sigma"]), (0, table["sigma"].max())), []
    for measure, limits in _LIMITS.items():
        own = table.groupby("sigma")[measure]
        marks: list[Mark] = [Band(own.min().index, own.min(), own.max(), "Range over the scenarios", opacity=0.75)]
        marks += [
            level(end, x, "Published lowest and highest", "dash") for end in survival_lab.PUBLISHED_RANGES[measure]
        ]
        panels.append(Panel(x, Axis("", limits, log=measure == "oe"), marks, title_of(measure)))
    return Figure("survival_study", "All 162 scenarios, by random error, beside the paper's ranges.", panels, 300)
