"""What the two lab pages share: sliders, exercises, and running a whole study."""

import threading
from collections.abc import Callable

import pandas as pd
import streamlit as st

from pmh_core.labs.exercises import ANSWERS, EXERCISES
from pmh_core.measures.names import MEASURES
from pmh_core.parallel import Progress
from pmh_core.ui import keeping, show
from pmh_core.ui.cache import Cache
from pmh_core.ui.session import watch, workspace

shared_answers = Cache(200)  # the labs have no real patients
_one_study = threading.Lock()  # a whole study takes much memory, so visitors queue for it


def slider(label: str, key: str, limits: tuple[float, float], start: float) -> float:
    return st.slider(label, *limits, start, step=0.05, format="%g", key=f"lab {key}", persist_state="session")


def _set_sliders(values: dict[str, float]) -> None:
    st.session_state.update({f"lab {key}": value for key, value in values.items()})


def exercises(lab: str) -> bool:
    """Whether a question is open, which the page must not give away. It comes before the sliders, which it sets."""
    own = {number: exercise for number, exercise in EXERCISES.items() if exercise.lab == lab}
    if (linked := st.query_params.pop("exercise", "")) in list(map(str, own)):
        st.session_state[f"exercise {lab}"] = int(linked)
    # Set again on every run, because a browser that is still loading can miss it.
    chosen = st.session_state[f"exercise {lab}"] = st.session_state.get(f"exercise {lab}")
    with st.container(border=chosen is not None):
        number = st.pills(
            "Exercises",
            list(own),
            format_func=lambda n: f"Exercise {n}: {own[n].title}",
            key=f"exercise {lab}",
            label_visibility="collapsed",
        )
        shelf = workspace().shelf
        if shelf.get(("exercise", lab)) != number:
            shelf["exercise", lab], shelf["revealed"] = number, None
            _set_sliders(own[number].start if number else {})
        if number is None:
            return False
        exercise = own[number]

        def reveal() -> None:
            shelf["revealed"] = number
            _set_sliders(exercise.start | exercise.change)

        with st.container(horizontal=True, vertical_alignment="bottom"):
            guess = st.radio(exercise.question, ANSWERS, None, horizontal=True, key=f"guess {number}")
            st.button("Reveal", on_click=reveal, type="primary", disabled=guess is None)
            with st.popover("Link"):
                st.code(keeping.page_url(f"{lab}?exercise={number}"), None)
        if shelf["revealed"] == number:
            (before, after), answer = shared_answers.get(
                number, lambda: (exercise.before_and_after(), exercise.answer())
            )
            measure = MEASURES[exercise.measure]
            show.lead(
                f"{'Yes' if guess == answer else 'No'}. {answer}: from {measure.show(before)} to "
                f"{measure.show(after)}. {exercise.lesson}"
            )

    return bool(shelf["revealed"] != number)


def whole_study(label: str, key: str, run: Callable[[Progress], pd.DataFrame]) -> pd.DataFrame | None:
    """Runs only on a click. Cancel, or any other control, stops it."""
    shelf = workspace().shelf
    if st.button(label, "whole study", type="primary"):
        with watch(object()) as progress:
            while not _one_study.acquire(timeout=0.3):
                progress(0)
            try:
                shelf[key] = run(progress)
            finally:
                _one_study.release()
    table: pd.DataFrame | None = shelf.get(key)
    return table
