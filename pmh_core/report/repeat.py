"""What it takes to get the same numbers again."""

import platform
from importlib.metadata import version

from pmh_core.analysis import Analysis

ANALYSIS_FILE = "analysis.toml"
_SOFTWARE = ("pmh", "numpy", "numba", "scipy", "pandas", "lifelines", "scikit-survival")


def software() -> str:
    return ", ".join([f"Python {platform.python_version()}", *(f"{name} {version(name)}" for name in _SOFTWARE)])


def python_code(analysis: Analysis) -> str:
    data = "" if analysis.data.example else f", {analysis.data.file or 'data.csv'!r}"
    asked = {"validation": True, "scenarios": analysis.heterogeneity, "decisions": analysis.decision.thresholds}
    lines = [
        "import pmh_core as pmh",
        "",
        f'analysis = pmh.Analysis.load("{ANALYSIS_FILE}")',
        f"result = pmh.run(analysis{data})",
    ]
    return "\n".join(lines + [f"print(result.{table})" for table in asked if asked[table]])
