"""Decisions, tolerance and remedies as tables of text."""

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis
from pmh_core.decisions.remedies import REMEDIES, Remedies
from pmh_core.decisions.tolerance import TippingPoints
from pmh_core.measurement.grid import WORDS
from pmh_core.measures.names import MEASURES
from pmh_core.measures.performance import DECISION_MEASURES
from pmh_core.report.advice import allowance, at_threshold, limits_words
from pmh_core.report.blocks import text_table
from pmh_core.report.reading import with_interval
from pmh_core.wording import fixed, number, sentence_case, span

_OUT_OF_REACH = "; beyond that, the formula cannot take the values (give a lowest or highest possible one)"


def decisions(table: pd.DataFrame, threshold: float, scenario: int) -> pd.DataFrame:
    """Per 1,000 patients."""

    def shown(row: pd.Series, columns: list[str], sign: bool = False) -> str:
        value, lower, upper = (fixed(1000 * row[column], 1, sign=sign) for column in columns)
        return value + (f" ({lower} to {upper})" if np.isfinite(row[columns[1]]) else "")

    rows = []
    for measure in DECISION_MEASURES:
        own = at_threshold(table, threshold, measure)
        row = own.iloc[scenario]
        rows.append(
            [
                MEASURES[measure].name,
                fixed(1000 * (row["estimate"] - row["change"]), 1),
                shown(row, ["estimate", "lower", "upper"]),
                shown(row, ["change", "change_lower", "change_upper"], True),
                span(fixed(1000 * own["estimate"].min(), 1), fixed(1000 * own["estimate"].max(), 1)),
            ]
        )
    return text_table(
        rows, ["Per 1,000", "Unchanged", "This scenario (95% interval)", "Change (95% interval)", "All scenarios"]
    )


def reclassification(shares: pd.DataFrame) -> pd.DataFrame:
    rows = [[str(name), *(fixed(1000 * share, 1) for share in row)] for name, row in shares.iterrows()]
    return text_table(
        rows, ["Per 1,000: risk at validation", *(f"In practice: {name.lower()}" for name in shares.columns)]
    )


def tipping_points(analysis: Analysis, found: TippingPoints) -> pd.DataFrame:
    rows, limits = [], limits_words(analysis)
    for _, row in found.table.iterrows():
        names = [
            sentence_case(analysis.label(row["predictor"])),
            f"{sentence_case(WORDS[row['parameter']])}, {row['direction']}",
        ]
        if np.isfinite(row["value"]):
            may = allowance(analysis, row["predictor"], row["parameter"], row["value"])
            rows.append([*names, number(row["value"]), f"May {may}; beyond that, {limits[row['limit']]}."])
        else:
            why = _OUT_OF_REACH if row["limit"] else ""
            rows.append([*names, "None", f"No tipping point as far as {number(row['searched_to'])}{why}."])
    return text_table(rows, ["Predictor", "Parameter", "Tipping point", "Meaning"])


def remedies(found: Remedies) -> pd.DataFrame:
    rows = [
        [REMEDIES[str(remedy)], *(with_interval(row["measure"], row) for _, row in own.iterrows())]
        for remedy, own in found.table.groupby("remedy", sort=False)
    ]
    return text_table(rows, ["Remedy", *(MEASURES[measure].name for measure in found.table["measure"].unique())])
