"""Follows the tutorial in Chromium, and saves its pictures. The tests follow it too."""

import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

DOCS = Path(__file__).resolve().parent
sys.path.append(str(DOCS.parent / "tests"))

from browser import Visitor, chromium, serve  # noqa: E402


def follow_the_tutorial(visitor: Visitor, picture: Callable[[str], object]) -> None:
    table = re.findall(r"```text\n(.*?)```", (DOCS / "tutorial.md").read_text(encoding="utf-8"), re.DOTALL)[0]
    visitor.open().sees("underestimated")
    picture("home")
    visitor.click("Start a new analysis").upload(DOCS.parent / "sample_data" / "diabetes_synthetic.csv")
    visitor.type("Horizon", 6).choose("Unit of the horizon", "years").sees("Of 15,464 synthetic patients")
    picture("data")
    visitor.go("Model").type("Paste the paper's table: a name and a number on each line", table)
    visitor.tick("Coefficients").click("Use this table").type("Baseline at the horizon", 0.999998).sees(
        "underestimated"
    )
    picture("model")
    visitor.go("Validation").tick("Baseline").sees("With the updated model")
    picture("validation")
    visitor.go("2 Procedures").type("Name for bmi", "BMI").go("3 Predictor").tick("BMI").go("5 Ranges")
    for label, value in {
        "Shift ψ (kg/m2), from": -1,
        "Shift ψ (kg/m2), to": 0,
        "Scale θ, from": 0.9,
        "Random error σε (kg/m2), to": 1.5,
    }.items():
        visitor.type(label, value)
    visitor.go("6 Simulate").sees("underestimated by up to")
    picture("simulate")
    visitor.go("Decisions").type("Treatment thresholds (%)", 3).sees("lose treatment")
    picture("decisions")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, serve(folder) as (url, _), chromium() as browser:
        someone = Visitor(browser, url, 1280, 800)
        follow_the_tutorial(someone, lambda name: someone.page.screenshot(path=DOCS / "images" / f"{name}.png"))
