"""The pages, in order, and the sidebar that maps them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st

from pmh_core.analysis import Analysis
from pmh_core.data.examples import EXAMPLES
from pmh_core.measurement.starting_ranges import PLACEHOLDER
from pmh_core.ui import keeping, show
from pmh_core.ui.session import workspace
from pmh_core.ui.workspace import COHORT, Workspace


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    section: str
    done: Callable[[Analysis], object] | None = None  # left out: once it has shown its result

    @property
    def file(self) -> str:
        return f"pages/{self.name}.py" if self.name else "app.py"


def _has_model(analysis: Analysis) -> bool:
    model = analysis.model
    return bool(
        model.risk or (model.linear_predictor and (model.baseline_survival or analysis.outcome.type == "binary"))
    )


def _has_outcome(analysis: Analysis) -> object:
    outcome = analysis.outcome
    return (
        outcome.event
        if outcome.type == "binary"
        else outcome.horizon and (outcome.end_date or (outcome.event and outcome.time))
    )


PAGES = {
    page.name: page
    for page in (
        Page("", "Home", "", lambda _: False),
        Page("data", "Data", "Set-up", _has_outcome),
        Page("model", "Model", "Set-up", _has_model),
        Page("validation", "Validation", "Set-up"),
        Page("target", "1 Target", "The seven steps", lambda a: a.target.outcome and a.target.population),
        Page(
            "procedures",
            "2 Procedures",
            "The seven steps",
            lambda a: any(p.at_validation and p.at_implementation for p in a.predictors.values()),
        ),
        Page("predictor", "3 Predictor", "The seven steps", lambda a: a.heterogeneity),
        Page("measurement", "4 Measurement model", "The seven steps", lambda a: a.heterogeneity),
        Page(
            "ranges",
            "5 Ranges",
            "The seven steps",
            lambda a: a.heterogeneity and all(h.source != PLACEHOLDER for h in a.heterogeneity.values()),
        ),
        Page("simulate", "6 Simulate", "The seven steps"),
        Page("report", "7 Report", "The seven steps"),
        Page("decisions", "Decisions", "Go further", lambda a: a.decision.thresholds),
        Page("tolerance", "Tolerance", "Go further", lambda a: a.tolerance),
        Page("remedies", "Remedies", "Go further", lambda a: a.remedies),
        Page("survival_lab", "Survival lab", "Learn", lambda _: False),
        Page("logistic_lab", "Logistic lab", "Learn", lambda _: False),
        Page("methods", "Methods", "Learn", lambda _: False),
    )
}


def data_name(work: Workspace) -> str:
    if name := work.analysis.data.example:
        return EXAMPLES[name].cohort
    upload = work.holdings.uploads.get(COHORT)
    return upload.name if upload else "No data"


def _labels(work: Workspace) -> dict[str, str]:
    """By page, with a tick on what is done."""
    done = {name: page.done(work.analysis) if page.done else name in work.visited for name, page in PAGES.items()}
    done["data"] = done["data"] and (work.analysis.data.example or COHORT in work.holdings.uploads)
    return {
        name: f"{page.title} ✓" if done[name] and name not in work.faulty else page.title
        for name, page in PAGES.items()
    }


@contextmanager
def sidebar() -> Iterator[None]:
    """Drawn before the page, which may take a while. What the page has done by then gets its tick afterwards."""
    work, section, slots = workspace(), "", {}
    before = _labels(work)
    with st.sidebar:
        st.html(f'<p class="pmh-data"><b>PMH</b> · {show.safe(data_name(work))}</p>')
        with st.container(key="work", horizontal=True):
            keeping.save_button("save")
            with st.popover("Open"):
                keeping.open_control("open")
        for name, page in PAGES.items():
            if page.section != section:
                show.text(section := page.section, "section")
            slots[name] = st.page_link(page.file, label=before[name])
        if work.holdings.uploads:
            st.button(
                "Forget my data", "forget", on_click=work.forget, help="Drops every uploaded file. The analysis stays."
            )
        if (previous := work.previous) is not None:
            st.button("Back to my earlier work", on_click=work.open, args=(previous,), type="tertiary")
    yield
    for name, label in _labels(work).items() - before.items():
        slots[name].page_link(PAGES[name].file, label=label)


def back_and_next(name: str) -> None:
    pages = list(PAGES.values())
    position = list(PAGES).index(name)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        if position:
            st.page_link(
                pages[position - 1].file, label=f"Back: {pages[position - 1].title}", icon=":material/arrow_back:"
            )
        if position + 1 < len(pages):
            following = pages[position + 1]
            st.page_link(
                following.file, label=f"Next: {following.title}", icon=":material/arrow_forward:", icon_position="right"
            )
