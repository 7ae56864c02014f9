"""From a slider to the redrawn figure in Chromium, beside a bare Streamlit page; and the time to start.

python benchmarks/responsiveness.py
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import ROOT, machine, median_seconds

# isort: split
from browser import Visitor, chromium, serve

# Resolves with the milliseconds from the next key press until every chart has been plotted again.
TIMER = """() => {
    const charts = [...document.querySelectorAll('.js-plotly-plot')];
    const state = chart => JSON.stringify([chart.data, chart.layout.title]);
    const before = charts.map(state);
    window.redrawn = new Promise(resolve => addEventListener('keydown', event => {
        const look = () => [...document.querySelectorAll('.js-plotly-plot')].slice(0, window.moving)
            .every((chart, k) => chart.data && state(chart) !== before[k])
            ? requestAnimationFrame(() => resolve(performance.now() - event.timeStamp)) : setTimeout(look, 2);
        look();
    }, {once: true, capture: true}));
}"""
BARE_SERVER = [
    *("{python}", "-m", "streamlit", "run", str(Path(__file__).with_name("bare_page.py"))),
    *("--server.port={port}", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"),
]
MOVES = 19


def one_move(visitor: Visitor, charts: int, key: str) -> float:
    page = visitor.page
    page.wait_for_timeout(400)
    page.evaluate(f"window.moving = {charts}")
    page.evaluate(TIMER)
    visitor.main.get_by_role("slider").first.press(key)
    return page.evaluate("window.redrawn") / 1000


def side_by_side(bare: Visitor, own: Visitor, key: str) -> tuple[float, float]:
    """Medians. The two take turns, so that both meet the same load. Each move is to a value that no cache has."""
    for visitor in (bare, own):
        visitor.page.locator(".js-plotly-plot .main-svg").first.wait_for()
    times = [(one_move(bare, 3, "ArrowLeft"), one_move(own, 1, key)) for _ in range(MOVES)]
    for visitor in (bare, own):
        visitor.context.close()
    return statistics.median(t for t, _ in times), statistics.median(t for _, t in times)


def seconds_to_first_figure(visitor: Visitor, folder: str) -> float:
    start = time.perf_counter()
    with serve(folder, MPLCONFIGDIR=folder) as (url, _):
        visitor.page.goto(url)
        # Looked for on every frame; a locator would look only twice a second by then.
        visitor.page.wait_for_function("document.querySelector('.js-plotly-plot .main-svg')", timeout=120_000)
        taken = time.perf_counter() - start
    visitor.context.close()
    return taken


def main() -> None:
    print(machine())
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        starts = [seconds_to_first_figure(Visitor(browser, ""), folder) for _ in range(6)]
        print(f"pmh to first figure, after the first start: {statistics.median(starts[1:]):.1f} s")

        with serve(folder, BARE_SERVER) as (bare_url, _), serve(folder, PMH_HOSTED="1") as (url, _):
            for page, key in (("simulate", "ArrowLeft"), ("survival_lab", "ArrowLeft"), ("logistic_lab", "ArrowRight")):
                (bare := Visitor(browser, bare_url)).page.goto(bare_url)
                baseline, own = side_by_side(bare, Visitor(browser, url).open(page), key)
                print(f"{page}: {own:.2f} s, {own / baseline:.2f} times the bare page's {baseline:.2f} s")

        command = [sys.executable, "-m", "pmh_core", "run", ROOT / "sample_data" / "diabetes.toml", "--out", folder]
        print(f"pmh run: {median_seconds(lambda _: subprocess.run(command, check=True, capture_output=True), 5):.1f} s")


if __name__ == "__main__":
    main()
