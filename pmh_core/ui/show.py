"""Text, tables and figures on a page. Whatever a user typed or uploaded is shown as it is, never as markup."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pmh_core.figures.description import Figure
from pmh_core.figures.files import WIDTH_MM, FileFormat, Width, to_file
from pmh_core.figures.screen import to_plotly
from pmh_core.report.blocks import Block, Heading, Paragraph, TextTable
from pmh_core.report.html import safe, table_html
from pmh_core.report.spreadsheets import to_csv, to_excel
from pmh_core.wording import printable

# No more is escaped than need be, because a screen reader gets a label with its backslashes.
_MARKUP = re.compile(r"[\\`*\[\]<>~|$&]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
# Streamlit makes links, icons and arrows out of these even when they are escaped; an invisible joiner stops it.
_STILL_MARKUP = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)


def plain(text: str) -> str:
    """For the places that read Markdown: labels, alerts and captions."""
    return _MARKUP.sub(r"\\\g<0>", _STILL_MARKUP.sub("\u2060", " ".join(printable(text).split())))


def for_a_page(message: str) -> str:
    """Messages name the key of the analysis file to set. On a page, that is a widget."""
    message = re.sub(r" \(data\.[^)]*\)", " (Data page, “How to read the file”)", message)
    return re.sub(r" \((outcome|predictors|simulation)\.[\w.]*\)", "", message)


def lead(text: str) -> None:
    st.html(f'<p class="pmh-lead">{safe(text)}</p>')


def text(words: str, style: str = "body") -> None:
    st.html(f'<p class="pmh-{style}">{safe(words)}</p>')


def hint(words: str) -> None:
    text(words, "hint")


def notes(found: Iterable[str]) -> None:
    if items := "".join(f"<li>{safe(for_a_page(note))}</li>" for note in dict.fromkeys(found)):
        st.html(f'<ul class="pmh-notes" aria-label="Points to check">{items}</ul>')


def table(cells: pd.DataFrame, name: str = "", values: pd.DataFrame | None = None) -> None:
    """With a name it can be downloaded, as the unrounded `values` if those are given."""
    st.html(f'<div class="pmh-table" tabindex="0">{table_html(cells)}</div>')
    if name and (menu := st.popover("Download table", type="tertiary", key=f"table {name}", on_change="rerun")).open:
        with menu:
            values = cells if values is None else values
            download("CSV", partial(to_csv, values), f"{name}.csv")
            download("Excel", partial(to_excel, {name: values}), f"{name}.xlsx")


def figure(described: Figure, key: str = "") -> None:
    key = key or described.name
    st.plotly_chart(
        to_plotly(described), key=f"figure {key}", config={"displayModeBar": False}, alt=printable(described.caption)
    )
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        hint(described.caption)
        menu = st.popover("Download figure", type="tertiary", key=f"files {key}", on_change="rerun")
    if menu.open:
        with menu:
            widths: tuple[Width, ...] = get_args(Width)
            width = st.radio(
                "Width", widths, 1, lambda w: f"{w.capitalize()} column, {WIDTH_MM[w]} mm", key=f"width {key}"
            )
            greyscale = st.checkbox("Greyscale", key=f"grey {key}")
            for kind in get_args(FileFormat):
                draw = partial(to_file, described, kind, width, greyscale=greyscale)
                download(
                    "PNG at 300 dpi" if kind == "png" else kind.upper(),
                    draw,
                    f"{described.name}.{kind}",
                    key=f"{kind} {key}",
                )


def download(
    label: str, make: Callable[[], bytes | str], file_name: str, *, key: str = "", primary: bool = False
) -> None:
    """`make` runs only on a click, on another thread, without the visitor's session."""
    st.download_button(
        label,
        make,
        file_name,
        key=key or f"download {file_name}",
        on_click="ignore",
        type="primary" if primary else "secondary",
    )


def tabs(key: str, names: Sequence[str]) -> tuple[str, DeltaGenerator]:
    """The open tab and its name. Only that one is to be filled, so the others cost nothing."""
    drawn = st.tabs(names, key=key, on_change="rerun")
    return next(((name, tab) for name, tab in zip(names, drawn, strict=True) if tab.open), (names[0], drawn[0]))


def blocks(content: Iterable[Block]) -> None:
    for block in content:
        match block:
            case Heading(words):
                st.header(plain(words), anchor=False)
            case Paragraph(words, "code"):
                st.code(words, None, wrap_lines=True)
            case Paragraph(words, style):
                text(words, style)
            case TextTable(cells, caption):
                if caption:
                    hint(caption)
                table(cells)
            case Figure():
                figure(block)
