"""What becomes of an analysis when it meets another data file than its own."""

from collections.abc import Mapping
from typing import Any

from pmh_core.analysis import Analysis
from pmh_core.api import OTHER_DATA
from pmh_core.data.examples import example
from pmh_core.data.suggestions import mapped_to
from pmh_core.data.table import Table
from pmh_core.ui.hosting import Upload
from pmh_core.wording import listing, quoted


def pointed_at(analysis: Analysis, upload: Upload, reading: Mapping[str, Any]) -> Analysis:
    """The analysis with this file as its data, and with only those ways of reading that can be meant for it."""
    if analysis.data.example:
        kept = {}
    elif analysis.data.fingerprint:  # a later export of the same data keeps its codes
        kept = analysis.data.model_dump(include={"missing", "detection_limits", "first_row_per"}, exclude_none=True)
    else:  # written by hand, for this file
        kept = analysis.data.model_dump(exclude_none=True)
    return analysis.edit({"data": kept | {"file": upload.name, "fingerprint": upload.digest, **reading}})


def matched(before: Analysis, pointed: Analysis, table: Table) -> tuple[Analysis, list[str]]:
    """The analysis in terms of the table's columns, and what the visitor should know about that."""
    absent = [column for column in _columns(before) if not table.find(column)]
    if before.data.example and absent:
        return mapped_to(_without_the_example(pointed, example(before.data.example)), table), []
    notices = [OTHER_DATA] if before.data.fingerprint else []
    if absent:
        notices.append(
            f"This file has no column {listing(map(quoted, absent), 'or')}. Check the columns suggested on the "
            "Data page."
        )
    return mapped_to(pointed, table), notices


def _columns(analysis: Analysis) -> list[str]:
    outcome = analysis.outcome
    named = [
        outcome.time,
        outcome.event,
        outcome.start_date,
        outcome.end_date,
        *(p.column for p in analysis.predictors.values()),
    ]
    return [column for column in named if column]


def _without_the_example(analysis: Analysis, original: Analysis) -> Analysis:
    """Only what the user changed goes on to their own data."""
    changes: dict[str, Any] = {
        f"target.{key}": None for key, text in analysis.target if text == getattr(original.target, key)
    }
    changes |= {
        key: None for key in ("title", "outcome", "decision") if getattr(analysis, key) == getattr(original, key)
    }
    if (analysis.model.linear_predictor, analysis.model.risk) == (original.model.linear_predictor, original.model.risk):
        changes |= dict.fromkeys(["model", "predictors", "heterogeneity", "simulation", "tolerance", "remedies"])
    else:
        changes |= {
            f"model.{key}": None
            for key in ("name", "source")
            if getattr(analysis.model, key) == getattr(original.model, key)
        }
    return analysis.edit(changes)
