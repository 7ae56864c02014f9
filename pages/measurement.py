import streamlit as st

from pmh_core.figures.measurement import w_against_x
from pmh_core.report.reading import equation
from pmh_core.ui import frame, session, show
from pmh_core.ui.forms import differences

with frame.page("measurement", "Relate the measurement in practice (W) to the one in these data (X).") as work:
    study, analysis = session.result_with_scenarios().study, work.analysis
    left, right = st.columns(2, gap="large")
    with left:
        name = differences.which_predictor("measurement predictor")
        measured = not analysis.heterogeneity[name].misclassified
        show.text(equation(analysis, name), "equation" if measured else "lead")
        if measured:
            amount = "proportion (0.1 is about 10%)" if analysis.heterogeneity[name].scale == "log" else "amount"
            show.text(
                f"Shift ψ: every reading is too high or too low by the same {amount}.\n"
                "Scale θ: the gap grows with the value; 1 is no change.\n"
                "Random error ε: readings scatter, with standard deviation σε."
            )
            differences.scale_choice(study.cohort, name)
            with st.expander("Possible values and rounding"):
                differences.limits_and_rounding(name)
        with st.expander("Other kinds of difference"), frame.guard():
            differences.other_kinds(study.cohort, name)
            differences.between_predictors(float(study.resamples.cohort.observed[0]))
    with right:
        show.figure(w_against_x(analysis, study.cohort, name))
