"""Performance over the scenarios as tables of text."""

import numpy as np
import pandas as pd

from pmh_core.engine.simulation import Simulation
from pmh_core.measures.names import MEASURES
from pmh_core.report.blocks import text_table
from pmh_core.report.reading import with_interval
from pmh_core.wording import fixed, number, sentence_case


def impact(simulation: Simulation) -> pd.DataFrame:
    rows = []
    for measure in simulation.measures:
        own = simulation.table[simulation.table["measure"] == measure].dropna(subset="estimate").sort_values("estimate")
        ends = [with_interval(measure, own.iloc[k]) for k in (0, -1)] if len(own) else [fixed(np.nan)] * 2
        largest = (
            with_interval(measure, own.iloc[int(own["change"].abs().fillna(0).argmax())], "change")
            if len(own)
            else ends[0]
        )
        rows.append([MEASURES[measure].name, MEASURES[measure].show(simulation.unchanged[measure]), *ends, largest])
    return text_table(
        rows,
        ["Measure", "Unchanged", "Lowest (95% interval)", "Highest (95% interval)", "Largest change (95% interval)"],
    )


def scenarios(simulation: Simulation, most: int = 200) -> pd.DataFrame:
    each = len(simulation.measures)
    cells = [with_interval(row["measure"], row) for _, row in simulation.table.head(most * each).iterrows()]
    rows = [
        [*(number(v, 4) for v in scenario.values()), *cells[k * each : (k + 1) * each]]
        for k, scenario in enumerate(simulation.scenarios[:most])
    ]
    names = [sentence_case(parameter.words(simulation.analysis)) for parameter in simulation.grid]
    return text_table(rows, names + [MEASURES[measure].name for measure in simulation.measures])


def with_changes(table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        [MEASURES[r["measure"]].name, *(with_interval(r["measure"], r, c) for c in ("estimate", "change"))]
        for _, r in table.iterrows()
    ]
    return text_table(rows, ["Measure", "Median (95% interval)", "Change (95% interval)"])
