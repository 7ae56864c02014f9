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


def slider_seconds(visitor: Visitor, charts: int, key: str = "ArrowLeft", moves: int = 19) -> float:
    """Each move is to a new value, so nothing comes from a cache."""
    page, times = visitor.page, []
    page.locator(".js-plotly-plot .main-svg").first.wait_for()
    page.evaluate(f"window.moving = {charts}")
    for _ in range(moves):
        page.wait_for_timeout(400)
        page.evaluate(TIMER)
        visitor.main.get_by_role("slider").first.press(key)
        times.append(page.evaluate("window.redrawn") / 1000)
    visitor.context.close()
    return statistics.median(times)


def main() -> None:
    print(machine())
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        bare = [
            "{python}",
            "-m",
            "streamlit",
            "run",
            str(Path(__file__).with_name("bare_page.py")),
            "--server.port={port}",
        ]
        with serve(folder, [*bare, "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]) as (url, _):
            visitor = Visitor(browser, url)
            visitor.page.goto(url)
            baseline = slider_seconds(visitor, 3)
        print(f"bare page: {baseline:.2f} s")

        starts = []
        for _ in range(4):
            visitor, start = Visitor(browser, ""), time.perf_counter()
            with serve(folder, MPLCONFIGDIR=folder) as (url, _):
                visitor.page.goto(url)
                visitor.page.locator(".js-plotly-plot .main-svg").first.wait_for(timeout=120_000)
                starts.append(time.perf_counter() - start)
            visitor.context.close()
        print(f"pmh to first figure, after the first start: {statistics.median(starts[1:]):.1f} s")

        with serve(folder, PMH_HOSTED="1") as (url, _):
            for page, key in (("simulate", "ArrowLeft"), ("survival_lab", "ArrowLeft"), ("logistic_lab", "ArrowRight")):
                own = slider_seconds(Visitor(browser, url).open(page), 1, key)
                print(f"{page}: {own:.2f} s, {own / baseline:.2f} times the bare page")

        command = [sys.executable, "-m", "pmh_core", "run", ROOT / "sample_data" / "diabetes.toml", "--out", folder]
        print(f"pmh run: {median_seconds(lambda _: subprocess.run(command, check=True, capture_output=True), 5):.1f} s")


if __name__ == "__main__":
    main()
