"""The content of the report, once, for every renderer."""

from collections.abc import Iterator

import pandas as pd

from pmh_core.api import Result
from pmh_core.decisions.remedies import REMEDIES
from pmh_core.decisions.thresholds import NO_MOVES
from pmh_core.figures import decisions as decision_figures
from pmh_core.figures import impact, validation
from pmh_core.measurement.extrapolation import is_extrapolated
from pmh_core.measurement.grid import by_column, describe
from pmh_core.model.export import model_text
from pmh_core.report import advice, manuscript, reading, tables
from pmh_core.report.blocks import Block, Heading, Paragraph, Report, TextTable
from pmh_core.report.repeat import ANALYSIS_FILE, python_code, software
from pmh_core.wording import listing, sentence_case


def build_report(result: Result) -> Report:
    blocks: list[Block] = [*summary(result), Heading("Patients and model", new_page=True), *_patients_and_model(result)]
    blocks += [Heading("Validation"), *_validation(result), Heading("The seven steps"), *first_six_steps(result)]
    blocks += [Heading("7 Report", 2), *impact_in_full(result), *_further(result)]
    blocks += [
        Heading("Text for a manuscript"),
        *manuscript_text(result),
        Heading("To repeat this analysis"),
        *_repeat(result),
    ]
    return Report(result.analysis.title.strip() or "Quantitative prediction error analysis", blocks)


def _flag(text: str) -> Paragraph:
    return Paragraph(f"Not filled in: {text}", "flag")


def summary(result: Result) -> Iterator[Block]:
    analysis, simulation = result.analysis, result.simulation
    yield Heading("Summary")
    if result.study.cohort.table.synthetic:
        yield Paragraph("The patients are synthetic. These results describe no real population.", "flag")
    yield Paragraph(
        f"{reading.account_reading(analysis, result.study.cohort)} {reading.validation_reading(result, 'published')}"
    )
    if "updated" in result.study.models:
        oe = reading.with_interval("oe", result.overall.row("oe", "updated"), prefix="95% interval ")
        yield Paragraph(
            f"After updating the model to these patients, observed over expected risk (O/E) is {oe}. What follows is "
            "for the updated model."
        )
    if not simulation.scenarios:
        yield _flag("no difference in measurement was simulated, so this report is a validation only.")
        return
    if analysis.heterogeneity:
        meanings = (reading.ranges_reading(analysis, result.study.cohort, name) for name in analysis.heterogeneity)
        yield Paragraph(
            f"In practice, {listing(map(analysis.label, analysis.heterogeneity))} will be measured differently. "
            f"{' '.join(meanings)}"
        )
    yield Paragraph(reading.impact_reading(simulation), "lead")
    yield impact.performance_bands(simulation)
    if analysis.decision.thresholds:
        yield Paragraph(advice.decisions_reading(result.decisions, analysis.decision.thresholds[0]))
    if analysis.tolerance:
        yield Paragraph(advice.tolerance_reading(analysis, result.tipping_points()))
    if analysis.remedies:
        yield Paragraph(
            f"Remedies were compared for {describe(analysis, result.remedies().scenario)}. "
            f"{advice.remedies_reading(result.remedies())}"
        )


def _patients_and_model(result: Result) -> Iterator[Block]:
    model = result.analysis.model
    yield TextTable(tables.account(result.study.cohort), "Patients and events.")
    yield Paragraph(
        f"Model: {model.name or tables.NOT_STATED}. Source: {manuscript.as_sentence(model.source or tables.NOT_STATED)}"
    )
    if text := model_text(model):
        yield Paragraph(text, "code")
    yield TextTable(
        tables.columns(result.analysis, list(result.study.cohort.values)), "How each predictor was taken from the data."
    )
    if updated := result.study.models.get("updated"):
        scale = "log odds" if updated.binary else "complementary log-log of risk"
        yield Paragraph(
            f"The updated model's {scale} is {updated.intercept:.5g} + {updated.slope:.5g} × that of the "
            f"{result.analysis.called('published')} model."
        )
    yield from (Paragraph(note, "note") for note in result.data_notes + result.overall.notes)


def _validation(result: Result) -> Iterator[Block]:
    study, found = result.study, result.discrimination()
    overall = result.overall.table
    rows = [overall[~overall["measure"].isin(["patients", "events"])], tables.calibration_measures(result)]
    measures = pd.concat([*rows, tables.discrimination_measures(result)]).drop_duplicates(["model", "measure"])
    yield TextTable(
        tables.by_model(result.analysis, measures, meaning=True),
        "Performance with the measurements as they were at validation.",
    )
    yield validation.calibration_plot(result.analysis, {model: result.calibration(model) for model in study.models})
    yield validation.discrimination_plot(found, study)
    for column in result.analysis.validation.subgroups:
        yield Heading(f"By {column}", 2)
        yield validation.forest_plot(result.analysis, result.validation, study.in_use, column)
        yield TextTable(
            tables.subgroups(result.subgroups, study.in_use, column), f"The {result.model_in_use} by {column}."
        )
        if len(spread := tables.spread(result.spread_between_groups(), study.in_use, column)):
            yield TextTable(
                spread, "The spread between groups beyond sampling error, by a random-effects meta-analysis."
            )
    yield from (Paragraph(note, "note") for note in result.by_group.notes)


def first_six_steps(result: Result) -> Iterator[Block]:
    analysis, cohort = result.analysis, result.study.cohort
    for title, table in (
        ("1 Target", tables.target(analysis)),
        ("2 Procedures", tables.procedures(analysis, list(cohort.values))),
    ):
        yield Heading(title, 2)
        if (table == tables.NOT_STATED).any(axis=None):
            yield _flag(f"the parts marked {tables.NOT_STATED}.")
        yield TextTable(table)
    yield Heading("3 Predictor", 2)
    names = listing(map(analysis.label, analysis.heterogeneity))
    yield Paragraph(f"Measured differently in practice: {names}.") if names else _flag("no predictor was chosen.")
    yield Heading("4 Measurement model", 2)
    for name, heterogeneity in analysis.heterogeneity.items():
        differential = " Patients with the outcome have parameters of their own." * bool(heterogeneity.with_event)
        yield Paragraph(f"{sentence_case(analysis.label(name))}: {reading.equation(analysis, name)}.{differential}")
    yield from map(Paragraph, manuscript.correlations(analysis))
    if any(not heterogeneity.misclassified for heterogeneity in analysis.heterogeneity.values()):
        yield Paragraph(
            "X is the measurement at validation and W the one in practice; ψ is the shift, θ the scale, and ε normal "
            "random error with standard deviation σε."
        )
    if not names:
        yield _flag("there is no measurement model.")
    yield Heading("5 Ranges", 2)
    yield TextTable(tables.ranges(analysis)) if result.simulation.scenarios else _flag("there are no ranges.")
    for name, heterogeneity in analysis.heterogeneity.items():
        yield Paragraph(reading.ranges_reading(analysis, cohort, name))
        source = heterogeneity.source.strip()
        yield (
            Paragraph(f"Source: {source}") if source else _flag(f"the source of the ranges for {analysis.label(name)}.")
        )
    yield Heading("6 Simulate", 2)
    if result.simulation.scenarios:
        caption = (
            f"The {result.model_in_use} over {len(result.simulation.scenarios):,} scenarios. Changes are paired "
            "within resamples."
        )
        yield TextTable(tables.impact(result.simulation), caption)
        yield from (Paragraph(note, "note") for note in result.simulation.notes)
    else:
        yield _flag("nothing was simulated.")


def impact_in_full(result: Result) -> Iterator[Block]:
    if not result.simulation.scenarios:
        yield _flag("there is no impact to report.")
        return
    yield Paragraph(f"{reading.impact_reading(result.simulation)} Figure 1 shows every scenario.")
    if result.analysis.simulation.draws:
        yield Paragraph(reading.uncertainty_reading(result.uncertainty))
        caption = (
            f"Probabilistic bias analysis with {result.analysis.simulation.draws:,} draws of the parameters, each on "
            "a resample of patients."
        )
        yield TextTable(tables.with_changes(result.uncertainty), caption)


def _further(result: Result) -> Iterator[Block]:
    analysis, scenarios = result.analysis, result.simulation.scenarios
    if analysis.decision.thresholds:
        yield Heading("Decisions")
        for threshold in sorted(set(analysis.decision.thresholds)):
            worst = advice.most_reclassified(result.decisions, threshold)
            scenario = (
                f", in the scenario that changes most ({describe(analysis, scenarios[worst])})" if scenarios else ""
            )
            yield Paragraph(advice.decisions_reading(result.decisions, threshold))
            yield TextTable(
                tables.decisions(result.decisions, threshold, worst),
                f"Decisions at {advice.threshold_words(threshold)}{scenario}.",
            )
        if scenarios and is_extrapolated(analysis, scenarios[worst]):
            yield Paragraph(NO_MOVES, "note")
        elif scenarios:
            caption = f"Reclassification with {describe(analysis, scenarios[worst])}."
            yield TextTable(tables.reclassification(result.reclassification(by_column(scenarios[worst]))), caption)
        yield validation.decision_curve(analysis, result.decision_band() if scenarios else result.decision_curve())
    if analysis.tolerance:
        yield Heading("Tolerance")
        yield Paragraph(
            f"Performance was called unacceptable when {listing(advice.limits_words(analysis).values(), 'or')}. Such "
            "limits are conventions."
        )
        yield Paragraph(advice.tolerance_reading(analysis, result.tipping_points()))
        if len(result.tipping_points().table):
            yield TextTable(
                tables.tipping_points(analysis, result.tipping_points()), "Tipping points, one parameter at a time."
            )
        yield decision_figures.tornado(analysis, result.sensitivity())
    if analysis.remedies:
        found = result.remedies()
        yield Heading("Remedies")
        yield Paragraph(advice.remedies_reading(found))
        yield TextTable(
            tables.remedies(found),
            f"Remedies with {describe(analysis, found.scenario)}, cross-fitted in five folds, with 95% intervals.",
        )
        for remedy, model in found.models.items():
            yield from (Heading(REMEDIES[remedy], 2), Paragraph(model_text(model.model), "code"))
        if found.conversions:
            yield Heading(REMEDIES["correction"], 2)
            yield Paragraph(
                "\n".join(f"corrected {name} = {formula}" for name, formula in found.conversions.items()), "code"
            )
        yield from (Paragraph(note, "note") for note in found.notes)


def manuscript_text(result: Result) -> Iterator[Block]:
    yield Heading("Methods", 2)
    yield from map(Paragraph, manuscript.methods(result))
    yield Heading("Results", 2)
    yield from map(Paragraph, manuscript.results(result))
    yield Heading("Limitations", 2)
    yield Paragraph(manuscript.limitations(result))
    if result.simulation.scenarios:
        yield Paragraph(f"[1] {manuscript.METHOD_SOURCE}", "note")


def _repeat(result: Result) -> Iterator[Block]:
    analysis, table = result.analysis, result.study.cohort.table
    rows = [["Data", table.name or "A table in memory"], ["Fingerprint (SHA-256)", table.fingerprint]]
    rows += [["Seed", str(analysis.simulation.seed)], ["Software", software()]]
    yield TextTable(tables.text_table(rows, ["Part", "Value"]))
    yield Paragraph(f"Save the following as {ANALYSIS_FILE}. It holds no patient rows.")
    yield Paragraph(analysis.dumps().strip(), "code")
    yield from (Paragraph("Then, in Python:"), Paragraph(python_code(analysis), "code"))
