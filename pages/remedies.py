import streamlit as st

from pmh_core.decisions.remedies import REMEDIES
from pmh_core.figures.axes import parameter_label
from pmh_core.figures.decisions import remedies_plot
from pmh_core.measurement.grid import by_column, pinned
from pmh_core.model.export import model_text
from pmh_core.report import advice, decision_tables
from pmh_core.ui import fields, frame, session, show


def scenario_changes(values: dict[str, float | None]) -> dict[str, object]:
    stated = {column: value for column, value in values.items() if value is not None}
    pinned(session.workspace().analysis, stated)  # refuses an impossible value
    return {"remedies.scenario": stated}


with frame.page("remedies") as work:
    lead, inputs = st.container(), st.container(horizontal=True)
    result = session.result_with_scenarios()
    with frame.guard():
        found = result.remedies()
        work.include_once("remedies")
        with lead:
            show.lead(advice.remedies_reading(found))
        with inputs:
            values = by_column(found.scenario)
            for parameter, value in found.scenario.items():
                fields.bound(
                    fields.number_box,
                    parameter_label(work.analysis, parameter),
                    f"remedy {parameter.column}",
                    value,
                    lambda new, column=parameter.column: scenario_changes(values | {column: new}),
                    step=0.1,
                )
        opened, tab = show.tabs("remedy tabs", ["Side by side", "Ready to use"])
        with tab:
            if opened == "Side by side":
                show.figure(remedies_plot(found))
                show.table(decision_tables.remedies(found), "remedies", found.table)
            else:
                show.hint(
                    "Fitted on all patients, for the measurement in this scenario only. Check it on real "
                    "measurements before use."
                )
                for remedy, analysis in found.models.items():
                    st.header(REMEDIES[remedy], anchor=False)
                    st.code(model_text(analysis.model), None, wrap_lines=True)
                    show.download("As an analysis file", analysis.dumps, f"recalibrated_{remedy}.toml")
                if found.conversions:
                    st.header(REMEDIES["correction"], anchor=False)
                    show.text(
                        "Work this out from the values as measured in practice, and put it into the "
                        f"{result.model_in_use}."
                    )
                    st.code(found.conversions_text, None, wrap_lines=True)
        show.notes(found.notes)
    if work.analysis.remedies and work.analysis.remedies.scenario:
        st.button(
            "Back to the scenario with the lowest accuracy", on_click=work.edit, args=({"remedies.scenario": None},)
        )
