"""The report's sections on decisions, tolerance and remedies."""

from collections.abc import Iterator

from pmh_core.api import Result
from pmh_core.decisions.remedies import REMEDIES
from pmh_core.decisions.thresholds import NO_MOVES
from pmh_core.figures import decisions as decision_figures
from pmh_core.figures import validation
from pmh_core.measurement.extrapolation import is_extrapolated
from pmh_core.measurement.grid import by_column, describe
from pmh_core.model.export import model_text
from pmh_core.report import (
    advice,
    decision_tables,
)
from pmh_core.report.blocks import Block, Heading, Paragraph, TextTable
from pmh_core.wording import exact_percent, listing


def further(result: Result) -> Iterator[Block]:
    if result.analysis.decision.thresholds:
        yield from _decisions(result)
    if result.analysis.tolerance:
        yield from _tolerance(result)
    if result.analysis.remedies:
        yield from _remedies(result)


def _decisions(result: Result) -> Iterator[Block]:
    analysis, scenarios = result.analysis, result.simulation.scenarios
    yield Heading("Decisions")
    for threshold in sorted(set(analysis.decision.thresholds)):
        worst = advice.most_reclassified(result.decisions, threshold)
        scenario = f", in the scenario that changes most ({describe(analysis, scenarios[worst])})" if scenarios else ""
        yield Paragraph(advice.decisions_reading(result.decisions, threshold))
        yield TextTable(
            decision_tables.decisions(result.decisions, threshold, worst),
            f"Decisions at {exact_percent(threshold)}{scenario}.",
        )
    if scenarios and is_extrapolated(analysis, scenarios[worst]):
        yield Paragraph(NO_MOVES, "note")
    elif scenarios:
        caption = f"Reclassification with {describe(analysis, scenarios[worst])}."
        yield TextTable(decision_tables.reclassification(result.reclassification(by_column(scenarios[worst]))), caption)
    yield validation.decision_curve(analysis, result.decision_band() if scenarios else result.decision_curve())


def _tolerance(result: Result) -> Iterator[Block]:
    analysis = result.analysis
    yield Heading("Tolerance")
    yield Paragraph(
        f"Performance was called unacceptable when {listing(advice.limits_words(analysis).values(), 'or')}. Such "
        "limits are conventions."
    )
    yield Paragraph(advice.tolerance_reading(analysis, result.tipping_points()))
    if len(result.tipping_points().table):
        yield TextTable(
            decision_tables.tipping_points(analysis, result.tipping_points()),
            "Tipping points, one parameter at a time.",
        )
    yield decision_figures.tornado(analysis, result.sensitivity())


def _remedies(result: Result) -> Iterator[Block]:
    analysis = result.analysis
    found = result.remedies()
    yield Heading("Remedies")
    yield Paragraph(advice.remedies_reading(found))
    yield TextTable(
        decision_tables.remedies(found),
        f"Remedies with {describe(analysis, found.scenario)}, cross-fitted in five folds, with 95% intervals.",
    )
    for remedy, model in found.models.items():
        yield from (Heading(REMEDIES[remedy], 2), Paragraph(model_text(model.model), "code"))
    if found.conversions:
        yield Heading(REMEDIES["correction"], 2)
        yield Paragraph(found.conversions_text, "code")
    yield from (Paragraph(note, "note") for note in found.notes)
