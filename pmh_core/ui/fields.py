"""Widgets bound to a key of the analysis. Label, help and bounds come from the analysis's own models."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st
from pydantic import BaseModel

from pmh_core.analysis import Analysis
from pmh_core.analysis.messages import section_at
from pmh_core.errors import InputError
from pmh_core.ui.session import workspace
from pmh_core.ui.show import for_a_page, plain

Value = TypeVar("Value")
# A widget's new value -> changes to the analysis
Changes = Callable[..., Mapping[str, Any]]


def current(path: str) -> Any:
    value: Any = workspace().analysis
    for key in path.split("."):
        value = getattr(value, key) if isinstance(value, BaseModel) else (value or {}).get(key)
    return value


def attempt(key: str, action: Callable[[], object]) -> None:
    """Run a callback. If the input is refused, the reason is kept for `problem` to show."""
    problems = workspace().problems
    problems.pop(key, None)
    try:
        action()
    except InputError as error:
        problems[key] = str(error)


def problem(key: str) -> None:
    if message := workspace().problems.get(key):
        st.error(plain(for_a_page(message)))


def _widget_key(key: str) -> str:
    """Another analysis gets other widgets, so that what the browser still holds of the last one is ignored."""
    return f"{key} in {workspace().analyses}"


def entered(key: str) -> Any:
    """What a bound widget holds, even if that was refused."""
    return st.session_state.get(_widget_key(key))


def bound(widget: Callable[..., Value], label: str, key: str, value: Any, changes: Changes, **options: Any) -> Value:
    """Shows `value`, and edits the analysis on a change. A refused entry stays on screen, with the reason."""
    work = workspace()
    if "options" in options:  # the browser sends back an option's text, which under other options means something else
        key += f" {hash(tuple(map(options.get('format_func', str), options['options'])))}"
    own = _widget_key(key)
    if own not in st.session_state:
        work.problems.pop(key, None)
    # A browser that misses a value shows the widget's default, and sends that back as an edit. So every value is sent
    # again, except right after an edit, when the visitor may be typing in the next box.
    settled = work.editing and own in st.session_state and st.session_state[own] == value
    if key not in work.problems and not settled:
        st.session_state[own] = value

    def apply() -> None:
        work.editing = True
        if own == _widget_key(key):
            attempt(key, lambda: work.edit(changes(st.session_state[own])))

    shown = widget(plain(label), key=own, on_change=apply, **options)
    problem(key)
    return shown


def field(widget: Callable[..., Value], path: str, value: Any, changes: Changes | None = None, **options: Any) -> Value:
    *parents, name = path.split(".")
    described = section_at(Analysis, parents).model_fields[name]
    options.setdefault("help", described.description)
    label = options.pop("label", described.title or name)
    return bound(widget, label, path, value, changes or (lambda new: {path: new}), **options)


def text(path: str, *, lines: int = 1, changes: Changes | None = None, **options: Any) -> None:
    value, changes = current(path) or "", changes or (lambda new: {path: new or None})
    if lines == 1:
        field(st.text_input, path, value, changes, **options)
    else:
        field(st.text_area, path, value, changes, height=28 + 21 * lines + 22, **options)


def number_box(label: str, **options: Any) -> Any:
    """Can be left empty, and shows every digit that was typed."""
    options = {"format": "%g", "step": 1.0, **options}
    return st.number_input(label, value=None, **options)


def number(path: str, *, percent: bool = False, changes: Changes | None = None, **options: Any) -> None:
    value = current(path)
    if percent:
        value, changes = value and round(100 * value, 10), lambda new: {path: new and round(new / 100, 12)}
    field(number_box, path, None if value is None else float(value), changes, **options)


def whole_number(path: str, step: int = 1, **options: Any) -> None:
    field(number_box, path, current(path), format="%d", step=step, **options)


def _names(names: Mapping[Any, str]) -> Callable[[Any], str]:
    """Streamlit also formats the value from before the options changed."""
    return lambda value: names.get(value, str(value))


def choice(
    path: str, names: Mapping[Any, str] | Sequence[Any], *, changes: Changes | None = None, **options: Any
) -> None:
    """A list from which nothing need be chosen."""
    shown = dict(names) if isinstance(names, Mapping) else {name: str(name) for name in names}
    value = options.pop("value", current(path))
    options.setdefault("placeholder", "Choose")
    field(
        st.selectbox,
        path,
        value if value in shown else None,
        changes,
        options=list(shown),
        format_func=_names(shown),
        index=None,
        **options,
    )


def question(label: str, key: str, value: Any, names: Mapping[Any, str], changes: Changes, **options: Any) -> Any:
    """Radio buttons for something that no single key of the analysis holds."""
    return bound(
        st.radio, label, key, value, changes, options=list(names), format_func=names.get, horizontal=True, **options
    )


def radio(path: str, names: Mapping[Any, str], *, changes: Changes | None = None, **options: Any) -> None:
    field(
        st.radio,
        path,
        current(path),
        changes,
        options=list(names),
        format_func=_names(names),
        **{"horizontal": True} | options,
    )


def several(
    path: str, names: Mapping[Any, str], chosen: Sequence[Any], changes: Changes | None = None, **options: Any
) -> None:
    value = [name for name in chosen if name in names]
    field(
        st.multiselect,
        path,
        value,
        changes,
        options=list(names),
        format_func=_names(names),
        **{"placeholder": "Choose"} | options,
    )


def column(path: str, *, changes: Changes | None = None, **options: Any) -> None:
    table = workspace().table
    choice(path, table.columns, changes=changes, value=table.find(current(path)), **options)


def button(label: str, key: str, action: Callable[[], object], **options: Any) -> None:
    """An action that may be refused. The reason is shown once."""
    st.button(label, key=key, on_click=attempt, args=(key, action), **options)
    problem(key)
    workspace().problems.pop(key, None)
