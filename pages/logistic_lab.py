import dataclasses
from functools import partial

import streamlit as st

from pmh_core.figures import logistic_lab as figures
from pmh_core.labs import logistic_lab, logistic_study
from pmh_core.labs.exercises import LOGISTIC_START, errors_from
from pmh_core.report.lessons import logistic_reading, logistic_table, study_table
from pmh_core.ui import frame, show
from pmh_core.ui.forms import lab

SYSTEMATIC = {
    "psi": ("Shift ψ", (-1.0, 1.0)),
    "theta": ("Scale θ", (0.25, 2.5)),
    "case_psi": ("Extra shift with the outcome", (-0.5, 0.5)),
    "case_sigma": ("Extra random error with the outcome", (0.0, 1.5)),
}
DESIGNS = {
    "single": "One predictor",
    "two_first": "Two predictors, the first with error",
    "two_both": "Two predictors, both with error",
    "differential": "Differential error",
}


def error_sliders(place: str) -> dict[str, float]:
    def slider(name: str, label: str, limits: tuple[float, float]) -> dict[str, float]:
        key = f"{place} {name}"
        return {key: lab.slider(f"{label} at {place}", key, limits, LOGISTIC_START[key])}

    sliders = slider("sigma", "Random error σε", (0.0, 2.0))
    with st.expander(f"Other errors at {place}"):
        for name, (label, limits) in SYSTEMATIC.items():
            sliders |= slider(name, label, limits)
    return sliders


@frame.live
def by_hand() -> None:
    asking = lab.exercises("logistic_lab")
    controls, result = st.container(key="lab").columns([1, 3.2], gap="medium")
    with controls, st.container(key="controls"):
        sliders = error_sliders("derivation") | error_sliders("validation")
        odds_ratio = st.radio(
            "True odds ratio",
            [8, 4],
            horizontal=True,
            key="lab odds",
            persist_state="session",
            help="The paper's Fig. 1 has 8, and its Fig. 2 has 4.",
        )
    derivation, validation = errors_from(sliders)
    now = lab.shared_answers.get(
        (odds_ratio, derivation, validation), partial(logistic_lab.live, odds_ratio, derivation, validation)
    )
    others = odds_ratio, derivation, dataclasses.replace(validation, sigma=0)
    brier = lab.shared_answers.get(("brier", *others), partial(logistic_lab.brier_by_error, *others))
    with result:
        if not asking:
            show.lead(logistic_reading(now, derivation, validation))
        show.figure(figures.logistic_now(now.curves, brier, validation.sigma))
    show.table(logistic_table(now))


with frame.page(
    "logistic_lab",
    "A logistic model is derived with one measurement error, and validated with another. The patients are synthetic.",
):
    opened, tab = show.tabs("logistic tabs", ["Try it", "The whole study"])
    with tab:
        if opened == "Try it":
            by_hand()
        else:
            show.text(
                "The 2019 paper's 432 scenarios in four designs, with 2,000 patients at derivation and at "
                "validation. The paper has 10,000 replicates."
            )
            replicates = st.number_input("Replicates", 2, None, 100, 100, width=200)
            table = lab.whole_study(
                "Run all 432 scenarios", "logistic study", partial(logistic_study.full_study, replicates, 1)
            )
            if table is not None:
                design = st.selectbox("Design", list(DESIGNS), format_func=DESIGNS.__getitem__)
                show.figure(figures.finite_samples(table, design))
                own = (
                    table[table["design"] == design].replace("", None).dropna(axis=1, how="all").drop(columns="design")
                )
                show.hint("Each mean, and the median slope, with its Monte Carlo standard error.")
                show.table(study_table(own), "logistic", table)
