"""Signs that the model or the data went in wrong, in words."""

import re

import numpy as np

from pmh_core.analysis import Analysis
from pmh_core.data.cohort import Cohort
from pmh_core.model.coefficients import half_last_digit, rows_of
from pmh_core.wording import fixed, number, percent, quoted

# What the name says, the unit, the range in which the median of almost any cohort lies, and the usual other unit.
_USUAL_MEDIANS = [
    ("gluc|fpg|fbg", "mmol/l", 3, 25, "mg/dL, multiply by 0.0555"),
    ("gluc|fpg|fbg", "mg/dl", 50, 450, "mmol/L, multiply by 18.02"),
    ("chol|hdl|ldl", "mmol/l", 0.3, 10, "mg/dL, multiply by 0.02586"),
    ("chol|hdl|ldl", "mg/dl", 15, 600, "mmol/L, multiply by 38.67"),
    ("trig|^tg$", "mmol/l", 0.3, 10, "mg/dL, multiply by 0.01129"),
    ("trig|^tg$", "mg/dl", 15, 600, "mmol/L, multiply by 88.57"),
    ("^(serum.?)?creat", "mg/dl", 0.2, 12, "µmol/L, multiply by 0.01131"),
    ("^(serum.?)?creat", "[uµμ]mol/l", 20, 1100, "mg/dL, multiply by 88.4"),
    ("a1c", "%", 4, 14, ""),
    ("a1c", "mmol/mol", 20, 130, ""),
    ("h(a?emoglobin|g?b)$", "g/dl", 5, 20, "g/L, multiply by 0.1"),
    ("h(a?emoglobin|g?b)$", "g/l", 50, 200, "g/dL, multiply by 10"),
    ("^u?acr$", "mg/g", 8, 5000, "mg/mmol, multiply by 8.84"),
    ("height", "m", 0.3, 2.2, "cm, multiply by 0.01"),
    ("height", "cm", 30, 220, "m, multiply by 100"),
    ("bmi", "kg/m.*", 12, 60, ""),
    ("sbp|systolic", "mmhg", 50, 220, ""),
    ("^age", "years?", 0.1, 110, ""),
]
_FAR_FROM_TYPICAL = 2.5  # times
_FAR_FROM_OBSERVED = 2.0  # times
_ROUNDING_MATTERS = 0.05  # of every risk


def input_notes(analysis: Analysis, cohort: Cohort) -> list[str]:
    """Predictors that look to be in another unit, and a baseline printed with too few digits."""
    notes = []
    for name, values in cohort.values.items():
        usual = _usual_range(analysis, name)
        if name in cohort.codings or usual is None:
            continue
        median = float(np.median(values[:: len(values) // 2000 + 1]))
        if not usual[0] <= median <= usual[1]:
            unit = analysis.predictors[name].unit
            notes.append(
                f"{quoted(analysis.label(name))} may be in another unit: its median here is about {number(median, 2)}, "
                f"where the model expects {usual[2]}{f' {unit}' if unit else ''}. "
                + (f"From {usual[3]}." if usual[3] else "Choose another column, or give a factor that converts it.")
            )
    model = analysis.model
    stands_alone = (
        analysis.outcome.type == "binary" and model.linear_predictor and not model.terms and model.update == "none"
    )
    if stands_alone and all(row.term != "1" for row in rows_of(model.linear_predictor)):
        notes.append(
            "The model has no intercept, so the level of its risks means nothing. Enter the paper's, or update the "
            "baseline."
        )
    if (survival := analysis.model.baseline_survival) is not None:
        rounding = analysis.model.baseline_rounding
        share = (half_last_digit(survival) if rounding is None else rounding) / (-survival * np.log(survival))
        if share > _ROUNDING_MATTERS:
            notes.append(
                f"The baseline has so few digits that rounding alone moves every risk by up to "
                f"{number(100 * share, 2)}%. "
                + (
                    "Updating removes that doubt."
                    if analysis.model.update != "none"
                    else "Find more digits, or update it."
                )
            )
    return notes


def _usual_range(analysis: Analysis, name: str) -> tuple[float, float, str, str] | None:
    """The lowest and highest likely median, those in words, and how to convert from the usual other unit."""
    predictor = analysis.predictors[name]
    if predictor.typical and predictor.typical > 0:
        return (
            predictor.typical / _FAR_FROM_TYPICAL,
            predictor.typical * _FAR_FROM_TYPICAL,
            f"about {predictor.typical:g}",
            "",
        )
    for words, unit, low, high, other in _USUAL_MEDIANS:
        named = any(re.search(words, text.lower()) for text in (name, predictor.label))
        if named and re.fullmatch(unit, predictor.unit.lower().replace(" ", "")):
            return low, high, f"{low:g} to {high:g}", other
    if predictor.min is not None or predictor.max is not None:
        low = -np.inf if predictor.min is None else predictor.min
        high = np.inf if predictor.max is None else predictor.max
        return low, high, f"{low:g} or more" if predictor.max is None else f"{high:g} or less", ""
    return None


def performance_notes(observed: float, expected: float, auc: float) -> list[str]:
    """For the published model."""
    notes = []
    if auc < 0.5:
        notes.append(
            f"The predictions run the wrong way (AUC {fixed(auc)}): patients with the outcome get lower risks. Check "
            "which status value means the event, the signs of the coefficients, and that this is a risk, not a "
            "survival."
        )
    if not expected / _FAR_FROM_OBSERVED <= observed <= expected * _FAR_FROM_OBSERVED:
        notes.append(
            f"As entered, the model expects {percent(expected)}, far from the observed {percent(observed)}. The "
            "patients may differ that much, but first check the units, the centring, the baseline and the horizon."
        )
    return notes
