"""The content of the report, once, for every renderer."""

from collections.abc import Iterator

from pmh_core.api import Result
from pmh_core.figures import impact, validation
from pmh_core.measurement.grid import describe
from pmh_core.model.export import model_text
from pmh_core.report import (
    advice,
    manuscript,
    reading,
    set_up_tables,
    validation_tables,
)
from pmh_core.report.blocks import Block, Heading, Paragraph, Report, TextTable, not_filled_in, text_table
from pmh_core.report.further import further
from pmh_core.report.repeat import ANALYSIS_FILE, python_code, software
from pmh_core.report.steps import first_six_steps, impact_in_full
from pmh_core.wording import listing


def build_report(result: Result) -> Report:
    blocks: list[Block] = [*summary(result), Heading("Patients and model", new_page=True), *_patients_and_model(result)]
    blocks += [Heading("Validation"), *_validation(result), Heading("The seven steps"), *first_six_steps(result)]
    blocks += [Heading("7 Report", 2), *impact_in_full(result), *further(result)]
    blocks += [
        Heading("Text for a manuscript"),
        *manuscript_text(result),
        Heading("To repeat this analysis"),
        *_repeat(result),
    ]
    return Report(result.analysis.title.strip() or "Quantitative prediction error analysis", blocks)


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
        yield not_filled_in("no difference in measurement was simulated, so this report is a validation only.")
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
    yield TextTable(set_up_tables.account(result.study.cohort), "Patients and events.")
    yield Paragraph(
        f"Model: {model.name or set_up_tables.NOT_STATED}. Source: "
        f"{manuscript.as_sentence(model.source or set_up_tables.NOT_STATED)}"
    )
    if text := model_text(model):
        yield Paragraph(text, "code")
        if len(terms := set_up_tables.coefficients(result.analysis)) > 1:
            yield TextTable(terms, "The terms of the linear predictor.")
    yield TextTable(
        set_up_tables.columns(result.analysis, list(result.study.cohort.values)),
        "How each predictor was taken from the data.",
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
    measures = validation_tables.all_measures(result)
    measures = measures[~measures["measure"].isin(["patients", "events"])]
    yield TextTable(
        validation_tables.by_model(result.analysis, measures),
        "Performance with the measurements as they were at validation.",
    )
    yield validation.calibration_plot(result.analysis, {model: result.calibration(model) for model in study.models})
    yield validation.discrimination_plot(found, study)
    for column in result.analysis.validation.subgroups:
        yield Heading(f"By {column}", 2)
        yield validation.forest_plot(result.analysis, result.validation, study.in_use, column)
        yield TextTable(
            validation_tables.subgroups(result.subgroups, study.in_use, column),
            f"The {result.model_in_use} by {column}.",
        )
        if len(spread := validation_tables.spread(result.spread_between_groups(), study.in_use, column)):
            yield TextTable(
                spread, "The spread between groups beyond sampling error, by a random-effects meta-analysis."
            )
    yield from (Paragraph(note, "note") for note in result.by_group.notes)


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
    yield TextTable(text_table(rows, ["Part", "Value"]))
    yield Paragraph(f"Save the following as {ANALYSIS_FILE}. It holds no patient rows.")
    yield Paragraph(analysis.dumps().strip(), "code")
    yield from (Paragraph("Then, in Python:"), Paragraph(python_code(analysis), "code"))
