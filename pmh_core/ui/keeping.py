"""Keeping and sharing the analysis: as a file, in the browser's tab across a refresh, and in a link."""

import base64
import zlib
from contextlib import suppress

import streamlit as st

from pmh_core.analysis import Analysis
from pmh_core.errors import InputError
from pmh_core.limits import Limit
from pmh_core.report.repeat import ANALYSIS_FILE
from pmh_core.ui import show
from pmh_core.ui.hosting import Upload
from pmh_core.ui.session import workspace
from pmh_core.ui.uploads import uploader

_LINK_KEY = "analysis"
_LONGEST_LINK = 7000  # characters; proxies refuse much more
# sessionStorage belongs to one tab and ends with it, so nothing is left on a shared computer.
_STORAGE_SCRIPT = """
export default function ({ data, setTriggerValue }) {
  const key = "pmh.analysis";
  if (data.fetch) setTriggerValue("kept", sessionStorage.getItem(key) || "none");
  else if (data.text) sessionStorage.setItem(key, data.text);
}
"""


def keep_in_browser(place: str) -> None:
    """A new session first fetches what the tab has kept. From then on, the tab keeps every change."""
    work, key = workspace(), f"storage {place}"

    def restore() -> None:
        work.fetched = True
        with suppress(InputError):  # nothing was kept
            work.restore(Analysis.loads(str(st.session_state[key].kept)))

    data = {
        "text": work.analysis.dumps() if work.touched and work.fetched else "",
        "fetch": place == "page" and not work.fetched,
    }
    storage = st.components.v2.component("pmh_storage", js=_STORAGE_SCRIPT)
    storage(data=data, key=key, on_kept_change=restore, height=0)


def save_button(key: str) -> None:
    work = workspace()
    show.download("Save", lambda: work.analysis.dumps(), ANALYSIS_FILE, key=key)


def open_control(key: str) -> None:
    work = workspace()

    def take(file: Upload) -> None:
        work.open(Analysis.loads(file.raw))
        has_data = work.analysis.data.example or work.holdings.uploads
        next_step = "" if has_data else " Now choose its data file on the Data page."
        st.toast(show.plain(f"Opened {file.name}.{next_step}"))

    uploader("Open a saved analysis", key, ["toml"], Limit.ANALYSIS_KB.maximum / 1000, take)


def link_text(analysis: Analysis) -> str | None:
    """Only for a bundled example whose settings owe nothing to uploaded data."""
    if not analysis.data.example or analysis.data.private:
        return None
    packed = base64.urlsafe_b64encode(zlib.compress(analysis.dumps().encode(), 9)).decode().rstrip("=")
    return f"?{_LINK_KEY}={packed}" if len(packed) <= _LONGEST_LINK else None


def from_link(packed: str) -> Analysis:
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(packed + "=="), int(Limit.ANALYSIS_KB.maximum * 1000))
    except (ValueError, zlib.error):
        text = b""
    if not text or not unpacker.eof or not (analysis := Analysis.loads(text)).data.example:
        raise InputError("The link is damaged or cut short.", fix="Ask for it again, and copy all of it.")
    return analysis


def follow_link() -> None:
    """Once the tab keeps the analysis, the link is taken out of the address, so that a refresh keeps later edits."""
    if not (packed := st.query_params.get(_LINK_KEY)):
        return
    if st.session_state.get("followed") != packed:
        st.session_state["followed"] = packed
        try:
            workspace().replace(from_link(packed))
        except InputError as error:
            workspace().notices.append(str(error))
    if workspace().fetched:
        del st.query_params[_LINK_KEY], st.session_state["followed"]


def page_url(page: str) -> str:
    """The address of a page, as the visitor's browser reaches this server."""
    base = "/".join(
        (st.context.url or "").split("/")[:3]
        + [part for part in [st.get_option("server.baseUrlPath").strip("/")] if part]
    )
    return f"{base}/{page}"


def share_link(page: str = "simulate") -> None:
    if link := link_text(workspace().analysis):
        show.hint("This link opens the example with exactly these settings.")
        st.code(page_url(page) + link, None)
    else:
        show.hint(
            "There is a link only for a bundled example whose settings owe nothing to uploaded data. Share the "
            "analysis file instead."
        )
