from functools import partial

import streamlit as st

from pmh_core.figures import survival_lab as figures
from pmh_core.labs import survival_lab
from pmh_core.measurement.grid import WORDS
from pmh_core.report.lessons import study_table, survival_now_reading, survival_reading
from pmh_core.ui import frame, show
from pmh_core.ui.forms import lab
from pmh_core.wording import sentence_case


@frame.live
def by_hand() -> None:
    asking = lab.exercises("survival_lab")
    left, right = st.container(key="lab").columns([1, 3], gap="medium")
    with left, st.container(key="controls"):
        sliders = {
            kind: lab.slider(sentence_case(WORDS[kind]), kind, limits, survival_lab.UNCHANGED[kind])
            for kind, limits in survival_lab.SLIDER_RANGES.items()
        }
        model = st.selectbox(
            "Fitted model",
            survival_lab.MODELS,
            format_func=str.capitalize,
            key="lab model",
            persist_state="session",
        )
        censoring = st.selectbox(
            "Censoring",
            survival_lab.CENSORING,
            format_func=str.capitalize,
            key="lab censoring",
            persist_state="session",
        )
    now, unchanged = (
        lab.shared_answers.get(
            (model, censoring, *values.values()), partial(survival_lab.live, model, censoring, **values)
        )
        for values in (sliders, survival_lab.UNCHANGED)
    )
    with right:
        show.lead(survival_now_reading(now, unchanged))
        opened, tab = show.tabs("survival figures", ["At the sliders", "One parameter at a time"])
        with tab:
            if opened == "At the sliders":
                show.figure(figures.survival_now(now, unchanged))
            elif asking:
                show.hint("This figure would give the answer away. Answer the question first.")
            else:
                show.figure(figures.one_at_a_time(survival_lab.one_at_a_time(model, censoring), sliders))


with frame.page(
    "survival_lab",
    "A survival model is fitted on a predictor X, and then used with W = ψ + θX + ε. The patients are synthetic.",
):
    opened, tab = show.tabs("survival tabs", ["Try it", "The whole study"])
    with tab:
        if opened == "Try it":
            by_hand()
        else:
            show.text(
                "The 2022 paper's 27 settings, for two models and three kinds of censoring, each with 1,000,000 "
                "patients."
            )
            table = lab.whole_study(
                "Run all 162 scenarios", "survival study", lambda progress: survival_lab.full_study(progress=progress)
            )
            if table is not None:
                show.lead(survival_reading(table))
                left, right = st.columns([3, 1], vertical_alignment="center")
                with left:
                    show.figure(figures.survival_study(table))
                with right:
                    show.table(survival_lab.against_the_paper(table))
                show.table(study_table(table), "survival", table)
