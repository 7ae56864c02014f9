import streamlit as st

from pmh_core.figures.measurement import meaning_of_ranges
from pmh_core.measurement.grid import parameters
from pmh_core.measurement.plausibility import measurement_notes
from pmh_core.report.reading import ranges_reading
from pmh_core.ui import fields, frame, session, show
from pmh_core.ui.forms import evidence
from pmh_core.ui.forms.differences import which_predictor
from pmh_core.ui.forms.ranges import range_inputs, source_input

with frame.page(
    "ranges", "Give a range for each parameter: from the literature, or from patients who were measured both ways."
) as work:
    cohort, analysis = session.result_with_scenarios().study.cohort, work.analysis
    name = which_predictor("ranges predictor")
    measured = not analysis.heterogeneity[name].misclassified
    sources = ["From a preset", "From a paper", "From paired measurements"] if measured else ["From a preset"]
    opened, tab = show.tabs("ranges tabs", ["Your ranges", *sources])
    with tab, frame.guard():
        if opened == "From a preset":
            evidence.presets(cohort, name)
        elif opened == "From a paper":
            evidence.from_a_paper(cohort, name)
        elif opened == "From paired measurements":
            evidence.from_pairs(name)
        else:
            left, right = st.columns([3, 2], gap="large")
            with left:
                range_inputs(name)
                if measured:
                    fields.number(
                        f"heterogeneity.{name}.at", placeholder="Zero; or a typical value, so that scale adds no shift"
                    )
            with right:
                show.figure(meaning_of_ranges(analysis, cohort, name))
    reading = ranges_reading(analysis, cohort, name)
    show.lead(reading if opened == "Your ranges" else f"Your ranges so far: {reading}")
    source_input(name)
    show.notes(measurement_notes(analysis, cohort, parameters(analysis)))
