"""Time and memory against the number of patients, and the time to preview a wide file.

python benchmarks/scaling.py

A row a synthetic cohort: seconds at each size, the largest growth for ten times the patients, and the peak memory.
"""

import io
import multiprocessing
import resource

import numpy as np
import pandas as pd
from common import machine, median_seconds
from features import COHORTS, case

import pmh_core as pmh
from pmh_core.ui.hosting import Upload
from pmh_core.ui.workspace import Workspace

# isort: split
from make_cohorts import diabetes

SIZES = (1000, 10_000, 100_000, 1_000_000)


def preview(raw: bytes) -> None:
    """All that the Data page does before it can draw: read the file and suggest the columns."""
    Workspace().attach(Upload("wide.csv", raw), {})


def time_and_memory(name: str, patients: int) -> tuple[float, float]:
    analysis, data = (pmh.example(name), diabetes(patients)) if name == "diabetes" else case(name, patients)
    time = median_seconds(lambda seed: pmh.run(analysis.edit({"simulation.seed": seed}), data), 7)
    return time, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main() -> None:
    print(machine())
    for name in ("diabetes", *COHORTS):
        # A process for each, so that the peak is its own.
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            times, peaks = np.array([pool.apply(time_and_memory, (name, patients)) for patients in SIZES]).T
        cells = [f"{time:.3f}" for time in times] + [f"{(times[1:] / times[:-1]).max():.1f}", f"{peaks[-1]:.1f} GB"]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    wide = pd.DataFrame(np.random.default_rng(0).normal(50, 20, (100_000, 30)).round(3)).add_prefix("value ")
    raw = (
        wide.assign(**{"value 0": wide["value 0"].gt(50).map({True: "yes", False: "no"})}).to_csv(index=False).encode()
    )
    plain, own = median_seconds(lambda _: pd.read_csv(io.BytesIO(raw)), 5), median_seconds(lambda _: preview(raw), 5)
    print(f"100,000 rows × 30 columns: pandas.read_csv {plain:.2f} s, preview {own:.2f} s")


if __name__ == "__main__":
    main()
