"""Result tables as people read them: every cell is text."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis, Target
from pmh_core.api import Result
from pmh_core.data.cohort import Cohort
from pmh_core.decisions.remedies import REMEDIES, Remedies
from pmh_core.decisions.tolerance import TippingPoints
from pmh_core.engine.simulation import Simulation
from pmh_core.figures.axes import parameter_label
from pmh_core.measurement.grid import WORDS, parameters
from pmh_core.measures.names import MEASURES
from pmh_core.measures.performance import DECISION_MEASURES
from pmh_core.report.advice import allowance, at_threshold, limits_words
from pmh_core.report.reading import horizon_words, with_interval
from pmh_core.wording import fixed, number, percent, sentence_case, span

NOT_STATED = "[not stated]"


def text_table(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(columns), dtype=object)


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
            p.unit,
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
        steps = [f"multiplied by {predictor.factor:g}"] * (predictor.factor != 1) + [f"1 for {predictor.yes}"] * (
            predictor.yes is not None
        )
        steps += [
            f"simulated values {side} {bound:g}"
            for side, bound in (("from", predictor.min), ("up to", predictor.max))
            if bound is not None
        ]
        rows.append([name, predictor.column or "", sentence_case("; ".join(steps)) or "As it is"])
    return text_table(rows, ["In the formula", "Column", "Use"])


def account(cohort: Cohort) -> pd.DataFrame:
    outcomes = cohort.outcomes
    rows = [
        ("Rows in the data", len(cohort.table.cells)),
        *((f"Left out: {reason}", n) for reason, n in cohort.left_out),
    ]
    rows += [("Patients analysed", outcomes.patients), ("With the event", outcomes.cases)]
    rows += [("With a competing event", outcomes.events - outcomes.cases)] * (outcomes.kind == "competing")
    rows += [
        (
            "Without the event" if outcomes.kind == "binary" else "Event-free at the horizon",
            outcomes.known - outcomes.events,
        )
    ]
    rows += [("Censored before the horizon", outcomes.censored)] * (outcomes.kind != "binary")
    return text_table([[name, f"{amount:,}"] for name, amount in rows], ["Account of patients", "Number"])


def by_model(analysis: Analysis, table: pd.DataFrame, *, meaning: bool = False) -> pd.DataFrame:
    """From rows of model, measure, estimate, lower and upper: the models side by side."""
    rows = [
        [MEASURES[str(measure)].name, *(with_interval(str(measure), row) for _, row in own.iterrows())]
        + [MEASURES[str(measure)].meaning] * meaning
        for measure, own in table.groupby("measure", sort=False)
    ]
    interval = " (95% interval)" * bool(table["lower"].notna().any())
    return text_table(
        rows,
        [
            "Measure",
            *(f"{analysis.called(model).capitalize()}{interval}" for model in table["model"].unique()),
            *["Meaning"] * meaning,
        ],
    )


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
    indices = [result.discrimination().concordance.assign(model=model, group="all") for model in result.study.models]
    return pd.concat([auc, *indices * (result.study.cohort.outcomes.kind != "binary")])


def terms(table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        ["intercept" if term == "1" else term, *("" if np.isnan(v) else number(v, 5) for v in values)]
        for term, *values in table.to_numpy()
    ]
    return text_table(rows, ["Term", "Value", "Centred at", "Coefficient", "Contribution"])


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
    return text_table(
        rows, ["Group", "Patients", "Events", *names, *["Bootstrap mean", "Bootstrap SD"] * bool(moments_of)]
    )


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
            row["verdict"],
        ]
        for _, row in table.iterrows()
    ]
    return text_table(rows, ["Measure", "PMH", "Independent", "Ties broken", "Library", "Verdict"])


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


def impact(simulation: Simulation) -> pd.DataFrame:
    rows = []
    for measure in simulation.measures:
        own = simulation.table[simulation.table["measure"] == measure].dropna(subset="estimate").sort_values("estimate")
        ends = [with_interval(measure, own.iloc[k]) for k in (0, -1)] if len(own) else [fixed(np.nan)] * 2
        largest = (
            with_interval(measure, own.iloc[int(own["change"].abs().fillna(0).argmax())], "change")
            if len(own)
            else ends[0]
        )
        rows.append([MEASURES[measure].name, MEASURES[measure].show(simulation.unchanged[measure]), *ends, largest])
    return text_table(
        rows,
        ["Measure", "Unchanged", "Lowest (95% interval)", "Highest (95% interval)", "Largest change (95% interval)"],
    )


def scenarios(simulation: Simulation, most: int = 200) -> pd.DataFrame:
    each = len(simulation.measures)
    cells = [with_interval(row["measure"], row) for _, row in simulation.table.head(most * each).iterrows()]
    rows = [
        [*(number(v, 4) for v in scenario.values()), *cells[k * each : (k + 1) * each]]
        for k, scenario in enumerate(simulation.scenarios[:most])
    ]
    names = [sentence_case(parameter.words(simulation.analysis)) for parameter in simulation.grid]
    return text_table(rows, names + [MEASURES[measure].name for measure in simulation.measures])


def with_changes(table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        [MEASURES[r["measure"]].name, *(with_interval(r["measure"], r, c) for c in ("estimate", "change"))]
        for _, r in table.iterrows()
    ]
    return text_table(rows, ["Measure", "Median (95% interval)", "Change (95% interval)"])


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
            why = "; beyond that, the formula cannot take the values (give a lowest or highest possible one)" * bool(
                row["limit"]
            )
            rows.append([*names, "None", f"No tipping point as far as {number(row['searched_to'])}{why}."])
    return text_table(rows, ["Predictor", "Parameter", "Tipping point", "Meaning"])


def remedies(found: Remedies) -> pd.DataFrame:
    rows = [
        [REMEDIES[str(remedy)], *(with_interval(row["measure"], row) for _, row in own.iterrows())]
        for remedy, own in found.table.groupby("remedy", sort=False)
    ]
    return text_table(rows, ["Remedy", *(MEASURES[measure].name for measure in found.table["measure"].unique())])
