"""A slider for each parameter's range, and the band figure that they move."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from pmh_core.api import Result
from pmh_core.figures.axes import parameter_label
from pmh_core.figures.description import Figure, covering, nice
from pmh_core.figures.impact import performance_bands, usual_x
from pmh_core.measurement.error_model import ErrorModel
from pmh_core.measurement.grid import Parameter, parameters
from pmh_core.ui import fields
from pmh_core.ui.forms.ranges import range_changes, with_honest_source
from pmh_core.ui.session import workspace

_ACROSS = 3


@dataclass(frozen=True)
class Slider:
    parameter: Parameter
    label: str
    values: tuple[float, ...]
    limits: tuple[float, float]

    @property
    def ends(self) -> tuple[float, float]:
        return self.values[0], self.values[-1]

    @property
    def options(self) -> dict[str, Any]:
        step = nice((self.limits[1] - self.limits[0]) / 110)
        return {"min_value": self.limits[0], "max_value": self.limits[1], "step": step, "format": "%g"}

    def changes(self, ends: tuple[float, float]) -> dict[str, Any]:
        return range_changes(self.parameter, self.values, round(ends[0], 10), round(ends[1], 10))


def sliders_of(result: Result) -> list[Slider]:
    """A slider's limits take in what was typed in step 5, and never shrink while it is dragged."""
    analysis, shelf, found = result.analysis, workspace().shelf, []
    for parameter, values in parameters(analysis).items():
        usual = _usual_limits(result, parameter)
        before = shelf.get(("limits", parameter, usual), usual)
        if values[0] < before[0] or values[-1] > before[1]:
            before = (
                covering(before, values)
                if parameter.kind in ("psi", "theta", "sigma")
                else (min(before[0], values[0]), max(before[1], values[-1]))
            )
        limits = shelf["limits", parameter, usual] = round(float(before[0]), 12), round(float(before[1]), 12)
        found.append(Slider(parameter, parameter_label(analysis, parameter), values, limits))
    return found


def _usual_limits(result: Result, parameter: Parameter) -> tuple[float, float]:
    cohort = result.study.cohort
    if parameter.kind == "event_rate":
        return 0.001, min(nice(3 * float(result.study.resamples.cohort.observed[0])), 0.999)
    if parameter.kind == "remaining_error":
        return 0, result.analysis.heterogeneity[parameter.predictor].validation_error or 1
    error = ErrorModel.of(result.analysis, cohort, parameter.predictor)
    spread = float(f"{error.spread(cohort.values[parameter.predictor]) or 1:.1g}")
    return {"psi": (-spread, spread), "theta": (0.7, 1.3), "sigma": (0, spread)}.get(parameter.kind, (0.5, 1))


def draw(sliders: list[Slider]) -> None:
    for first in range(0, len(sliders), _ACROSS):
        for column, slider in zip(st.columns(_ACROSS, gap="large"), sliders[first:], strict=False):
            with column:
                key = f"slider {slider.parameter.column} {slider.limits}"
                fields.bound(
                    st.slider,
                    slider.label,
                    key,
                    slider.ends,
                    lambda ends, s=slider: with_honest_source(s.parameter, s.changes(ends)),
                    **slider.options,
                )


def steady_bands(result: Result, sliders: list[Slider], x: Parameter | None = None, *, inverse: bool = False) -> Figure:
    """The x-axis spans its slider, and a y-axis that has had to widen stays wide."""
    simulation, shelf = result.simulation, workspace().shelf
    x = x or usual_x(simulation)
    key = "axes", inverse, *(round(simulation.unchanged[measure], 9) for measure in simulation.measures)
    limits = next(slider.limits for slider in sliders if slider.parameter == x)
    figure = performance_bands(simulation, x, inverse=inverse, x_limits=limits, include=shelf.get(key))
    inside = np.array([[0.999, 0.001], [0.001, 0.999]])
    shelf[key] = {
        measure: tuple(inside @ panel.y.limits)
        for measure, panel in zip(simulation.measures, figure.panels, strict=True)
    }
    return figure
