"""The validation as tables of text."""

import pandas as pd

from pmh_core.analysis import Analysis
from pmh_core.api import Result
from pmh_core.measures.names import MEASURES
from pmh_core.report.blocks import text_table
from pmh_core.report.reading import with_interval
from pmh_core.wording import fixed, number, percent


def by_model(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    """From rows of model, measure, estimate, lower and upper: the models side by side."""
    rows = []
    for measure, own in table.groupby("measure", sort=False):
        described = MEASURES[str(measure)]
        rows.append([described.name, *(with_interval(str(measure), r) for _, r in own.iterrows()), described.meaning])
    interval = " (95% interval)" if table["lower"].notna().any() else ""
    models = (f"{analysis.called(model).capitalize()}{interval}" for model in table["model"].unique())
    return text_table(rows, ["Measure", *models, "Meaning"])


def calibration_measures(result: Result) -> pd.DataFrame:
    """Rows for `by_model`."""
    fitted = result.overall.table[result.overall.table["measure"].isin(["oe", "slope", "intercept"])]
    gaps = [
        {"model": model, "measure": measure, "estimate": value}
        for model in result.study.models
        for measure, value in result.calibration(model).gaps.items()
    ]
    return pd.concat([fitted, pd.DataFrame(gaps)])


def discrimination_measures(result: Result) -> pd.DataFrame:
    """Rows for `by_model`. An update leaves the order of patients, and so all of these, as they were."""
    auc = result.overall.table[result.overall.table["measure"] == "auc"]
    if result.study.cohort.outcomes.kind == "binary":
        return auc
    indices = [result.discrimination().concordance.assign(model=model, group="all") for model in result.study.models]
    return pd.concat([auc, *indices])


def all_measures(result: Result) -> pd.DataFrame:
    """Rows for `by_model`."""
    tables = [result.overall.table, calibration_measures(result), discrimination_measures(result)]
    return pd.concat(tables).drop_duplicates(["model", "measure"]).assign(group="all")


def tenths(table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        [
            *(f"{row[c]:,.0f}" for c in ("tenth", "patients", "events")),
            percent(row["mean_risk"]),
            percent(row["median_risk"]),
            with_interval("observed", row, "observed"),
        ]
        for _, row in table.iterrows()
    ]
    return text_table(rows, ["Tenth", "Patients", "Events", "Mean risk", "Median risk", "Observed (95% interval)"])


def subgroups(table: pd.DataFrame, model: str, column: str, moments_of: str | None = None) -> pd.DataFrame:
    """Several measures, or one with the mean and SD of its resamples."""
    measures, rows = [moments_of] if moments_of else ["oe", "auc", "slope"], []
    own = table[(table["model"] == model) & table["group"].str.startswith(f"{column}=")]
    for group, found in own.set_index("measure").groupby("group", sort=False):
        row = [
            str(group).removeprefix(f"{column}="),
            *(f"{found['estimate'][m]:,.0f}" for m in ("patients", "events")),
        ]
        cells = [with_interval(m, found.loc[m]) for m in measures]  # type: ignore[arg-type]
        if moments_of:
            cells += [number(found[moment][moments_of]) for moment in ("bootstrap_mean", "bootstrap_sd")]
        rows.append(
            row + (["Too small to estimate"] + [""] * (len(cells) - 1) if found["estimate"].count() == 2 else cells)
        )
    names = [f"{MEASURES[measure].name} (95% interval)" for measure in measures]
    if moments_of:
        names += ["Bootstrap mean", "Bootstrap SD"]
    return text_table(rows, ["Group", "Patients", "Events", *names])


def spread(table: pd.DataFrame, model: str, column: str) -> pd.DataFrame:
    scales = {"oe": " (log scale)", "auc": " (logit scale)"}
    rows = [
        [
            MEASURES[row["measure"]].name,
            with_interval(row["measure"], row, "typical"),
            fixed(row["between_sd"]) + scales.get(row["measure"], ""),
        ]
        for _, row in table[(table["model"] == model) & (table["column"] == column)].iterrows()
    ]
    return text_table(rows, ["Measure", "Typical (95% range for a new group)", "SD between groups"])


def cross_check(table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        [
            MEASURES[row["measure"]].name,
            *(fixed(row[c], 6) for c in ("pmh", "independent", "ties_broken")),
            row["library"],
            row["verdict"].partition(". ")[0].rstrip("."),
        ]
        for _, row in table.iterrows()
    ]
    return text_table(rows, ["Measure", "PMH", "Independent", "Ties broken", "Library", "Verdict"])
