"""The figures of an external validation."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis
from pmh_core.engine.calibration import Calibration
from pmh_core.engine.discrimination import Discrimination
from pmh_core.engine.study import Study
from pmh_core.figures.axes import IDEAL, follow_up_axis, in_horizon_unit, measure_axis, risk_axis
from pmh_core.figures.description import (
    Axis,
    Band,
    Bars,
    Colour,
    Figure,
    Line,
    Mark,
    Panel,
    Points,
    categories,
    covering,
    diagonal,
    upright,
)
from pmh_core.measures.names import MEASURES

MODEL_COLOURS: dict[str, Colour] = {"published": "main", "updated": "other"}
_FOREST = ("oe", "auc", "slope")


def model_title(analysis: Analysis, model: str) -> str:
    return f"{analysis.called(model).capitalize()} model"


def calibration_plot(analysis: Analysis, calibrations: Mapping[str, Calibration], centre: str = "mean") -> Figure:
    """A panel for each model. The tenths stand at their `mean` or `median` predicted risk."""
    panels = []
    every = [v for c in calibrations.values() for v in (c.tenths["upper"], c.tenths["mean_risk"], c.curve["predicted"])]
    x, y = risk_axis("Predicted risk", *every), risk_axis("Observed risk", *every)
    for model, found in calibrations.items():
        tenths, curve, bars = found.tenths, found.curve, found.distribution
        heights = bars["share"] / bars["share"].max() * y.limits[1] / 8
        marks: list[Mark] = [
            Bars(
                (bars["from"] + bars["to"]) / 2,
                0,
                heights,
                "Distribution of risks",
                "faint",
                width=bars["to"][0],
                opacity=0.6,
            ),
            diagonal(x, "Perfect calibration"),
            Band(curve["predicted"], curve["lower"], curve["upper"]),
            Line(curve["predicted"], curve["observed"], "Smooth curve, with 95% band"),
            Points(
                tenths[f"{centre}_risk"],
                tenths["observed"],
                "Tenths, with 95% intervals",
                "other",
                y_interval=(tenths["lower"], tenths["upper"]),
            ),
        ]
        panels.append(Panel(x, y, marks, model_title(analysis, model), square=True))
    caption = (
        f"Observed against predicted risk, by tenths of predicted risk (at their {centre}) and as a smooth curve. "
        "Above the diagonal, the model underestimates risk."
    )
    return Figure("calibration", caption, panels, 400)


def calibration_overlay(curves: Mapping[str, pd.DataFrame], caption: str, top: float | None = None) -> Figure:
    """The first curve is the reference."""
    reach = [top] if top else [curve[column] for curve in curves.values() for column in ("predicted", "observed")]
    x, y = risk_axis("Predicted risk", *reach), risk_axis("Observed risk", *reach)
    colours: list[Colour] = ["main", "other"]
    lines = [
        Line(c["predicted"], c["observed"], name, colour)
        for (name, c), colour in zip(curves.items(), colours, strict=False)
    ]
    return Figure(
        "calibration_curves",
        caption,
        [Panel(x, y, [diagonal(x, "Perfect calibration"), *lines], "Calibration", square=True)],
        360,
    )


def scenario_overlay(curves: pd.DataFrame, caption: str) -> Figure:
    """The curve of a scenario beside that of unchanged measurement."""
    names = {"unchanged": "Unchanged measurement", "scenario": "This scenario"}
    return calibration_overlay({names[key]: curves[curves["measurement"] == key] for key in names}, caption)


def discrimination_plot(found: Discrimination, study: Study) -> Figure:
    x = Axis("False positive rate (1 − specificity)", (0, 1), percent=True)
    roc = Line(found.roc["false_positive_rate"], found.roc["sensitivity"], "Model")
    panels = [
        Panel(x, Axis("Sensitivity", (0, 1.005), percent=True), [diagonal(x, "Chance"), roc], "ROC curve", square=True)
    ]
    caption = "The ROC curve: events caught against false alarms, over all thresholds."
    if len(found.over_time):
        over_time = found.over_time.assign(time=in_horizon_unit(study.analysis, found.over_time["time"]))
        y = Axis("AUC", (min(0.5, covering(over_time["lower"], over_time["estimate"])[0]), 1))
        marks: list[Mark] = [Band(over_time["time"], over_time["lower"], over_time["upper"], "95% interval")]
        marks += [
            Line(over_time["time"], over_time["estimate"]),
            upright(in_horizon_unit(study.analysis, study.cohort.outcomes.horizon), y, "Horizon", "dash"),
        ]
        marks += [Points(over_time["time"], over_time["estimate"], size=5)]
        time = follow_up_axis(study.analysis, over_time["time"].max())
        panels.append(Panel(time, y, marks, "AUC over follow-up"))
        caption += " Beside it, the AUC of the same predictions for events up to each time."
    return Figure("discrimination", caption, panels, 360)


def decision_curve(analysis: Analysis, curve: pd.DataFrame) -> Figure:
    """With the columns `lowest` and `highest`, the scenarios are a band around the model in use."""
    per_thousand, at = 1000 * curve.drop(columns="threshold"), curve["threshold"]
    top = covering(0, per_thousand.max().max())[1]
    x, y = risk_axis("Treatment threshold", at), Axis("Net benefit per 1,000", (-top / 5, top))
    marks: list[Mark] = [
        Line(at, per_thousand["treat_all"], "Treat all", "neutral", "dash"),
        Line(at, per_thousand["treat_none"], "Treat none", "neutral"),
        *(upright(threshold, y, "Chosen threshold") for threshold in analysis.decision.thresholds),
    ]
    models = [model for model in MODEL_COLOURS if model in curve]
    caption = "Net benefit of treating at each threshold. The model helps where it lies above treat all and treat none."
    if "lowest" in curve:
        marks.append(
            Band(at, per_thousand["lowest"], per_thousand["highest"], "Range over the scenarios", "other", 0.4)
        )
        marks.append(Line(at, per_thousand[models[-1]], "Unchanged measurement"))
        caption += " The band covers the ends and the middle of each range."
    else:
        marks += [Line(at, per_thousand[model], model_title(analysis, model), MODEL_COLOURS[model]) for model in models]
    return Figure("decision_curve", caption, [Panel(x, y, marks)], 360)


def forest_plot(analysis: Analysis, table: pd.DataFrame, model: str, column: str) -> Figure:
    """From rows of validation.csv: all patients, then the groups of one column."""
    own = table[(table["model"] == model) & ((table["group"] == "all") | table["group"].str.startswith(f"{column}="))]
    events = own[own["measure"] == "events"]
    names = [
        f"{'All' if group == 'all' else group.removeprefix(f'{column}=')} ({count:,.0f} events)"
        for group, count in zip(events["group"], events["estimate"], strict=True)
    ]
    caption = (
        f"Performance of the {analysis.called(model)} model by {column}, with 95% intervals from resampling within "
        "each group."
    )
    return interval_plot("subgroups", caption, names, {m: own[own["measure"] == m] for m in _FOREST}, 0, "All patients")


def interval_plot(
    name: str, caption: str, names: list[str], rows: Mapping[str, pd.DataFrame], reference: int, label: str
) -> Figure:
    """A panel for each measure and a row for each name, against the reference row."""
    y, panels = categories(names), []
    for measure, found in rows.items():
        centre = found["estimate"].iloc[reference]
        x = measure_axis(measure, centre, found[["estimate", "lower", "upper"]].to_numpy())
        ends = np.clip(found["lower"], *x.limits), np.clip(found["upper"], *x.limits)
        marks: list[Mark] = [
            upright(centre, y, label),
            Points(found["estimate"], np.arange(len(names)), x_interval=ends),
        ]
        marks += [upright(IDEAL[measure], y, "Ideal", "dash")] if measure in IDEAL else []
        panels.append(Panel(x, y, marks, "Slope" if measure == "slope" else MEASURES[measure].name))
    return Figure(name, caption, panels, 110 + max(len(names) * 20, 150), shared_names=True)
