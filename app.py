"""Home: the answer first, then the ways in."""

import streamlit as st

from pmh_core.analysis import Analysis
from pmh_core.data.examples import EXAMPLES, example
from pmh_core.measures.names import MEASURES
from pmh_core.report.reading import impact_reading
from pmh_core.ui import frame, keeping, show
from pmh_core.ui.forms import sliders
from pmh_core.ui.results import CachedResult
from pmh_core.ui.session import watch
from pmh_core.ui.workspace import FIRST_EXAMPLE


@frame.live
def live_example() -> None:
    """Its sliders leave the visitor's own analysis alone."""
    analysis, changes = example(FIRST_EXAMPLE), dict[str, object]()
    with st.spinner("Getting ready. The very first start takes half a minute, to compile the fast parts."):
        controls = sliders.sliders_of(CachedResult.of_example(analysis))
        for column, slider in zip(st.columns(3, gap="large"), controls, strict=True):
            key = f"home {slider.parameter.column}"
            changes |= slider.changes(
                column.slider(slider.label, value=slider.ends, key=key, persist_state="session", **slider.options)
            )
        result = CachedResult.of_example(analysis.edit(changes), watch)
        reading = impact_reading(result.simulation)
    show.lead(reading)
    show.figure(sliders.steady_bands(result, controls), "home")
    show.hint(" ".join(f"{MEASURES[m].name}: {MEASURES[m].meaning}" for m in result.simulation.measures))


with frame.page(
    "",
    heading="What will another measurement do to your model?",
) as work:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show.text(
            "A diabetes model was validated with BMI from a scale. In practice, patients will report their own. Move "
            "the sliders to say how far off they may be. The 15,464 patients here are synthetic."
        )
        if st.button("Start a new analysis", type="primary", help="With your own data file and a published model"):
            work.replace(Analysis())
            work.forget()
            st.switch_page("pages/data.py")
    with st.container():
        live_example()
    st.header("Start with an example", anchor=False)
    for column, (name, described) in zip(st.columns(len(EXAMPLES)), EXAMPLES.items(), strict=True):
        with column:
            if st.button(described.title, key=f"example {name}", width="stretch", wrap=True):
                work.replace(example(name))
                st.switch_page("pages/simulate.py")
            show.hint(described.summary)
    keeping.open_control("open at home")
