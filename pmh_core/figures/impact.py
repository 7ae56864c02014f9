"""Performance over the scenarios: the band figure and the heat map."""

from collections.abc import Mapping

import numpy as np

from pmh_core.engine.simulation import Simulation
from pmh_core.figures.axes import measure_axis, parameter_label, title_of
from pmh_core.figures.description import Axis, Band, Bars, Figure, Heat, Mark, Panel, covering, level
from pmh_core.measurement.grid import Parameter
from pmh_core.measures.names import MEASURES
from pmh_core.wording import listing, number

_INNER, _OUTER = "Range over the scenarios", "With 95% intervals"
_SMALLEST_SPAN = {"oe": np.log(1.25), "auc": 0.02, "ipa": 0.02, "slope": 0.2, "intercept": 0.2}


def usual_x(simulation: Simulation) -> Parameter:
    """Random error, as in the paper, unless only something else varies."""
    varying = [parameter for parameter, values in simulation.grid.items() if len(values) > 1] or list(simulation.grid)
    return next((p for p in varying if p.kind in ("remaining_error", "sigma")), varying[0])


def performance_bands(
    simulation: Simulation,
    x: Parameter | None = None,
    *,
    inverse: bool = False,
    x_limits: tuple[float, float] | None = None,
    include: Mapping[str, tuple[float, float]] | None = None,
) -> Figure:
    """`inverse` shows E/O. `include` gives values that each measure's axis must reach, to hold it still."""
    x = x or usual_x(simulation)
    values, analysis = np.array(simulation.grid[x]), simulation.analysis
    x_axis = Axis(
        parameter_label(analysis, x), x_limits or (covering(values) if len(values) == 1 else (values[0], values[-1]))
    )
    shape = (*map(len, simulation.grid.values()), len(simulation.measures), 3)
    table = simulation.table[["estimate", "lower", "upper"]].to_numpy().reshape(shape)
    table = np.moveaxis(table, list(simulation.grid).index(x), 0).reshape(len(values), -1, *shape[-2:])
    panels = []
    for k, measure in enumerate(simulation.measures):
        found, unchanged, title = table[:, :, k], simulation.unchanged[measure], title_of(measure)
        if inverse and measure == "oe":
            found, unchanged, title = 1 / np.maximum(found[..., [0, 2, 1]], 1e-9), 1 / unchanged, "Calibration: E/O"
        y_axis = measure_axis(measure, unchanged, found, (include or {}).get(measure, ()))
        outer = found[..., 1].min(axis=1), found[..., 2].max(axis=1)
        inner = found[..., 0].min(axis=1), found[..., 0].max(axis=1)
        marks: list[Mark] = [Band(values, *outer, _OUTER), Band(values, *inner, _INNER, opacity=0.75)]
        if len(values) == 1:
            width, least = np.ptp(x_axis.limits) / 12, inner[0] * 0.01 if y_axis.log else np.ptp(y_axis.limits) / 100
            marks = [Bars(values, *outer, _OUTER, width=width, opacity=0.2)]
            marks.append(Bars(values, inner[0] - least / 2, inner[1] + least / 2, _INNER, width=width, opacity=0.75))
        panels.append(Panel(x_axis, y_axis, [*marks, level(unchanged, x_axis, "Unchanged measurement")], title))
    others = [p.words(analysis) for p, own in simulation.grid.items() if p != x and len(own) > 1]
    changed = listing(map(analysis.label, analysis.heterogeneity)) or "the event rate"
    caption = (
        f"Performance when {changed} differs in practice, by {x.words(analysis)}. The inner band runs from the "
        f"lowest to the highest estimate{f' over {listing(others)}' if others else ''}, and the outer band from the "
        f"lowest to the highest limit of the 95% intervals ({analysis.simulation.resamples:,} bootstrap resamples). "
        "The dotted line is unchanged measurement."
    )
    if "oe" in simulation.measures:
        caption += f" {'E/O below' if inverse else 'O/E above'} 1 means that risk is underestimated."
    if any(parameter.kind == "remaining_error" for parameter in simulation.grid):
        caption += " Values for a more precise measurement are extrapolated."
    return Figure("performance_bands", caption, panels, 320)


def heat_map(simulation: Simulation, measure: str, x: Parameter, y: Parameter) -> Figure:
    """Over the other parameters, each cell takes the scenario that is farthest from unchanged measurement."""
    scale, back = (np.log, np.exp) if measure == "oe" else (np.positive, np.positive)
    unchanged = float(scale(simulation.unchanged[measure]))
    change = scale(simulation.estimates[measure]).reshape([len(v) for v in simulation.grid.values()]) - unchanged
    change = np.moveaxis(change, [list(simulation.grid).index(p) for p in (y, x)], [0, 1])
    change = change.reshape(*change.shape[:2], -1)
    change = np.take_along_axis(change, np.abs(change).argmax(axis=2, keepdims=True), axis=2)[..., 0]
    reach = max(float(np.nan_to_num(np.abs(change)).max()), _SMALLEST_SPAN.get(measure, abs(unchanged) / 10))
    limits = (unchanged - reach, unchanged, unchanged + reach)
    ticks = {value: MEASURES[measure].show(float(back(value))) for value in limits}
    heat = Heat(simulation.grid[x], simulation.grid[y], change + unchanged, limits, ticks, label=MEASURES[measure].name)
    x_axis, y_axis = (cell_axis(parameter_label(simulation.analysis, p), simulation.grid[p]) for p in (x, y))
    caption = (
        f"{MEASURES[measure].name} by {x.words(simulation.analysis)} and {y.words(simulation.analysis)}. White is its "
        f"value with unchanged measurement, {number(simulation.unchanged[measure])}. Over any other parameter, the "
        "largest change is shown."
    )
    return Figure("heat_map", caption, [Panel(x_axis, y_axis, [heat])], 360)


def cell_axis(label: str, values: tuple[float, ...]) -> Axis:
    return Axis(label, (1.5 * values[0] - 0.5 * values[1], 1.5 * values[-1] - 0.5 * values[-2]), marks=values)
