"""The labs in words."""

import pandas as pd

from pmh_core.labs import survival_lab
from pmh_core.labs.logistic_lab import Error, Live
from pmh_core.measurement.grid import CONTINUOUS, WORDS
from pmh_core.measures.names import MEASURES
from pmh_core.report.blocks import text_table
from pmh_core.report.reading import misestimate
from pmh_core.wording import fixed, number, sentence_case

_COLUMNS = {
    "sigma_derivation": "σε at derivation",
    "auc_derivation": "AUC at derivation",
    "differential_at": "cases differ at",
}
_SLOPE_OFF, _OE_OFF = 0.07, 0.04  # beyond what chance does in samples of this size


def logistic_reading(found: Live, derivation: Error, validation: Error) -> str:
    slope, oe = (float(found.measures[measure]["transported"]) for measure in ("slope", "oe"))
    if derivation == validation:
        return (
            f"The measurement is the same in both places, and the model is calibrated (slope {fixed(slope)}; AUC "
            f"{fixed(found.analytic_auc)}). Error alone does not miscalibrate a model; a difference in error does."
        )
    text = f"The measurement differs, and the calibration slope is {fixed(slope)}"
    if abs(slope - 1) > _SLOPE_OFF:
        text += (
            ": risks are too far apart, which looks like overfitting"
            if slope < 1
            else ": risks are too close together, which looks like underfitting"
        )
    level = f" On average, risk is {misestimate(oe)}." if abs(oe - 1) > _OE_OFF else ""
    return f"{text}.{level} The AUC goes from {fixed(found.derivation_auc)} to {fixed(found.analytic_auc)}."


def logistic_table(found: Live) -> pd.DataFrame:
    measures = ["auc", "slope", "intercept", "brier", "brier_calibration", "brier_refinement"]
    rows = [
        [str(model).capitalize(), fixed(found.analytic_auc, 3), *(MEASURES[m].show(row[m]) for m in measures)]
        for model, row in found.measures.iterrows()
    ]
    return text_table(
        rows, ["Model", "AUC (c-statistic), analytic", "AUC, simulated", *(MEASURES[m].name for m in measures[1:])]
    )


def survival_now_reading(now: survival_lab.Live, unchanged: survival_lab.Live) -> str:
    parts = []
    for measure, value in now.measures.items():
        described = MEASURES[measure]
        shown, before = described.show(value), described.show(unchanged.measures[measure])
        parts.append(f"{described.name} {shown}" + ("" if shown == before else f" (was {before})"))
    return " · ".join(parts)


def survival_reading(table: pd.DataFrame) -> str:
    auc = table.groupby("sigma")["auc"].mean()
    same_setting = table.groupby(list(CONTINUOUS))["oe"]
    return (
        f"A change in measurement moves O/E between {fixed(table['oe'].min())} and {fixed(table['oe'].max())}. Random "
        f"error takes the mean AUC from {fixed(auc.iloc[0])} to {fixed(auc.iloc[-1])}. The choice of model and "
        f"censoring moves O/E by at most {fixed((same_setting.max() - same_setting.min()).max(), 3)}."
    )


def study_table(table: pd.DataFrame) -> pd.DataFrame:
    """A measure's Monte Carlo error stands beside it."""
    names = WORDS | {measure: described.name for measure, described in MEASURES.items()} | _COLUMNS
    shown = {}
    for column in (name for name in table.columns if not name.endswith("_mc_error")):
        cells = table[column].map(lambda value: value if isinstance(value, str) else number(value))
        if column.removesuffix("_derivation") in MEASURES:
            cells = table[column].map(lambda value: fixed(value, 3))
        if f"{column}_mc_error" in table:
            cells += table[f"{column}_mc_error"].map(lambda error: f" ± {fixed(error, 3)}")
        shown[sentence_case(names.get(column, column))] = cells
    return pd.DataFrame(shown)
