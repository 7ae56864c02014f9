from typing import get_args

import numpy as np
import streamlit as st

from pmh_core.analysis.scenarios import Measure
from pmh_core.api import Result
from pmh_core.engine.simulation import measures_of, simulate_subgroups
from pmh_core.engine.uncertainty import USUAL_DRAWS
from pmh_core.errors import IncompleteError
from pmh_core.figures import impact, validation
from pmh_core.measurement.grid import Parameter, by_column
from pmh_core.measurement.starting_ranges import PLACEHOLDER
from pmh_core.measures.names import MEASURES
from pmh_core.report import impact_tables, reading
from pmh_core.ui import fields, frame, keeping, session, show
from pmh_core.ui.forms import sliders
from pmh_core.ui.forms.data_file import about_the_example
from pmh_core.ui.forms.ranges import distribution_inputs
from pmh_core.ui.forms.scenario import pick_scenario
from pmh_core.wording import sentence_case


def parameter_names(result: Result, *, varying: bool = False) -> dict[str, Parameter]:
    grid = result.simulation.grid
    return {sentence_case(p.words(result.analysis)): p for p, values in grid.items() if len(values) > 1 or not varying}


def bands(result: Result) -> None:
    figure, names = st.container(), parameter_names(result)
    with st.container(horizontal=True, vertical_alignment="center", gap="large", key="one_line"):
        usual = list(names.values()).index(impact.usual_x(result.simulation))
        x = st.radio(
            "On the x-axis",
            list(names),
            usual,
            show.plain,
            horizontal=True,
            key=f"x {list(names)}",
            persist_state="session",
        )
        inverse = st.toggle(
            "Show E/O",
            key="inverse",
            persist_state="session",
            help="Expected over observed: the ratio that the 2022 paper's diabetes example prints as O/E.",
        )
    with figure:
        show.figure(sliders.steady_bands(result, sliders.sliders_of(result), names[x], inverse=inverse))


def table(result: Result) -> None:
    show.table(impact_tables.impact(result.simulation))
    show.hint("Each scenario, with 95% intervals. The download has all of them, with the paired changes.")
    show.table(impact_tables.scenarios(result.simulation), "scenarios", result.scenarios)


def calibration_curve(result: Result) -> None:
    simulation = result.simulation
    farthest = int(np.argmin(simulation.estimates.get("ipa", -np.abs(simulation.estimates["oe"] - 1))))
    scenario = simulation.scenarios[pick_scenario(result.analysis, simulation.scenarios, farthest, "curve")]
    curves = result.scenario_calibration(by_column(scenario))
    caption = "Observed against predicted risk. Noise can flatten this curve while O/E, an average, stays near 1."
    if any(parameter.kind == "remaining_error" for parameter in scenario):
        caption += " The curve leaves out the extrapolation to a more precise measurement."
    show.figure(validation.scenario_overlay(curves, caption))


def heat_map(result: Result) -> None:
    if len(names := parameter_names(result, varying=True)) < 2:
        raise IncompleteError("A heat map needs two parameters that vary.", fix="Widen the range of a second one.")
    with st.container(horizontal=True):
        measure = st.selectbox("Measure", result.simulation.measures, format_func=lambda m: MEASURES[m].name)
        x = st.selectbox("Across", list(names))
        y = st.selectbox("Up", [name for name in names if name != x])
    show.figure(impact.heat_map(result.simulation, measure, names[x], names[y]))
    show.hint("More points in step 5 give a finer map; Settings has more measures.")


def by_subgroup(result: Result) -> None:
    if not (groups := result.compute(simulate_subgroups)):
        st.page_link(
            "pages/validation.py", label="No subgroup is chosen, or none is large enough. Go to Validation, Subgroups"
        )
        return
    name = st.selectbox("Group", list(groups), key="band group")
    show.text(reading.impact_reading(groups[name]))
    show.figure(impact.performance_bands(groups[name]), "group bands")


def one_interval(result: Result) -> None:
    show.text("Instead of a grid, draw the parameters at random, and try each draw on a resample of patients.")
    distribution_inputs()
    if fields.bound(
        st.toggle,
        "Work out one interval, and put it in the report",
        "draws on",
        bool(result.analysis.simulation.draws),
        lambda on: {"simulation.draws": USUAL_DRAWS if on else 0},
    ):
        show.lead(reading.uncertainty_reading(result.uncertainty))
        show.table(impact_tables.with_changes(result.uncertainty), "uncertainty", result.uncertainty)


def settings(result: Result) -> None:
    names = {measure: MEASURES[measure].name for measure in get_args(Measure)}
    fields.several("simulation.measures", names, measures_of(result.analysis), max_selections=4)
    with st.container(horizontal=True):
        fields.whole_number("simulation.resamples", step=100)
        fields.whole_number("simulation.draws", step=500)
        fields.whole_number("simulation.seed")
    keeping.share_link()


TABS = {
    "Bands": bands,
    "Table": table,
    "Calibration curve": calibration_curve,
    "Heat map": heat_map,
    "By subgroup": by_subgroup,
    "One interval": one_interval,
    "Settings": settings,
}


@frame.live
def simulation() -> None:
    result, notes = session.result_with_scenarios(), None
    with st.container(key="beside_title", horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        show.hint(f"The {result.model_in_use}, in {reading.patients_of(result.study.cohort)}")
        about_the_example()
    with st.container():
        sliders.draw(sliders.sliders_of(result))
    with st.container(), frame.guard():
        show.lead(reading.impact_reading(result.simulation))
        if any(heterogeneity.source == PLACEHOLDER for heterogeneity in result.analysis.heterogeneity.values()):
            show.notes(["These ranges are only starting values. Step 5 helps to find real ones."])
        notes = result.simulation.notes
        session.workspace().visited.add("simulate")
    opened, tab = show.tabs("simulate tabs", list(TABS))
    with tab:
        if notes is not None or opened == "Settings":  # a setting may be what stopped the simulation
            TABS[opened](result)
    show.notes(notes or ())


with frame.page("simulate"):
    simulation()
