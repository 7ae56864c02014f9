"""What the user entered, and the account of patients, as tables of text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis, Target
from pmh_core.data.cohort import Cohort
from pmh_core.figures.axes import parameter_label
from pmh_core.measurement.grid import parameters
from pmh_core.model.coefficients import rows_of
from pmh_core.report.blocks import text_table
from pmh_core.report.reading import horizon_words
from pmh_core.wording import number, sentence_case

NOT_STATED = "[not stated]"


def target(analysis: Analysis) -> pd.DataFrame:
    rows = [
        [field.title or key, getattr(analysis.target, key).strip() or NOT_STATED]
        for key, field in Target.model_fields.items()
    ]
    rows += [["Horizon", horizon]] if (horizon := horizon_words(analysis)) else []
    return text_table(rows, ["Part", "Prediction target"])


def procedures(analysis: Analysis, names: Sequence[str]) -> pd.DataFrame:
    rows = [
        [
            sentence_case(analysis.label(name)),
            analysis.unit(name),
            p.at_validation.strip() or NOT_STATED,
            p.at_implementation.strip() or NOT_STATED,
        ]
        for name, p in analysis.predictors.items()
        if name in names
    ]
    return text_table(rows, ["Predictor", "Unit", "At validation", "In practice"])


def columns(analysis: Analysis, names: Sequence[str]) -> pd.DataFrame:
    rows = []
    for name in names:
        predictor = analysis.predictors[name]
        steps = [] if predictor.factor == 1 else [f"multiplied by {predictor.factor:g}"]
        if predictor.yes is not None:
            steps.append(f"1 for {predictor.yes}")
        if predictor.min is not None:
            steps.append(f"simulated values from {predictor.min:g}")
        if predictor.max is not None:
            steps.append(f"simulated values up to {predictor.max:g}")
        rows.append([name, predictor.column or "", sentence_case("; ".join(steps)) or "As it is"])
    return text_table(rows, ["In the formula", "Column", "Use"])


def account(cohort: Cohort) -> pd.DataFrame:
    outcomes = cohort.outcomes
    rows = [
        ("Rows in the data", len(cohort.table.cells)),
        *((f"Left out: {reason}", n) for reason, n in cohort.left_out),
    ]
    rows += [("Patients analysed", outcomes.patients), ("With the event", outcomes.cases)]
    if outcomes.kind == "competing":
        rows.append(("With a competing event", outcomes.events - outcomes.cases))
    if outcomes.kind == "binary":
        rows.append(("Without the event", outcomes.known - outcomes.events))
    else:
        rows.append(("Event-free at the horizon", outcomes.known - outcomes.events))
        rows.append(("Censored before the horizon", outcomes.censored))
    return text_table([[name, f"{amount:,}"] for name, amount in rows], ["Account of patients", "Number"])


def terms(table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        ["intercept" if term == "1" else term, *("" if np.isnan(v) else number(v, 5) for v in values)]
        for term, *values in table.to_numpy()
    ]
    return text_table(rows, ["Term", "Value", "Centred at", "Coefficient", "Contribution"])


def ranges(analysis: Analysis) -> pd.DataFrame:
    rows = [
        [
            parameter_label(analysis, p),
            ", ".join(number(v, 4) for v in values)
            if len(values) <= 6
            else f"{len(values)} values from {number(values[0], 4)} to {number(values[-1], 4)}",
        ]
        for p, values in parameters(analysis).items()
    ]
    return text_table(rows, ["Parameter", "Values"])


def ratio_name(analysis: Analysis) -> str:
    return "Odds ratio" if analysis.outcome.type == "binary" else "Hazard ratio"


def coefficients(analysis: Analysis) -> pd.DataFrame:
    """The linear predictor as a paper prints it, to proofread it by."""
    rows = []
    for row in rows_of(analysis.model.linear_predictor):
        quantity, step = row.quantity_and_step
        term = "intercept" if row.term == "1" else quantity if step == 1 else f"{quantity}, per {number(step, 6)}"
        ratio = "" if row.term == "1" else number(np.exp(min(row.coefficient, 700)), 4)
        rows.append([term, number(row.centre * step, 6) if row.centre else "", number(row.coefficient, 6), ratio])
    return text_table(rows, ["Term", "Centred at", "Coefficient", ratio_name(analysis)])
