import streamlit as st

from pmh_core.api import Result
from pmh_core.figures import validation as figures
from pmh_core.measures.names import MEASURES
from pmh_core.report import reading, validation_tables
from pmh_core.ui import fields, frame, session, show


def calibration(result: Result) -> None:
    found = {model: result.calibration(model) for model in result.study.models}
    figure = st.container()
    centre = st.radio(
        "Place each tenth at its", ["mean", "median"], format_func="{} risk".format, horizontal=True, key="tenths"
    )
    with figure:
        show.figure(figures.calibration_plot(result.analysis, found, centre))
    measures = validation_tables.calibration_measures(result)
    show.table(validation_tables.by_model(result.analysis, measures), "calibration", measures)
    with st.expander(f"The tenths of the {result.model_in_use}"):
        tenths = found[result.study.in_use].tenths
        show.table(validation_tables.tenths(tenths), "calibration_tenths", tenths)


def discrimination(result: Result) -> None:
    found = result.discrimination()
    show.figure(figures.discrimination_plot(found, result.study))
    measures = validation_tables.discrimination_measures(result)
    show.table(validation_tables.by_model(result.analysis, measures), "discrimination", measures)


def accuracy(result: Result) -> None:
    show.table(validation_tables.by_model(result.analysis, result.accuracy()), "accuracy", result.accuracy())


def decision_curve(result: Result) -> None:
    show.figure(figures.decision_curve(result.analysis, result.decision_curve()))
    show.hint(f"Net benefit: {MEASURES['net_benefit'].meaning}")


def subgroups(result: Result) -> None:
    table, chosen = result.study.cohort.table, result.analysis.validation.subgroups
    fields.several(
        "validation.subgroups", {c: c for c in table.columns}, [table.find(c) for c in chosen], select_all=False
    )
    if not chosen:
        return
    with st.container(horizontal=True):
        column = st.selectbox("Show", chosen, key="subgroup column")
        model = st.selectbox(
            "Model", list(result.study.models)[::-1], format_func=result.analysis.called, key="subgroup model"
        )
        measure = st.selectbox(
            "Table of", ["oe", "auc", "slope", "intercept", "brier", "ipa"], format_func=lambda m: MEASURES[m].name
        )
    show.notes(result.by_group.notes)
    show.figure(figures.forest_plot(result.analysis, result.validation, model, column))
    show.table(validation_tables.subgroups(result.subgroups, model, column, measure), "subgroups", result.subgroups)
    if len(spread := validation_tables.spread(result.spread_between_groups(), model, column)):
        show.hint(
            "The spread between groups beyond chance. A model with a random centre effect is entered by its fixed "
            "effects; the intercept's SD then estimates that effect."
        )
        show.table(spread, "spread", result.spread_between_groups())


def cross_check(result: Result) -> None:
    show.text(f"The {result.model_in_use} on your data again, by libraries that share no code with PMH.")
    found = result.cross_check()
    show.table(validation_tables.cross_check(found), "independent_check", found)
    for explanation in filter(None, found["verdict"].str.partition(". ")[2].unique()):
        show.hint(explanation)


def all_measures(result: Result) -> None:
    measures = validation_tables.all_measures(result)
    show.table(validation_tables.by_model(result.analysis, measures), "measures", measures)


TABS = {
    "Calibration": calibration,
    "Discrimination": discrimination,
    "Accuracy": accuracy,
    "Decision curve": decision_curve,
    "Subgroups": subgroups,
    "Independent check": cross_check,
    "All measures": all_measures,
}


def headline(result: Result, model: str) -> None:
    with st.container(border=True, key=f"headline_{model}"):
        show.text(figures.model_title(result.analysis, model), "heading")
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            for measure in ("oe", "auc", "ipa"):
                shown, _, interval = reading.with_interval(measure, result.overall.row(measure, model)).partition(" (")
                described = MEASURES[measure]
                st.metric(
                    described.name,
                    shown,
                    help=described.meaning,
                    delta_description=interval.rstrip(")"),
                    width="content",
                )
        show.text(reading.validation_reading(result, model))


with frame.page("validation") as work:
    left, right = st.container(key="stacks").columns([1, 2.15], gap="medium")
    with left:
        fields.radio("model.update", {"none": "No", "baseline": "Baseline", "slope": "Baseline and slope"})
    result = session.result()
    with left, st.container(key="headlines"):
        for model in result.study.models:
            headline(result, model)
    work.visited.add("validation")
    with right:
        with st.container():
            show.notes(session.points_to_check(result))
        opened, tab = show.tabs("validation tabs", list(TABS))
        with tab:
            TABS[opened](result)
