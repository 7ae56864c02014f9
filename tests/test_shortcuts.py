"""What large cohorts and many draws do faster, against the long way on the same resamples."""

import cohorts
import numpy as np
import pytest
from cohorts import KINDS
from numpy.testing import assert_allclose

import pmh_core as pmh
from pmh_core.engine import evaluation
from pmh_core.engine.interpolation import interpolated
from pmh_core.engine.uncertainty import one_by_one
from pmh_core.measurement.distributions import draw_scenarios
from pmh_core.measures.auc import LARGE_COHORT
from pmh_core.measures.concordance import Concordance
from pmh_core.parallel import unwatched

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
    frame = cohorts.cohort(kind, LARGE_COHORT, ties=False).round({"x": decimals, "z": decimals})
    analysis = cohorts.analysis(
        kind, heterogeneity={"x": RANGES}, simulation__resamples=128, simulation__measures=["auc"], **changes
    )
    quick = pmh.run(analysis, frame).scenarios
    monkeypatch.setattr(evaluation, "LARGE_COHORT", np.inf)
    counted = pmh.run(analysis, frame).scenarios

    assert not quick.equals(counted)
    assert_allclose(quick[["estimate", "change"]], counted[["estimate", "change"]], atol=1e-10)
    for ends in (["lower", "upper"], ["change_lower", "change_upper"]):
        width = np.diff(counted[ends])
        assert (np.abs(quick[ends] - counted[ends]) <= 0.02 * width + 1e-9).all(axis=None)


@pytest.mark.parametrize("kind", ["survival", "competing"])
def test_concordance_in_bands_agrees_with_every_score_apart(kind):
    study = pmh.run(cohorts.analysis(kind, simulation__resamples=128), cohorts.cohort(kind, 10_000)).study
    concordance = Concordance(study.cohort.outcomes, study.predictions["published"].score)
    banded, apart = concordance.replicates(study.resamples), study.resamples.replicate(concordance.harrell_and_uno)

    assert_allclose(banded[:, 0], apart[:, 0], atol=1e-12)
    assert 0 < np.abs(banded - apart).max() < 0.03 * apart.std(axis=1).min()


def study_and_draws(kind, **changes):
    analysis = cohorts.analysis(kind, simulation__resamples=256, **changes)
    return pmh.run(analysis, cohorts.cohort(kind, 3000).round({"x": 1})).study, draw_scenarios(analysis, 1200)


@pytest.mark.parametrize("kind", KINDS)
def test_interpolated_draws_agree_with_those_run_one_by_one(kind):
    study, draws = study_and_draws(kind, heterogeneity={"x": RANGES})
    (quick, unchanged), (slow, same) = interpolated(study, draws, unwatched), one_by_one(study, draws)

    assert_allclose(unchanged, same, atol=1e-6)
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
