import re
from typing import Any

import streamlit as st

from pmh_core.data.numbers import typed_number
from pmh_core.decisions.thresholds import NO_MOVES, thresholds_of
from pmh_core.errors import InputError
from pmh_core.figures.decisions import icon_array
from pmh_core.figures.validation import decision_curve
from pmh_core.measurement.extrapolation import is_extrapolated
from pmh_core.measurement.grid import by_column, parameters, scenarios_of
from pmh_core.report import advice, decision_tables
from pmh_core.ui import fields, frame, session, show
from pmh_core.ui.forms.patient import patient_form
from pmh_core.ui.forms.scenario import pick_scenario
from pmh_core.wording import exact_percent, quoted


def typed_thresholds(text: str) -> dict[str, Any]:
    try:
        percentages = [typed_number(part) for part in re.split(r"[;%\s]+|, ", text) if part.strip(",")]
    except ValueError:
        raise InputError(f"{quoted(text)} is not a list of percentages.", fix="Write, for example: 7.5; 20") from None
    return {"decision.thresholds": sorted({round(value / 100, 12) for value in percentages})}


with frame.page("decisions") as work:
    analysis = work.analysis
    lead = st.container()
    typed = "; ".join(f"{100 * threshold:.10g}" for threshold in analysis.decision.thresholds)
    left, right = st.columns([1, 2], gap="large")
    with left:
        fields.field(
            st.text_input,
            "decision.thresholds",
            typed,
            typed_thresholds,
            label="Treatment thresholds (%)",
            placeholder="7.5; 20",
        )
    result = session.result_with_scenarios()
    thresholds, scenarios, decisions = thresholds_of(result.study), scenarios_of(parameters(analysis)), result.decisions
    with left:
        threshold = thresholds[0]
        if len(thresholds) > 1:
            threshold = st.radio("Show", thresholds, format_func=exact_percent, horizontal=True)
    with lead:
        show.lead(advice.decisions_reading(decisions, threshold))
    with right:
        chosen = pick_scenario(analysis, scenarios, advice.most_reclassified(decisions, threshold), "decisions")

    opened, tab = show.tabs(
        "decision tabs", ["Per 1,000 patients", "Reclassification", "Decision curve", "One patient"]
    )
    with tab:
        if opened == "Per 1,000 patients":
            shares = (
                advice.at_threshold(decisions, threshold, m)["estimate"][chosen]
                for m in ("treated", "moved_up", "moved_down")
            )
            if is_extrapolated(analysis, scenarios[chosen]):
                show.notes([NO_MOVES])
            else:
                show.figure(icon_array(*shares))
            show.table(decision_tables.decisions(decisions, threshold, chosen), "decisions", decisions)
        elif opened == "Reclassification":
            show.table(
                decision_tables.reclassification(result.reclassification(by_column(scenarios[chosen]))),
                "reclassification",
            )
            show.hint("Patients on the diagonal stay in their category.")
        elif opened == "Decision curve":
            show.figure(decision_curve(analysis, result.decision_band()))
        else:
            patient = patient_form(analysis, result.study.model.source.uses, "patient", result.study.cohort)
            show.lead(advice.patient_reading(result.patient(patient)))
            show.hint(
                "Type the values as measured at validation. The range holds 95% of readings in each scenario; any "
                "extrapolation is left aside."
            )
