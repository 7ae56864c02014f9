import streamlit as st

from pmh_core.model.patient import worked_example
from pmh_core.model.risk import formula_of
from pmh_core.report import reading, set_up_tables
from pmh_core.ui import frame, session, show
from pmh_core.ui.forms import coefficients, formula, model_sources
from pmh_core.ui.forms.patient import patient_form
from pmh_core.ui.forms.predictors import predictor_columns
from pmh_core.wording import number

SOURCES = {
    "From the library": model_sources.library,
    "A column of risks": model_sources.risk_column,
    "No model yet: fit one": model_sources.fit,
}

with frame.page("model") as work:
    opened, tab = show.tabs("model tabs", ["From a paper", *SOURCES])
    with tab, frame.guard():
        if opened in SOURCES:
            SOURCES[opened]()
        else:
            left, right = st.columns(2, gap="large")
            with (
                left,
                st.expander(
                    "Paste a table from the paper",
                    not work.analysis.model.linear_predictor and not work.analysis.model.risk,
                ),
            ):
                coefficients.paste_box()
            with right:
                formula.formula_box()
            with left:
                if not formula.gives_risk():
                    coefficients.coefficient_table()

    uses = formula_of(work.analysis).uses
    st.header("Did it go in right?", anchor=False)
    with st.container(), frame.guard():
        result = session.result()
        show.notes(session.points_to_check(result))
        show.lead(reading.validation_reading(result, "published"))
    with st.expander("Columns and units", expanded=True), frame.guard():
        predictor_columns(work.table, uses)
    with st.expander("Test patient: type the paper's worked example"), frame.guard():
        found = worked_example(work.analysis, patient_form(work.analysis, uses, "test patient"))
        total = (
            ""
            if found.linear_predictor is None
            else f", from a linear predictor of {number(found.linear_predictor, 5)}"
        )
        show.lead(f"The model gives a risk of {number(100 * found.risk, 4)}%{total}.")
        show.table(set_up_tables.terms(found.terms))
