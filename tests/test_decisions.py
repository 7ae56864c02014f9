import cohorts
import numpy as np
import pandas as pd
import plain
import pytest
from cohorts import KINDS, pick, validation
from scipy.stats import norm

import pmh_core as pmh
from pmh_core.model.formula import Formula
from pmh_core.report.advice import allowance, decisions_reading, tolerance_reading
from pmh_core.report.reading import impact_reading


@pytest.mark.parametrize("kind", KINDS)
def test_decisions_match_a_row_by_row_count(kind):
    frame = cohorts.cohort(kind)
    result = pmh.run(
        cohorts.analysis(
            kind, heterogeneity={"x": {"psi": [-0.3, 0.2], "theta": 0.7}}, decision__thresholds=[0.4, 0.2]
        ),
        frame,
    )
    for psi in (-0.3, 0.2):
        for threshold in (0.2, 0.4):
            before, after = cohorts.risk(kind, frame), cohorts.risk(kind, frame.assign(x=psi + 0.7 * frame["x"]))
            counted, same = (
                plain.decisions(*plain.follow_up(frame), before, risk, threshold) for risk in (after, before)
            )
            for measure, expected in counted.items():
                row = result.decisions.query("psi_x == @psi and threshold == @threshold and measure == @measure").iloc[
                    0
                ]
                assert (row["estimate"], row["change"]) == pytest.approx((expected, expected - same[measure]))
                assert row["change_lower"] <= row["change"] <= row["change_upper"]
    curve = result.decision_curve().set_index("threshold").loc[0.4]
    assert curve["published"] == pytest.approx(same["net_benefit"])
    assert curve["treat_all"] == pytest.approx(
        plain.decisions(*plain.follow_up(frame), before, np.ones(400), 0.4)["net_benefit"]
    )
    band, benefits = (
        result.decision_band().set_index("threshold").loc[0.4],
        result.decisions.query("threshold == 0.4 and measure == 'net_benefit'"),
    )
    assert (band["lowest"], band["highest"]) == pytest.approx((benefits["estimate"].min(), benefits["estimate"].max()))


def test_a_risk_exactly_at_the_threshold_is_treated():
    frame = pd.DataFrame({"x": [0.1, 0.2, 0.3, 0.2], "status": [0, 1, 1, 0]})
    result = pmh.run(cohorts.analysis("binary", model={"risk": "x"}, decision__thresholds=[0.2]), frame)
    assert pick(result.decisions, measure="treated") == 0.75
    assert pick(result.decisions, measure="net_benefit") == pytest.approx((2 - 1 * 0.2 / 0.8) / 4)


@pytest.mark.parametrize("more", [{}, {"heterogeneity__x__with_event": {"psi": 1}, "simulation__event_rate": 0.1}])
def test_reclassification_table_adds_up_to_the_moves(more):
    result = pmh.run(
        cohorts.analysis(heterogeneity={"x": {"sigma": 1}}, decision__thresholds=[0.3], **more), cohorts.cohort()
    )
    table = result.reclassification({p.column: v for p, v in result.simulation.scenarios[0].items()}).to_numpy()
    assert table.sum() == pytest.approx(1)
    assert (table[0, 1], table[1, 0]) == pytest.approx(
        [pick(result.decisions, measure=m) for m in ("moved_up", "moved_down")]
    )


def test_one_patient():
    result = pmh.run(
        cohorts.analysis("binary", heterogeneity={"x": {"psi": [0, 0.5], "sigma": 0.5}}, decision__thresholds=[0.5]),
        cohorts.cohort("binary"),
    )
    found = result.patient({"x": 0.5, "z": 0, "smoker": 0})  # log odds −0.6; the error adds 0 or 0.4, with SD 0.4
    expit = lambda value: 1 / (1 + np.exp(-value))  # noqa: E731
    assert (found.risk, found.low, found.high) == pytest.approx(
        expit(np.array([-0.6, -0.6 - 0.784, -0.2 + 0.784])), abs=0.002
    )
    assert found.crossing[0.5] == pytest.approx((norm.sf(0.6 / 0.4), norm.sf(0.2 / 0.4)), abs=0.002)


@pytest.mark.parametrize("threshold", [0, 1, 20, -0.1])
def test_a_threshold_outside_0_to_100_percent(threshold):
    with pytest.raises(pmh.InputError, match="not between 0 and 100%"):
        cohorts.analysis(decision__thresholds=[threshold])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("reclassified", [None, 0.08])
def test_the_engine_lands_on_the_limit_at_each_tipping_point(kind, reclassified):
    frame = cohorts.cohort(kind, 3000)
    analysis = cohorts.analysis(
        kind,
        heterogeneity={"x": {}},
        tolerance={"reclassified": reclassified},
        decision__thresholds=[0.3],
        simulation__resamples=0,
    )
    points = pmh.run(analysis, frame).tipping_points().table.dropna()
    assert len(points) >= 4
    for _, point in points.iterrows():
        there = pmh.run(analysis.edit({f"heterogeneity.x.{point['parameter']}": point["value"]}), frame)
        found = {
            "oe_min": pick(there.scenarios, measure="oe") - 0.8,
            "oe_max": 1.25 - pick(there.scenarios, measure="oe"),
            "auc_loss": 0.02 + pick(there.scenarios, "change", measure="auc"),
            "reclassified": (reclassified or 1)
            - there.decisions.query("measure in ('moved_up', 'moved_down')")["estimate"].sum(),
        }
        assert found[point["limit"]] == pytest.approx(0, abs=5e-4)
        assert min(found.values()) >= -1e-9


def test_already_failing_and_nothing_in_range_are_said():
    frame, varied = cohorts.cohort(patients=3000), {"heterogeneity": {"z": {}}}
    failing = pmh.run(cohorts.analysis(model__baseline_survival=0.95, **varied), frame)
    assert "already fails" in tolerance_reading(failing.analysis, failing.tipping_points())
    sturdy = pmh.run(cohorts.analysis(model__linear_predictor="0.8*x + 0.01*z + 0.3", **varied), frame)
    assert "no tipping point" in tolerance_reading(sturdy.analysis, sturdy.tipping_points())


def test_the_acceptable_region_and_the_ranking():
    frame = cohorts.cohort(patients=3000)
    result = pmh.run(cohorts.analysis(heterogeneity={"x": {}}), frame)
    region, points = result.acceptable_region("x"), result.tipping_points().table.query("parameter == 'psi'")["value"]
    edge = region[region["sigma_x"] == 0]
    assert edge["acceptable"].equals(edge["psi_x"].between(*points)) and not edge["acceptable"].all()
    ranking = result.sensitivity()
    assert ranking["predictor"].tolist() == ["x", "z", "smoker"]
    shifted = frame.assign(x=np.maximum(frame["x"] - frame["x"].std(ddof=0) / 4, frame["x"].min()))
    assert ranking["oe_reads_low"][0] == pytest.approx(validation(pmh.run(cohorts.analysis(), shifted), "oe"))


@pytest.mark.parametrize("kind", ["binary", "survival"])
def test_remedies_on_normal_data(kind):
    frame = cohorts.cohort(kind, 150_000, ties=False)
    found = pmh.run(
        cohorts.analysis(kind, heterogeneity={"x": {"psi": -0.8, "theta": 0.9, "sigma": 0.6}}, simulation__resamples=0),
        frame,
    ).remedies()
    table = found.table.pivot(index="remedy", columns="measure", values="estimate")
    assert table.loc["as_is", "oe"] > 1.3 and table.loc["as_is", "slope"] < 0.9
    assert table.loc["baseline", "slope"] == pytest.approx(table.loc["as_is", "slope"], abs=0.01)
    for remedy in ("slope", "correction"):
        assert table.loc[remedy, ["oe", "slope"]].tolist() == pytest.approx([1, 1], abs=0.05)
    assert (
        table.loc["slope", "auc"]
        == table.loc["as_is", "auc"]
        < table.loc["correction", "auc"]
        < table.loc["original", "auc"]
    )

    # What is handed over works on new patients who were really measured that way.
    new = cohorts.cohort(kind, 150_000, seed=1, ties=False)
    new["x"] = -0.8 + 0.9 * new["x"] + np.random.default_rng(7).normal(0, 0.6, len(new))
    converted = Formula.parse(found.conversions["x"], {}).bind(
        {name: new[name].to_numpy() for name in ("x", "z", "smoker")}, {}
    )({})
    for result in (
        pmh.run(pmh.Analysis.loads(found.models["slope"].dumps()), new),
        pmh.run(cohorts.analysis(kind), new.assign(x=converted)),
    ):
        assert [validation(result, "oe"), validation(result, "slope")] == pytest.approx([1, 1], abs=0.05)


def test_a_remedy_is_not_judged_on_the_patients_it_was_fitted_on():
    frame, varied = cohorts.cohort("binary", 80), {"heterogeneity": {"x": {"psi": 0}}}
    honest = pick(pmh.run(cohorts.analysis("binary", **varied), frame).remedies().table, remedy="slope", measure="ipa")
    assert (
        honest
        < validation(pmh.run(cohorts.analysis("binary", model__update="slope"), frame), "ipa", model="updated") - 0.005
    )


def test_a_recalibrated_risk_formula_is_written_out():
    frame, model = cohorts.cohort(patients=3000), {"risk": "1 - 0.9^exp(1.5*x)"}
    found = pmh.run(cohorts.analysis(model=model, heterogeneity={"x": {"psi": 1}}), frame).remedies()
    result = pmh.run(found.models["slope"], frame.assign(x=frame["x"] + 1))
    assert (validation(result, "slope"), validation(result, "intercept")) == pytest.approx((1, 0), abs=1e-4)


def test_points_that_add_up_to_the_threshold_reach_it():
    frame = cohorts.cohort("binary")
    result = pmh.run(cohorts.analysis("binary", model={"risk": "0.1 + 0.7*smoker"}, decision__thresholds=[0.8]), frame)
    assert pick(result.decisions, measure="treated") == pytest.approx(frame["smoker"].mean())


def test_an_extrapolation_gives_totals_but_no_moves():
    varied = {"x": {"validation_error": 0.9, "remaining_error": np.array([0, 0.9])}}
    result = pmh.run(cohorts.analysis(heterogeneity=varied, decision__thresholds=[0.1]), cohorts.cohort())
    precise = result.decisions.query("remaining_error_x == 0").set_index("measure")["estimate"]
    assert (
        precise[["moved_up", "moved_down"]].isna().all() and precise[["treated", "events_missed"]].between(0, 1).all()
    )
    assert "an extrapolated" in decisions_reading(result.decisions, 0.1)


def test_another_event_rate_is_named_and_not_blamed_on_measurement():
    result = pmh.run(
        cohorts.analysis(heterogeneity={"x": {}}, simulation__event_rate=0.05, decision__thresholds=[0.3]),
        cohorts.cohort(),
    )
    assert (result.decisions["change"] == 0).all()
    assert "event rate of 5.0%" in decisions_reading(result.decisions, 0.3)
    assert "includes a change in the event rate" in impact_reading(result.simulation)


def test_what_the_tolerance_sentence_allows_is_rounded_to_the_safe_side():
    analysis = cohorts.analysis(heterogeneity={"x": {"psi": [0]}})
    assert allowance(analysis, "x", "psi", -13.6) == "read up to 13 too low"
    assert allowance(analysis, "x", "theta", 0.9149) == "be scaled down to θ = 0.92"
    assert allowance(analysis, "x", "sensitivity", 0.804) == "have a sensitivity down to 81%"


def test_editing_a_result_leaves_the_next_answer_alone():
    result = pmh.run(cohorts.analysis(), cohorts.cohort())
    result.accuracy()["estimate"] = result.discrimination().concordance["estimate"] = -1
    assert (result.accuracy()["estimate"] > 0).all() and (result.discrimination().concordance["estimate"] > 0).all()
