"""What large cohorts and many draws do faster, against the long way on the same resamples."""

import cohorts
import numpy as np
import pandas as pd
import pytest
from cohorts import KINDS
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

import pmh_core as pmh
from pmh_core.engine import evaluation
from pmh_core.engine.interpolation import interpolated
from pmh_core.engine.uncertainty import one_by_one
from pmh_core.measurement.distributions import draw_scenarios
from pmh_core.measures.auc import placements_suffice
from pmh_core.parallel import unwatched

LARGE = 80_000
RANGES = {"psi": [-0.3, 0], "theta": [0.9, 1], "sigma": [0, 0.5]}


@pytest.mark.parametrize(
    ("kind", "decimals", "changes"),
    [
        ("binary", 9, {"simulation__event_rate": [0.1]}),
        ("survival", 1, {}),
        ("survival", 9, {"outcome__horizon": 0.01}),  # a few dozen events
        ("competing", 9, {"heterogeneity__x__with_event": {"psi": [0.2]}}),
    ],
)
def test_auc_from_placements_agrees_with_counting_every_resample(monkeypatch, kind, decimals, changes):
    frame = cohorts.cohort(kind, LARGE, ties=False).round({"x": decimals, "z": decimals})
    analysis = cohorts.analysis(
        kind, heterogeneity={"x": RANGES}, simulation__resamples=128, simulation__measures=["auc"], **changes
    )
    quick = pmh.run(analysis, frame).scenarios
    monkeypatch.setattr(evaluation, "placements_suffice", lambda cohort: False)
    counted = pmh.run(analysis, frame).scenarios

    assert not quick.equals(counted)
    assert_allclose(quick[["estimate", "change"]], counted[["estimate", "change"]], atol=1e-10)
    for ends in (["lower", "upper"], ["change_lower", "change_upper"]):
        width = np.diff(counted[ends])
        assert (np.abs(quick[ends] - counted[ends]) <= 0.02 * width + 1e-9).all(axis=None)


def test_few_patients_followed_to_the_horizon_do_not_make_a_large_cohort():
    frame = cohorts.cohort("survival", LARGE, ties=False, censoring=1)
    assert not placements_suffice(pmh.run(cohorts.analysis(simulation__resamples=0), frame).study.resamples.cohort)


def test_draws_of_a_pure_shift_leave_the_auc_of_a_large_cohort_alone():
    analysis = cohorts.analysis(heterogeneity={"x": {"psi": [-0.3, 0.3]}}, simulation__draws=20)
    found = pmh.run(analysis, cohorts.cohort("survival", LARGE)).uncertainty
    assert [cohorts.pick(found, end, measure="auc") for end in ("change_lower", "change_upper")] == [0, 0]


@pytest.mark.parametrize(("sd", "slope", "floored"), [(1, 30, 0), (0.15, 1, 300)])
def test_the_slope_and_its_interval_where_a_narrow_range_of_scores_decides_it(sd, slope, floored):
    generator = np.random.default_rng(1)
    x = np.r_[np.full(floored, -14), sd * generator.standard_normal(3000)]
    frame = pd.DataFrame({"x": x, "status": (generator.logistic(size=len(x)) < slope * x).astype(int)})
    result = pmh.run(cohorts.analysis("binary", model__linear_predictor="x", simulation__resamples=100), frame)
    rows = frame.iloc[result.study.cohort.rows]
    counts = np.c_[np.ones(len(x)), result.study.resamples.block(0).counts[:, :100]]
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit
    estimate, *refits = (fit(rows[["x"]], rows["status"], count).coef_[0, 0] for count in counts.T)

    assert cohorts.validation(result, "slope") == pytest.approx(estimate, rel=1e-6)
    expected = np.percentile(refits, [2.5, 97.5])
    found = [cohorts.validation(result, "slope", end) for end in ("lower", "upper")]
    assert_allclose(found, expected, atol=0.03 * np.ptp(expected))


def test_a_jump_that_few_draws_reach_is_not_interpolated():
    frame = cohorts.cohort("binary", 3000).round({"x": 0})
    rare = {"psi": [0, 1.2], "distributions": {"psi": {"kind": "triangular", "centre": 0}}}
    analysis = cohorts.analysis(
        "binary", model__linear_predictor="0.3*x + 0.5*(x >= 1)", heterogeneity={"x": rare}, simulation__measures=["oe"]
    )
    study = pmh.run(analysis, frame).study
    for seed in range(8):
        assert interpolated(study, draw_scenarios(analysis.edit({"simulation.seed": seed}), 2000), unwatched) is None


def study_and_draws(kind, **changes):
    analysis = cohorts.analysis(kind, simulation__resamples=256, **changes)
    return pmh.run(analysis, cohorts.cohort(kind, 3000).round({"x": 1})).study, draw_scenarios(analysis, 1200)


@pytest.mark.parametrize("kind", KINDS)
def test_interpolated_draws_agree_with_those_run_one_by_one(kind):
    study, draws = study_and_draws(kind, heterogeneity={"x": RANGES})
    (quick, unchanged), (slow, same) = interpolated(study, draws, unwatched), one_by_one(study, draws)

    assert_allclose(unchanged, same, atol=2e-3)
    for baseline in (0, unchanged):
        found, expected = (np.percentile(values - baseline, [2.5, 50, 97.5], axis=1) for values in (quick, slow))
        assert (np.abs(found - expected) < 0.03 * np.ptp(expected, axis=0)).all()


def test_a_model_with_steps_is_not_interpolated():
    steps = {"model__linear_predictor": "0.8*(x > 0) + 0.4*z", "heterogeneity": {"x": {"psi": [-0.2, 0.2]}}}
    study, draws = study_and_draws("survival", **steps)
    assert interpolated(study, draws, unwatched) is None

    # With x in tenths, a shift between -0.2 and 0.2 has only four outcomes.
    frame, found = study.cohort.table.cells, pmh.Result(study).uncertainty
    lowest, highest = (
        cohorts.validation(pmh.run(study.analysis, frame.assign(x=frame["x"] + psi)), "oe") for psi in (0.15, -0.15)
    )
    ends = [cohorts.pick(found, f"change_{end}", measure="oe") for end in ("lower", "upper")]
    unchanged = cohorts.validation(pmh.Result(study), "oe")
    assert ends == pytest.approx([lowest - unchanged, highest - unchanged], abs=0.012)
