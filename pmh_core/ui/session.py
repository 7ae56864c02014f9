"""The visitor's workspace within Streamlit, and the watch on their long jobs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmh_core.api import Result
from pmh_core.errors import nothing_varies
from pmh_core.parallel import Progress
from pmh_core.ui.workspace import Workspace

_QUIET_SECONDS = 0.7
_UPDATE_SECONDS = 0.2
_jobs = count()


class CancelledError(Exception):
    """The visitor cancelled this very job, and has not asked for it again."""


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = Workspace()
    work: Workspace = st.session_state["workspace"]
    work.holdings.last_seen = time.monotonic()
    return work


def result() -> Result:
    found = workspace().result(watch)
    workspace().faulty -= {"data", "model"}
    return found


def points_to_check(found: Result) -> list[str]:
    """Without those on how the file was read, which the Data page has shown."""
    return [note for note in found.data_notes + found.overall.notes if note not in found.study.cohort.table.notes]


def result_with_scenarios() -> Result:
    found = result()
    if not found.analysis.heterogeneity:
        raise nothing_varies()
    return found


@contextmanager
def watch(key: object) -> Iterator[Progress]:
    """A job that takes a while shows a bar and a Cancel button. One that is superseded stops at its next step."""
    work = workspace()
    if work.cancelled == key:
        raise CancelledError
    due, shown = time.monotonic() + _QUIET_SECONDS, list[DeltaGenerator]()

    def cancel() -> None:
        work.cancelled = key

    def progress(share: float) -> None:
        nonlocal due
        workspace()  # touching its state lets Streamlit stop a run that has been superseded
        if time.monotonic() > due:
            if not shown:
                shown.extend([st.empty(), st.empty()])
                shown[1].button("Cancel", key=f"cancel {next(_jobs)}", on_click=cancel)
            shown[0].progress(min(share, 1.0), "Working…" if share else "Waiting for its turn…")
            due = time.monotonic() + _UPDATE_SECONDS

    try:
        yield progress
    finally:
        for slot in shown:
            slot.empty()
