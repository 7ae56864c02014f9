import os
import subprocess
import sys

import cohorts
import numpy as np
import pandas as pd
import plain
import pytest
from cohorts import KINDS, pick, validation
from numpy.testing import assert_allclose

import pmh_core as pmh
from pmh_core.engine import evaluation
from pmh_core.measures.bootstrap import draw_counts, interval


def resampled(result, frame):
    """The engine's own resamples, written out as rows."""
    study = result.study
    counts = np.hstack([study.resamples.block(block).counts for block in study.resamples.blocks])
    return [frame.iloc[np.repeat(study.cohort.rows, column)] for column in counts.T[: study.resamples.count]]


@pytest.mark.parametrize("patients", [14, 256, 700, 70_000])
def test_counts_are_multinomial(patients):
    generator = np.random.default_rng(1)
    counts = np.hstack([draw_counts(patients, generator) for _ in range(max(1, 8000 // patients))]).astype(float)
    assert (counts.sum(axis=0) == patients).all()
    assert counts.var() == pytest.approx(1 - 1 / patients, abs=0.01)
    assert (counts == 0).mean() == pytest.approx((1 - 1 / patients) ** patients, abs=0.003)
    assert np.abs(counts.mean(axis=1) - 1).max() < 6 / np.sqrt(counts.shape[1])


@pytest.mark.parametrize("kind", KINDS)
def test_intervals_and_paired_changes_equal_those_of_resampled_rows(kind):
    frame = cohorts.cohort(kind, 150)
    analysis = cohorts.analysis(kind, heterogeneity={"x": {"psi": [0.3], "theta": [0.6]}}, simulation__resamples=140)
    result = pmh.run(analysis, frame)
    before, after = [], []
    for rows in resampled(result, frame):
        before.append(plain.measures(*plain.follow_up(rows), cohorts.risk(kind, rows)))
        after.append(plain.measures(*plain.follow_up(rows), cohorts.risk(kind, rows.assign(x=0.3 + 0.6 * rows["x"]))))
    before, after = pd.DataFrame(before), pd.DataFrame(after)
    for measure in ("oe", "auc", "ipa"):
        found = [validation(result, measure, end) for end in ("lower", "upper")]
        found += [
            pick(result.scenarios, end, measure=measure) for end in ("lower", "upper", "change_lower", "change_upper")
        ]
        expected = [np.percentile(values[measure], [2.5, 97.5]) for values in (before, after, after - before)]
        assert_allclose(found, np.ravel(expected), atol=2e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_slope_and_intercept_intervals_are_within_5_percent_of_full_refits(kind):
    # With competing events, pseudo-values are held fixed, which takes more patients to come this close.
    frame = cohorts.cohort(kind, 400 if kind == "competing" else 200, seed=3)
    analysis = cohorts.analysis(kind, simulation__resamples=200)
    result, once = pmh.run(analysis, frame), analysis.edit({"simulation.resamples": 0})
    refits = [pmh.run(once, rows) for rows in resampled(result, frame)]
    for measure in ("slope", "intercept"):
        full = np.nanpercentile([validation(refit, measure) for refit in refits], [2.5, 97.5])
        assert_allclose(
            [validation(result, measure, end) for end in ("lower", "upper")], full, atol=0.05 * np.ptp(full)
        )


def test_interval_leaves_out_undefined_resamples_and_is_withheld_above_5_percent():
    draws = np.arange(100.0)
    assert_allclose(interval(np.r_[1, draws, [np.nan] * 5]), np.percentile(draws, [2.5, 97.5]))
    assert np.isnan(interval(np.r_[1, draws, [np.inf] * 6])).all()


def test_two_events_give_no_auc_interval_and_the_reason():
    frame = cohorts.cohort("binary", 60).assign(status=[1, 1] + [0] * 58)  # 13% of resamples have no event
    result = pmh.run(cohorts.analysis("binary"), frame)
    assert np.isnan(validation(result, "auc", "lower"))
    assert any("withheld" in note and "AUC" in note for note in result.notes)


def test_batches_change_nothing(monkeypatch):
    analysis = cohorts.analysis("binary", heterogeneity={"x": {"psi": [0, 1, 2], "sigma": [0, 1]}})
    whole = pmh.run(analysis, cohorts.cohort("binary")).scenarios
    monkeypatch.setattr(evaluation, "_BATCH_BYTES", 1)
    monkeypatch.setattr(evaluation, "_LARGE_BATCH_BYTES", 1)
    pd.testing.assert_frame_equal(pmh.run(analysis, cohorts.cohort("binary")).scenarios, whole, atol=1e-5)


def test_the_number_of_threads_changes_nothing():
    code = (
        "import pmh_core as p; r = p.run(p.example('transfusion')); print(r.validation.to_csv(), r.scenarios.to_csv())"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PMH_THREADS": n}) for n in ("1", "3")
    }
    assert len(outputs) == 1
