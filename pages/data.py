from itertools import cycle

import streamlit as st

from pmh_core.data.cohort import build_cohort
from pmh_core.data.inspection import repeated_patients_note
from pmh_core.errors import InputError
from pmh_core.figures.cohort import distribution, incidence
from pmh_core.model.risk import mapped_uses
from pmh_core.report import reading, set_up_tables
from pmh_core.ui import frame, show
from pmh_core.ui.forms import data_file
from pmh_core.ui.forms.outcome import outcome_form
from pmh_core.ui.forms.predictors import predictor_columns

with frame.page("data") as work:
    left, right = st.columns([3, 2], vertical_alignment="top")
    with left:
        data_file.choose_file()
    with right:
        show.hint("CSV, Excel, SPSS, Stata, SAS, R or Parquet, as you saved it. The template has three invented rows.")
        with st.container(horizontal=True, vertical_alignment="center"):
            show.download("Download a template", lambda: data_file.TEMPLATE, "template.csv")
            data_file.about_the_example()
    table, analysis = work.table, work.analysis
    data_file.preview(table)
    with st.container():
        outcome_form(table)

    cohort, problem = None, None
    try:
        cohort = build_cohort(analysis, table, mapped_uses(analysis))
    except InputError as error:
        problem = error
    notes = cohort.notes if cohort else (*table.notes, *repeated_patients_note(table, analysis.data))
    with st.container():
        if problem:
            frame.explain(problem)
        if cohort:
            show.lead(reading.account_reading(analysis, cohort))
        show.notes(notes)
    data_file.reading_options(table, data_file.raises_a_question(problem, notes))

    opened, tab = show.tabs("data tabs", ["Patients and events", "Predictors"])
    with tab:
        if opened == "Predictors":
            uses = mapped_uses(analysis, unmapped=True)
            predictor_columns(table, uses)
            if not uses:
                st.page_link("pages/model.py", label="The model says which predictors there are. Go to Model")
            if cohort:
                for name, column in zip(cohort.values, cycle(st.columns(3))):
                    with column:
                        show.figure(distribution(analysis, cohort, name), f"distribution {name}")
        elif cohort:
            left, right = st.columns(2)
            with left:
                show.table(set_up_tables.account(cohort))
            if cohort.outcomes.kind != "binary":
                with right:
                    show.figure(incidence(analysis, cohort))
