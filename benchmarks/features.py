"""Every feature through the API, the command line and the browser, at four sizes, on synthetic cohorts.

python benchmarks/features.py [--sizes 500 15000] [--interfaces api cli browser]

Each cell is the slowest of the cohorts, in seconds, with nothing cached but compiled code. The command line includes
starting Python and reading the file. The command line and the browser get the two hardest cohorts.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from common import machine, seconds

import pmh_core as pmh
from pmh_core.data.files import read_file
from pmh_core.report.export import report_bytes

# isort: split
import cohorts
from browser import Visitor, chromium, serve

SPLINES = "0.8*x + 0.1*rcs(x, 1, -1.6, -0.4, 0.4, 1.6) - 0.2*rcs(x, 2, -1.6, -0.4, 0.4, 1.6) + 0.4*z + 0.5*smoker"
# name: kind, whether times and predictors are coarse, changes to the analysis
COHORTS = {
    "rare": ("survival", False, {"outcome__horizon": 0.5}),
    "common, heavy ties": ("survival", True, {}),
    "competing": ("competing", False, {}),
    "splines": ("survival", False, {"model__linear_predictor": SPLINES}),
    "binary": ("binary", False, {}),
}
HARDEST = ["splines", "binary"]
GRID = {"x": {"psi": [-0.3, -0.15, 0], "theta": [0.9, 1], "sigma": [0, 0.3, 0.5]}}
Timings = Iterator[tuple[str, float]]


def case(name: str, patients: int) -> tuple[pmh.Analysis, pd.DataFrame]:
    kind, coarse, changes = COHORTS[name]
    frame = cohorts.cohort(kind, patients, seed=patients, ties=coarse).round(1 if coarse else 4)
    return cohorts.analysis(kind, heterogeneity=GRID, model__update="baseline", **changes), frame


def through_the_api(analysis: pmh.Analysis, frame: pd.DataFrame, file: Path) -> Timings:
    yield "Read the CSV", seconds(lambda: read_file(file))
    analysis = analysis.edit({"decision.thresholds": [0.2]})
    yield "Validation and 18 scenarios", seconds(lambda: pmh.run(analysis, frame))
    grouped = analysis.edit({"heterogeneity": None, "validation.subgroups": ["site"]})
    yield "Subgroups", seconds(lambda: pmh.run(grouped, frame))
    features: dict[str, Callable[[pmh.Result], object]] = {
        "Calibration": pmh.Result.calibration,
        "Discrimination": pmh.Result.discrimination,
        "Decision curve": pmh.Result.decision_curve,
        "Independent check": pmh.Result.cross_check,
        "2,000 parameter draws": lambda result: result.uncertainty,
        "Decisions": lambda result: result.decisions,
        "Tolerance": pmh.Result.tipping_points,
        "Remedies": pmh.Result.remedies,
        "Report": lambda result: report_bytes(result, "docx"),
    }
    study = pmh.run(analysis, frame).study
    for name, feature in features.items():
        yield name, seconds(lambda feature=feature: feature(pmh.Result(study)))
    yield "Paired estimate", seconds(lambda: pmh.estimate(frame, "x", "z"))


def through_the_command_line(analysis: pmh.Analysis, frame: pd.DataFrame, file: Path) -> Timings:
    def command(*arguments: object) -> float:
        return seconds(
            lambda: subprocess.run(
                [sys.executable, "-m", "pmh_core", *map(str, arguments)], check=True, capture_output=True
            )
        )

    def run(changes: dict, *more: str, verb: str = "run", out: str = "out") -> float:
        analysis.edit(changes).save(saved := file.with_name("a.toml"))
        return command(verb, saved, "--data", file, "--out", file.with_name(out), *more)

    yield "Validation and 18 scenarios", run({})
    yield "Subgroups", run({"validation.subgroups": ["site"]})
    yield from dict.fromkeys(["Calibration", "Discrimination", "Decision curve"], run({}, "--curves")).items()
    yield "2,000 parameter draws", run({"simulation.draws": 2000})
    yield "Decisions", run({"decision.thresholds": [0.2]})
    yield "Tolerance", run({"tolerance": {}})
    yield "Remedies", run({"remedies": {}})
    yield "Report", run({}, verb="report", out="report.docx")
    yield "Paired estimate", command("estimate", file, "--validation", "x", "--implementation", "z")


def in_the_browser(visitor: Visitor, analysis: pmh.Analysis, file: Path) -> Timings:
    def until_drawn(action: Callable[[], object]) -> float:
        """Without the moment for which the driver waits to see that the page is at rest."""
        return seconds(action) - Visitor.QUIET_SECONDS

    analysis.edit({"decision.thresholds": [0.2], "validation.subgroups": ["site"]}).save(
        saved := file.with_name("a.toml")
    )
    visitor.open().upload(saved).go("Data")
    visitor.page.get_by_test_id("stToast").wait_for(state="hidden")  # it would cover a tab
    yield "Read the CSV", until_drawn(lambda: visitor.upload(file))
    yield "Calibration", until_drawn(lambda: visitor.go("Validation"))
    for tab in ("Discrimination", "Decision curve", "Subgroups", "Independent check"):
        yield tab, until_drawn(lambda tab=tab: visitor.tab(tab))
    slider = visitor.go("6 Simulate").main.get_by_role("slider").first
    yield "Validation and 18 scenarios", until_drawn(lambda: (slider.press("ArrowLeft"), visitor.settle()))
    visitor.go("7 Report")
    yield "Report", seconds(lambda: visitor.download("Report in Word"))
    for page in ("Decisions", "Tolerance", "Remedies"):
        yield page, until_drawn(lambda page=page: visitor.go(page))
    visitor.go("6 Simulate").tab("One interval")
    yield "2,000 parameter draws", until_drawn(lambda: visitor.tick("Work out one interval, and put it in the report"))
    visitor.go("5 Ranges").tab("From paired").upload(file).choose("Measured as at validation", "x")
    yield "Paired estimate", until_drawn(lambda: visitor.choose("Measured as in practice", "z"))
    visitor.click("Forget my data").context.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 15_000, 150_000, 1_000_000])
    parser.add_argument("--interfaces", nargs="+", default=["api", "cli", "browser"])
    parser.add_argument("--cohorts", nargs="+", default=list(COHORTS), choices=list(COHORTS))
    parser.add_argument("--each", action="store_true", help="also print every cohort's times")
    options, slowest = parser.parse_args(), defaultdict(float)
    with tempfile.TemporaryDirectory() as folder, serve(folder) as (url, _), chromium() as browser:
        file = Path(folder) / "cohort.csv"
        Visitor(browser, url).open().context.close()
        time.sleep(10)  # the server warms up in the background
        for warming, patients in enumerate([500, *options.sizes], -1):
            for name in options.cohorts:
                analysis, frame = case(name, patients)
                frame.to_csv(file, index=False)
                for interface in [i for i in options.interfaces if i == "api" or (name in HARDEST and warming >= 0)]:
                    if interface == "browser":
                        visitor = Visitor(browser, url)
                        visitor.page.set_default_timeout(300_000)
                        timings = dict(in_the_browser(visitor, analysis, file))
                    else:
                        timings = dict(
                            (through_the_api if interface == "api" else through_the_command_line)(analysis, frame, file)
                        )
                    for feature, time_taken in timings.items() if warming >= 0 else ():
                        slowest[feature, patients, interface] = max(slowest[feature, patients, interface], time_taken)
                    if options.each and warming >= 0:
                        print(patients, name, interface, np.round(list(timings.values()), 2), flush=True)

    print(f"{machine()}; {' / '.join(options.interfaces)}\n")
    print("| Feature |", " | ".join(f"{size:,}" for size in options.sizes), "|\n|" + "---|" * (len(options.sizes) + 1))
    for feature in dict.fromkeys(key[0] for key in slowest):
        cells = ([slowest.get((feature, size, i)) for i in options.interfaces] for size in options.sizes)
        print(
            f"| {feature} |",
            " | ".join(" / ".join(f"{t:.{2 if t < 1 else 1}f}" if t else "–" for t in cell) for cell in cells),
            "|",
        )


if __name__ == "__main__":
    main()
