"""Starting the dashboard, and getting it warm."""

import gc
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from math import ceil

from pmh_core.data.examples import EXAMPLES, example
from pmh_core.limits import Limit, is_hosted
from pmh_core.locations import DASHBOARD
from pmh_core.report.content import build_report
from pmh_core.ui.hosting import keep_expiring
from pmh_core.ui.results import CachedResult
from pmh_core.ui.workspace import FIRST_EXAMPLE

_DRAWING_SECONDS = 1.5  # for which the browser needs the cores, to draw its first figure


def warm_up() -> None:
    """Compile or load every kernel, import the slow libraries, and work out the examples."""
    for name in EXAMPLES:
        result = CachedResult.of_example(example(name))
        build_report(result)
        result.cross_check()
    result.tipping_points()
    gc.freeze()  # what is loaded by now stays, so no collection need look at it again


@cache
def start_background_work() -> None:
    """Once a process, after the first page has been drawn."""
    threading.Thread(target=keep_expiring, daemon=True).start()
    warming = threading.Timer(_DRAWING_SECONDS, _until_exit, (warm_up,))
    warming.daemon = True
    warming.start()


def _until_exit(job: Callable[[], object]) -> None:
    with suppress(RuntimeError):  # the pool takes no more work once the process is ending
        job()


def serve(address: str | None, port: int | None, *, open_browser: bool) -> None:
    """A host's server is warm before it listens, so that a health check means ready."""
    if is_hosted():
        warm_up()
    else:
        first = threading.Thread(
            target=_until_exit, args=(lambda: CachedResult.of_example(example(FIRST_EXAMPLE)).simulation,), daemon=True
        )
        first.start()
    from streamlit.web import cli

    settings = {
        "address": address,
        "port": port or os.environ.get("PORT"),
        "maxUploadSize": ceil(Limit.FILE_MB.maximum),
    }
    settings |= {} if open_browser else {"headless": "true"}
    cli.main(
        ["run", str(DASHBOARD / "app.py"), *(f"--server.{key}={value}" for key, value in settings.items() if value)]
    )
