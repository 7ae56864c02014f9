"""What surrounds every page: it starts itself, shows what is wrong instead of a traceback, and leads on."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path

import streamlit as st

from pmh_core.errors import IncompleteError, InputError
from pmh_core.ui import keeping, navigation, show
from pmh_core.ui.server import start_background_work
from pmh_core.ui.session import CancelledError, workspace
from pmh_core.ui.workspace import Workspace

_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">'
    '<path d="M1 6 15 1v14L1 10z" fill="#9cc6e4"/><path d="M1 7l14-2v6L1 9z" fill="#0f68a6"/></svg>'
)


@contextmanager
def page(name: str, why: str = "", heading: str = "") -> Iterator[Workspace]:
    """A deep link runs a page without app.py, so each page draws the sidebar itself."""
    title = navigation.PAGES[name].title
    st.set_page_config(f"{title} · PMH" if name else "PMH", _ICON, "wide", 250)
    st.html(_STYLE)
    work = workspace()
    if st.session_state.get("page") != name:
        work.notices = []
    st.session_state.update(page=name, said=set())
    keeping.follow_link()
    with navigation.sidebar():
        work.faulty.discard(name)  # until the page finds the fault again
        st.title(heading or title, anchor=False)
        with st.container():
            if why:
                show.text(why)
            for notice in work.notices:
                st.warning(show.plain(notice))
        with st.container(), guard():
            yield work
    if name:
        navigation.back_and_next(name)
    with st.container(key="hidden"):
        keeping.keep_in_browser("page")
    work.editing = False
    start_background_work()


def explain(error: InputError) -> None:
    """Once a page, with a link to where it can be fixed."""
    if str(error) in (said := st.session_state.setdefault("said", set())):
        return
    said.add(str(error))
    if error.part:
        workspace().faulty.add(error.part)
    (st.info if isinstance(error, IncompleteError) else st.error)(show.plain(show.for_a_page(str(error))))
    if error.part and error.part != st.session_state.get("page"):
        target = navigation.PAGES[error.part]
        st.page_link(target.file, label=f"Go to {target.title}", icon=":material/arrow_forward:")


@contextmanager
def guard() -> Iterator[None]:
    """An error ends only what this surrounds."""
    try:
        yield
    except InputError as error:
        explain(error)
    except CancelledError:
        st.info("Cancelled.")
        st.button("Run it again", on_click=setattr, args=(workspace(), "cancelled", None))
    except Exception as error:
        # The message of an unforeseen error may quote patient data, so only its type and place are logged.
        logging.getLogger("pmh").error(
            "%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        )
        cause = (
            "The server ran out of memory." if isinstance(error, MemoryError) else "Something went wrong in PMH itself."
        )
        st.error(f"{cause} Your entries are kept: save the analysis, and try fewer scenarios or another setting.")


def live(part: Callable[[], None]) -> Callable[[], None]:
    """A part of a page that redraws by itself, without the sidebar and the rest."""

    @st.fragment
    @wraps(part)
    def fragment() -> None:
        st.session_state["said"] = set()
        with guard():
            part()
        keeping.keep_in_browser("part")
        workspace().editing = False

    return fragment
