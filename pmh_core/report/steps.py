"""The report's sections on the seven steps."""

from collections.abc import Iterator

from pmh_core.api import Result
from pmh_core.report import (
    impact_tables,
    manuscript,
    reading,
    set_up_tables,
)
from pmh_core.report.blocks import Block, Heading, Paragraph, TextTable, not_filled_in
from pmh_core.wording import listing, sentence_case


def first_six_steps(result: Result) -> Iterator[Block]:
    analysis, cohort = result.analysis, result.study.cohort
    for title, table in (
        ("1 Target", set_up_tables.target(analysis)),
        ("2 Procedures", set_up_tables.procedures(analysis, list(cohort.values))),
    ):
        yield Heading(title, 2)
        if (table == set_up_tables.NOT_STATED).any(axis=None):
            yield not_filled_in(f"the parts marked {set_up_tables.NOT_STATED}.")
        yield TextTable(table)
    yield Heading("3 Predictor", 2)
    names = listing(map(analysis.label, analysis.heterogeneity))
    yield (
        Paragraph(f"Measured differently in practice: {names}.") if names else not_filled_in("no predictor was chosen.")
    )
    yield Heading("4 Measurement model", 2)
    for name, heterogeneity in analysis.heterogeneity.items():
        differential = " Patients with the outcome have parameters of their own." if heterogeneity.with_event else ""
        yield Paragraph(f"{sentence_case(analysis.label(name))}: {reading.equation(analysis, name)}.{differential}")
    yield from map(Paragraph, manuscript.correlations(analysis))
    if any(not heterogeneity.misclassified for heterogeneity in analysis.heterogeneity.values()):
        yield Paragraph(
            "X is the measurement at validation and W the one in practice; ψ is the shift, θ the scale, and ε normal "
            "random error with standard deviation σε."
        )
    if not names:
        yield not_filled_in("there is no measurement model.")
    yield Heading("5 Ranges", 2)
    yield (
        TextTable(set_up_tables.ranges(analysis))
        if result.simulation.scenarios
        else not_filled_in("there are no ranges.")
    )
    for name, heterogeneity in analysis.heterogeneity.items():
        yield Paragraph(reading.ranges_reading(analysis, cohort, name))
        source = heterogeneity.source.strip()
        yield (
            Paragraph(f"Source: {source}")
            if source
            else not_filled_in(f"the source of the ranges for {analysis.label(name)}.")
        )
    yield Heading("6 Simulate", 2)
    if result.simulation.scenarios:
        caption = (
            f"The {result.model_in_use} over {len(result.simulation.scenarios):,} scenarios. Changes are paired "
            "within resamples."
        )
        yield TextTable(impact_tables.impact(result.simulation), caption)
        yield from (Paragraph(note, "note") for note in result.simulation.notes)
    else:
        yield not_filled_in("nothing was simulated.")


def impact_in_full(result: Result) -> Iterator[Block]:
    if not result.simulation.scenarios:
        yield not_filled_in("there is no impact to report.")
        return
    yield Paragraph(f"{reading.impact_reading(result.simulation)} Figure 1 shows every scenario.")
    if result.analysis.simulation.draws:
        yield Paragraph(reading.uncertainty_reading(result.uncertainty))
        caption = (
            f"Probabilistic bias analysis with {result.analysis.simulation.draws:,} draws of the parameters, each on "
            "a resample of patients."
        )
        yield TextTable(impact_tables.with_changes(result.uncertainty), caption)
