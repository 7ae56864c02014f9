from itertools import combinations

import streamlit as st

from pmh_core.analysis import Tolerance
from pmh_core.figures.decisions import region_map, tornado
from pmh_core.measurement.grid import WORDS, Parameter, kinds_of
from pmh_core.report import advice, decision_tables
from pmh_core.ui import fields, frame, session, show
from pmh_core.ui.forms.differences import which_predictor

with frame.page("tolerance") as work:
    lead, limits = st.container(), work.analysis.tolerance or Tolerance()
    for column, key in zip(st.columns(4), ("oe_min", "oe_max", "auc_loss", "reclassified"), strict=True):
        with column:
            if key == "reclassified":
                fields.number(f"tolerance.{key}", percent=True, label="Most reclassified (%)", placeholder="No limit")
            else:
                fields.field(fields.number_box, f"tolerance.{key}", getattr(limits, key), step=0.01)
    show.hint("These limits are conventions, not standards: set them to what matters in your clinic.")
    result = session.result_with_scenarios()
    found = result.tipping_points()
    work.include_once("tolerance")
    with lead:
        show.lead(advice.tolerance_reading(work.analysis, found))

    opened, tab = show.tabs("tolerance tabs", ["Tipping points", "Acceptable region", "All predictors"])
    with tab:
        if opened == "All predictors":
            show.figure(tornado(work.analysis, result.sensitivity()))
        elif found.already_fails:
            st.page_link(
                "pages/validation.py", label="Go to Validation to update the model", icon=":material/arrow_forward:"
            )
        elif opened == "Tipping points":
            show.table(decision_tables.tipping_points(work.analysis, found), "tolerance", found.table)
        else:
            with st.container(horizontal=True, gap="large"):
                name = which_predictor("region predictor")
                pairs = sorted(
                    combinations(kinds_of(work.analysis.heterogeneity[name]), 2), key=lambda pair: "theta" in pair
                )
                first, second = st.radio(
                    "Over", pairs, format_func=lambda pair: " and ".join(WORDS[kind] for kind in pair), horizontal=True
                )
            show.figure(
                region_map(
                    work.analysis,
                    result.acceptable_region(name, first, second),
                    Parameter(first, name),
                    Parameter(second, name),
                )
            )
