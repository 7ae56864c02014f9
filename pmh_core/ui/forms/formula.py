"""The model as a formula, with its baseline."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, get_args

import streamlit as st

from pmh_core.analysis import Predictor
from pmh_core.data.suggestions import labelled_yes, suggest_column
from pmh_core.errors import InputError
from pmh_core.model.coefficients import BaselineKind, baseline_survival
from pmh_core.model.risk import formula_of
from pmh_core.model.syntax import mistake
from pmh_core.ui import fields
from pmh_core.ui.session import workspace
from pmh_core.wording import quoted

_ANY_HORIZON = {"model.horizon": None, "model.horizon_unit": None}  # a baseline that is typed is for the user's own


def with_predictors(changes: Mapping[str, Any]) -> dict[str, Any]:
    """The changes, and a predictor with a suggested column for each new name. A broken formula is kept as typed."""
    work, more = workspace(), dict[str, Any]()
    edited, table = work.analysis.edit(changes), None
    with suppress(InputError):
        table = work.table
    with suppress(InputError):
        uses = formula_of(edited).uses
        predictors = {name: p for name, p in edited.predictors.items() if name in uses or p != Predictor()}
        for name in uses:
            predictor = predictors.get(name, Predictor())
            if table and not predictor.column:
                taken = [
                    edited.outcome.time,
                    edited.outcome.event,
                    *(p.column for n, p in predictors.items() if n in uses),
                ]
                column = suggest_column(table, name, predictor, taken)
                yes = labelled_yes(table, column) if uses[name].as_number else None
                predictor = predictor.model_copy(update={"column": column, "yes": yes})
            predictors[name] = predictor
        more["predictors"] = predictors
    return {**changes, **more}


def gives_risk() -> bool:
    work = workspace()
    model = work.analysis.model
    return bool(model.risk or (not model.linear_predictor and work.shelf.get("gives risk")))


def formula_box() -> None:
    work = workspace()
    model, risk = work.analysis.model, gives_risk()

    def switch(to_risk: bool) -> dict[str, Any]:
        work.shelf["gives risk"] = to_risk
        baseline = None if to_risk else work.shelf.get("baseline")
        work.shelf["baseline"] = model.baseline_survival
        text = model.risk or model.linear_predictor
        return {
            "model.risk": text if to_risk else "",
            "model.linear_predictor": "" if to_risk else text,
            "model.baseline_survival": baseline,
        }

    names = {False: "A linear predictor", True: "The risk itself"}
    fields.question("The formula gives", "gives risk", risk, names, switch)
    path = "model.risk" if risk else "model.linear_predictor"
    fields.text(
        path,
        lines=4,
        label="Formula",
        changes=lambda new: with_predictors({path: new} | (_ANY_HORIZON if risk else {})),
        placeholder='0.03*(age - 60) + 0.5*log(creatinine) + 0.7*(grade == "III")',
        help="Use + - * / ^, comparisons, and, or, not, log, exp, sqrt, abs, min, max, where, logistic and rcs.",
    )
    if not risk and (work.analysis.outcome.type == "survival" or model.baseline_survival is not None):
        _baseline()
    with st.expander("Named terms, name and source", bool(model.terms)):
        terms = "\n".join(f"{name} = {' '.join(term.split())}" for name, term in model.terms.items())
        fields.bound(
            st.text_area,
            "Named terms, one a line",
            "terms",
            terms,
            lambda text: with_predictors({"model.terms": _terms(text)}),
            placeholder="bmi = weight / height^2",
        )
        fields.text("model.name")
        fields.text("model.source")


def _terms(text: str) -> dict[str, str]:
    terms = {}
    for line in filter(str.strip, text.splitlines()):
        name, equals, term = (part.strip() for part in line.partition("="))
        if not equals or name in terms:
            raise mistake(f"The line {quoted(line)} does not name a new term.", "Write it as: name = formula")
        terms[name] = term
    return terms


def _baseline() -> None:
    """The number stays as it was printed; the question beside it says what it is."""
    work = workspace()
    survival, kind = work.analysis.model.baseline_survival, work.shelf.get("baseline kind", "survival")
    printed = survival
    if survival and kind != "survival":
        printed = float(f"{1 - survival if kind == 'risk' else -math.log(survival):.9g}")

    def changes(value: float | None, kind: BaselineKind) -> dict[str, Any]:
        work.shelf["baseline kind"] = kind
        stored, rounding = (None, None) if value is None else baseline_survival(value, kind)
        work.problems.pop("baseline", None)
        rounding = None if kind == "survival" else rounding
        return {"model.baseline_survival": stored, "model.baseline_rounding": rounding} | _ANY_HORIZON

    first, second = st.columns([2, 3])
    with first:
        fields.bound(
            fields.number_box,
            "Baseline at the horizon",
            "baseline",
            printed,
            lambda value: changes(value, kind),
            help="For a patient whose linear predictor is 0.",
            step=0.001,
        )
    with second:
        fields.bound(
            st.selectbox,
            "The paper prints it as a",
            "baseline kind",
            kind,
            lambda new: changes(fields.entered("baseline"), new),
            options=get_args(BaselineKind),
        )
