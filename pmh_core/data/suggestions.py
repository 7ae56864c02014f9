"""First guesses at which column is which. They fill the form; they never decide which value is the event."""

import re
from collections.abc import Collection

import pandas as pd

from pmh_core.analysis import Analysis, Predictor
from pmh_core.data.dates import DATE
from pmh_core.data.numbers import as_text
from pmh_core.data.predictors import holds_words
from pmh_core.data.table import Table, normal

_STATUS = r"status|event|outcome|incident|fustat|dead|death|died|cens|^_d$|^y$"
_TIME = r"follow|time|duration|^(days|weeks|months|years|t|_t)$"
_FILLERS = {"current", "status", "blood", "pressure", "bp", "fasting", "serum", "plasma", "baseline"}
_SAME = [
    {"fpg", "fbg", "glucose"},
    {"tg", "triglycerides", "triglyceride"},
    {"sbp", "sysbp", "systolic"},
    {"egfr", "gfr", "epi"},
    {"male", "sex", "gender"},
    {"smoker", "smoking", "cursmoke"},
    {"diabetes", "dm"},
    {"treated", "bpmeds"},
    {"size", "tsize"},
    {"nodes", "pnodes"},
    {"grade", "tgrade", "grade3"},
]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", normal(text)))


def _date_share(table: Table, column: str) -> float:
    cells = table.cells[column].head(200)
    return 0 if pd.api.types.is_numeric_dtype(cells) else as_text(cells.dropna()).str.fullmatch(DATE).sum() / len(cells)


def suggest_outcome(table: Table) -> dict[str, object]:
    """Keys of [outcome]."""
    head, found = table.cells.head(2000), dict[str, object]()
    statuses = [c for c in table.columns if re.search(_STATUS, normal(c)) and 2 <= head[c].nunique() <= 6]
    if statuses:
        found["event"] = min(statuses, key=lambda column: len(_words(column)))
    times = [c for c in table.columns if re.search(_TIME, normal(c)) and c not in statuses]
    times = [c for c in times if not _date_share(table, c) and not holds_words(table, c)]
    if times:
        found["time"] = column = min(times, key=lambda column: not re.search("follow|fu", normal(column)))
        found["time_unit"] = next((u for u in ("days", "weeks", "months", "years") if u[:-1] in normal(column)), None)
    return found


def suggest_column(table: Table, name: str, predictor: Predictor, taken: Collection[str | None] = ()) -> str | None:
    """The one column that clearly goes by the predictor's name, in its unit if there are several."""
    if exact := table.find(name) or table.find(predictor.label or None):
        return exact
    essential = _words(name) - _FILLERS or _words(name)
    spellings = [_words(name), *({word} for group in _SAME if essential <= group for word in group)]
    matches = [c for c in table.columns if c not in taken and any(words <= _words(c) for words in spellings)]
    if len(matches) > 1 and predictor.unit:
        matches = [column for column in matches if _words(predictor.unit) <= _words(column)] or matches
    if len(matches) > 1:  # "BMI" rather than "BMI over 25"
        matches = [column for column in matches if table.cells[column].head(2000).nunique() > 2]
    return matches[0] if len(matches) == 1 else None


def labelled_yes(table: Table, column: str | None) -> str | None:
    """The label that says yes, in a column whose codes, often 1 and 2, are labelled yes and no."""
    labels = {normal(label): label for label in table.labels.get(column or "", {}).values()}
    return labels.get("yes") if "no" in labels else None


def suggest_dates(table: Table) -> list[str]:
    """Columns of dates, the fullest first: an end date is the one that may be missing."""
    return sorted((c for c in table.columns if _date_share(table, c) > 0.25), key=lambda c: -_date_share(table, c))


def mapped_to(analysis: Analysis, table: Table) -> Analysis:
    """The analysis with a suggestion, or nothing, wherever it names a column that this table lacks."""
    outcome, changes = analysis.outcome, dict[str, object]()
    suggested = suggest_outcome(table)
    for key in ("event", "time", "start_date", "end_date"):
        changes[f"outcome.{key}"] = table.find(getattr(outcome, key))
    if not changes["outcome.start_date"]:
        changes["outcome.study_end"] = None
        if not changes["outcome.event"]:
            changes |= {
                "outcome.event": suggested.get("event"),
                "outcome.event_value": None,
                "outcome.competing_values": None,
            }
        if not changes["outcome.time"]:
            changes |= {"outcome.time": suggested.get("time"), "outcome.time_unit": suggested.get("time_unit")}
            changes["outcome.horizon_unit"] = outcome.horizon_unit or outcome.time_unit
    for name, predictor in analysis.predictors.items():
        if not (column := table.find(predictor.column)):
            column = suggest_column(table, name, predictor, [str(value) for value in changes.values()])
            changes |= {f"predictors.{name}.yes": None, f"predictors.{name}.factor": None}
        changes[f"predictors.{name}.column"] = column
    changes["validation.subgroups"] = [found for c in analysis.validation.subgroups if (found := table.find(c))]
    changes["data.first_row_per"] = table.find(analysis.data.first_row_per)
    return analysis.edit(changes)
