import streamlit as st

from pmh_core.decisions.sensitivity import risk_ranges
from pmh_core.figures import cohort as cohort_figures
from pmh_core.figures import decisions
from pmh_core.ui import fields, frame, session, show
from pmh_core.ui.forms.differences import choose_predictors
from pmh_core.wording import percent, sentence_case

with frame.page(
    "predictor", "Pick the predictor that will be measured differently. It matters most if the model leans on it."
) as work:
    result, analysis = session.result(), work.analysis
    cohort, chosen = result.study.cohort, list(analysis.heterogeneity)
    names = [name for name in cohort.values if cohort.is_measured(name) or cohort.is_yes_no(name)]
    names += [name for name in chosen if name not in names]
    left, right = st.columns([1, 3], gap="large")
    with left:
        several = st.session_state.get("several predictors", False) or len(chosen) > 1
        if several:
            fields.bound(
                st.multiselect,
                "Measured differently",
                "predictors chosen",
                chosen,
                lambda new: choose_predictors(cohort, new),
                options=names,
                format_func=analysis.label,
                select_all=False,
            )
        else:
            fields.bound(
                st.radio,
                "Measured differently",
                "predictor chosen",
                next(iter(chosen), None),
                lambda new: choose_predictors(cohort, [new]),
                options=names,
                format_func=lambda name: show.plain(sentence_case(analysis.label(name))),
                index=None,
            )
        st.checkbox("Several at once", len(chosen) > 1, key="several predictors", disabled=len(chosen) > 1)
        show.hint(
            "If a predictor is worked out from others, such as BMI from height and weight, make it a named term of "
            "the model; its inputs then appear here."
        )
    with right:
        opened, tab = show.tabs("predictor tabs", ["How far it moves the risk", "Ranked by sensitivity to error"])
        with tab:
            if opened.startswith("Ranked"):
                show.figure(decisions.tornado(analysis, result.sensitivity()))
            elif len(ranges := result.compute(risk_ranges)):
                top = ranges.iloc[0]
                show.lead(
                    f"The model leans most on {analysis.label(top['predictor'])}, which moves the average risk from "
                    f"{percent(top['risk_low'])} to {percent(top['risk_high'])}."
                )
                show.figure(cohort_figures.risk_ranges(analysis, ranges))
