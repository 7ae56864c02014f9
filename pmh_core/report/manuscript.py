"""Methods, results and limitations for a manuscript, written from the settings and numbers of this analysis."""

from importlib.metadata import version

import numpy as np

from pmh_core.analysis import Analysis
from pmh_core.api import Result
from pmh_core.measurement.grid import EVENT_RATE
from pmh_core.measures.names import MEASURES
from pmh_core.report.reading import (
    account_reading,
    equation,
    horizon_words,
    impact_reading,
    level_of_risk,
    patients_of,
    with_interval,
)
from pmh_core.wording import count, listing, number, span

METHOD_SOURCE = (
    "Luijken K, Song J, Groenwold RHH. Diagnostic and Prognostic Research 2022;6:7. doi:10.1186/s41512-022-00121-1"
)
_OBSERVED = {
    "binary": "",
    "survival": " Observed risk was one minus the Kaplan–Meier estimate.",
    "competing": (
        " Observed risk was the Aalen–Johansen estimate, and patients with a competing event counted as controls."
    ),
}
_SLOPE = {
    "binary": "logistic regression on the log odds",
    "survival": "Cox regression on the complementary log-log",
    "competing": "regression of pseudo-values on the complementary log-log",
}
_UPDATE = {"baseline": "its baseline", "slope": "its baseline and calibration slope"}


def as_sentence(text: str) -> str:
    text = " ".join(text.split())
    return text if text.endswith((".", "!", "?")) else f"{text}."


def methods(result: Result) -> list[str]:
    analysis, cohort = result.analysis, result.study.cohort
    model, outcomes, horizon = analysis.model, cohort.outcomes, horizon_words(analysis)
    first = (
        f"We validated a prediction model{f' ({model.name})' if model.name else ''}"
        f"{f' at {horizon}' if horizon else ''} in {patients_of(cohort)} with complete "
        "data. Calibration was measured by the ratio of observed to expected risk (O/E) and by the calibration slope "
        f"({_SLOPE[outcomes.kind]} of predicted risk), discrimination by the area under the ROC curve (AUC), and "
        f"overall accuracy by the Brier score and the index of prediction accuracy (IPA).{_OBSERVED[outcomes.kind]}"
    )
    if outcomes.censored:
        first += " Censoring was handled by inverse probability weights from the reverse Kaplan–Meier estimate."
    if model.update != "none":
        first += f" We then updated the model by refitting {_UPDATE[model.update]} once, on the unchanged measurements."
    if analysis.validation.subgroups:
        first += f" Subgroups by {listing(analysis.validation.subgroups)} were resampled within each group."
    last = f"We used PMH {version('pmh')} with seed {analysis.simulation.seed}."
    if resamples := analysis.simulation.resamples:
        last = (
            f"Intervals are the 2.5th and 97.5th percentiles of {resamples:,} bootstrap resamples of patients. {last}"
        )
    return [first, *_simulation_methods(result), last]


def _simulation_methods(result: Result) -> list[str]:
    analysis, simulation = result.analysis, result.simulation
    if not simulation.scenarios:
        return []
    text = "In a quantitative prediction error analysis [1] we simulated the conditions expected at implementation."
    for name, heterogeneity in analysis.heterogeneity.items():
        values = [
            f"{p.words(analysis)} {span(number(v[0], 4), number(v[-1], 4))}"
            for p, v in simulation.grid.items()
            if p.predictor == name
        ]
        label = analysis.label(name)
        if heterogeneity.misclassified:
            text += f" We misclassified {label} at random, with {listing(values)}."
        else:
            text += (
                f" We replaced {label} (X) by W, where {equation(analysis, name)} and ε is normal with mean 0 and "
                f"standard deviation σε, with {listing(values)}."
            )
        if heterogeneity.validation_error:
            text += (
                " A more precise measurement was approached by quadratic simulation-extrapolation from a stated "
                f"error of {number(heterogeneity.validation_error)} in the validation measurement."
            )
        text += (
            " Source of these values: "
            f"{as_sentence(heterogeneity.source) if heterogeneity.source.strip() else '[not stated].'}"
        )
    text = " ".join([text, *correlations(analysis)])
    if rates := simulation.grid.get(EVENT_RATE):
        shown = span(*(MEASURES["observed"].show(rate) for rate in (rates[0], rates[-1])))
        text += f" Patients with and without the outcome were reweighted to an event rate of {shown}."
    return [
        f"{text} The model was held fixed. In each of {count(len(simulation.scenarios), 'scenario')}, performance was "
        "averaged over the random error, and the same resamples were used, so that changes are paired."
    ]


def correlations(analysis: Analysis) -> list[str]:
    return [
        f"The errors of {analysis.label(first)} and {analysis.label(second)} had a correlation of {number(value)}."
        for first, second, value in analysis.simulation.correlations
    ]


def results(result: Result) -> list[str]:
    first = account_reading(result.analysis, result.study.cohort)
    for model in result.study.models:
        shown = {
            m: with_interval(m, result.overall.row(m, model), prefix="95% CI " if m == "oe" else "")
            for m in ("oe", "slope", "auc", "ipa")
        }
        observed, expected, oe = (result.overall.row(m, model)["estimate"] for m in ("observed", "expected", "oe"))
        first += (
            f" The {result.analysis.called(model)} model predicted a mean risk of "
            f"{MEASURES['expected'].show(expected)} against an observed {MEASURES['observed'].show(observed)}, so "
            f"risk was {level_of_risk(oe)}: O/E was {shown['oe']}. Its calibration slope was {shown['slope']}, its AUC "
            f"{shown['auc']} and its IPA {shown['ipa']}."
        )
    simulation = result.simulation
    if not simulation.scenarios:
        return [first]
    ranges = [
        f"{MEASURES[m].in_sentence} "
        f"{span(*(MEASURES[m].show(float(end(simulation.estimates[m]))) for end in (np.min, np.max)))} (unchanged "
        f"{MEASURES[m].show(simulation.unchanged[m])})"
        for m in simulation.measures
    ]
    return [
        first,
        f"Over the scenarios, the {result.model_in_use} had {listing(ranges)}. {impact_reading(simulation)}",
    ]


def limitations(result: Result) -> str:
    analysis, cohort = result.analysis, result.study.cohort
    limits = []
    if cohort.table.synthetic:
        limits.append("The patients are synthetic, so these results describe no real population.")
    if analysis.heterogeneity:
        limits.append(
            "The scenarios are assumptions about future measurement, not observations of it, and patients at "
            "implementation are taken to be otherwise like these."
        )
        if not any(heterogeneity.with_event for heterogeneity in analysis.heterogeneity.values()):
            limits.append("The error was assumed not to depend on the outcome.")
    if cohort.outcomes.censored:
        limits.append("Censoring was assumed to be independent of the outcome and the predictors.")
    if incomplete := sum(rows for reason, rows in cohort.left_out if reason.startswith("without")):
        limits.append(f"Leaving out {count(incomplete, 'incomplete row')} may have introduced bias.")
    if analysis.model.update != "none":
        limits.append("The update was fitted and judged on the same patients, and the intervals treat it as fixed.")
    if analysis.data.development_share:
        limits.append("The model was fitted on another part of the same data, so this validation is internal.")
    return " ".join(limits) or "Performance in other patients or settings may differ."
