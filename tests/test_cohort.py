import cohorts
import numpy as np
import pandas as pd
import pytest
from cohorts import validation

import pmh_core as pmh
from pmh_core.analysis import Data
from pmh_core.data.files import read_table
from pmh_core.data.numbers import read_numbers
from pmh_core.data.suggestions import mapped_to, suggest_outcome
from pmh_core.data.table import Table

FRAME = cohorts.cohort()


def changed(column, row, value):
    frame = FRAME.astype({column: object})
    frame.loc[row, column] = value
    return frame


@pytest.mark.parametrize(
    ("frame", "changes", "message"),
    [
        (FRAME.rename(columns={"smoker": "smokes"}), {}, "no column “smoker”. Did you mean “smokes”"),
        (changed("x", 4, "high"), {}, "text where a number is needed: “high” in row 5.*Correct the cell"),
        (changed("x", 4, np.inf), {}, "infinite value"),
        (changed("time", 4, -1), {}, "negative follow-up time.*row 5"),
        (FRAME, {"outcome__horizon": 0.1}, "no events by the horizon.*unit of follow-up"),
        (FRAME, {"outcome__horizon": 500}, "horizon is 500, but the longest follow-up is.*Shorten"),
        (FRAME, {"outcome__event_value": "dead"}, "never holds “dead”"),
        (FRAME, {"outcome__competing_values": [1]}, "both the event and a competing event"),
        (FRAME, {"outcome__event": "x"}, "too many for a status"),
        (FRAME.assign(status=FRAME["status"] + 1), {"outcome__event_value": None}, "Say which value means the event"),
        (FRAME.assign(x=np.nan), {}, "No row is complete: 400 without a value in “x”"),
        (FRAME, {"model__linear_predictor": "log(x)"}, "cannot be worked out for.*“x” is 0 or less"),
        (FRAME, {"model__linear_predictor": "log(x) > 0"}, "cannot be worked out"),
        (FRAME, {"model__linear_predictor": "weight"}, "“weight”, which is not a predictor"),
        (FRAME, {"model": {"risk": "50 + x"}}, "risk outside 0 to 1.*Divide percentages"),
        (FRAME, {"model__baseline_survival": None}, "no baseline survival"),
        (
            FRAME,
            {"model__linear_predictor": "log(x + 5)", "heterogeneity": {"x": {"sigma": [3]}}},
            "simulated value: “x” = −.*lowest",
        ),
        (FRAME, {"heterogeneity": {"age": {"psi": [1]}}}, "the model does not use it"),
        (FRAME, {"heterogeneity": {"x": {"sensitivity": [0.9]}}}, "need a yes/no predictor"),
        (FRAME, {"heterogeneity": {"x": {"scale": "log"}}}, "negative values"),
    ],
    ids=range(20),
)
def test_bad_input_names_the_cause_and_the_remedy(frame, changes, message):
    with pytest.raises(pmh.InputError, match=message):
        pmh.run(cohorts.analysis(**changes), frame)


def test_every_row_left_out_is_accounted_for():
    frame = FRAME.assign(x=FRAME["x"].mask(FRAME.index < 3), z=FRAME["z"].mask(FRAME.index < 5), site=np.nan)
    result = pmh.run(cohorts.analysis(), frame)
    assert "Left out 5 rows of 400: 3 without a value in “x” and 2 without a value in “z”." in result.notes
    assert result.validation.equals(pmh.run(cohorts.analysis(), FRAME[5:]).validation)


def test_a_missing_value_code_is_pointed_out_and_can_be_declared():
    frame = changed("z", [1, 2], 999)
    assert "holds 999 in 2 rows" in " ".join(pmh.run(cohorts.analysis(), frame).notes)
    assert validation(pmh.run(cohorts.analysis(data__missing={"z": [999]}), frame), "patients") == 398
    assert not any("holds" in note for note in pmh.run(cohorts.analysis(), FRAME).notes)


def test_a_status_value_that_was_not_named_is_pointed_out():
    assert "all count as no event" in " ".join(pmh.run(cohorts.analysis(), cohorts.cohort("competing")).notes)


def test_several_rows_a_patient():
    twice = pd.concat([FRAME.assign(patient_id=FRAME.index)] * 2)
    assert "400 patients in 800 rows" in " ".join(pmh.run(cohorts.analysis(), twice).notes)
    once = pmh.run(cohorts.analysis(data__first_row_per="patient_id"), twice)
    assert once.validation.equals(pmh.run(cohorts.analysis(), FRAME).validation)


def test_follow_up_from_dates_with_an_end_of_study_and_a_horizon_in_years():
    # Days to death: 100, 365, 366, and 600 (after the study ends on day 400). One is alive without an end date.
    died = pd.Timestamp("2020-01-01") + pd.to_timedelta([100, 365, 366, 600, np.nan], unit="D")
    frame = FRAME[:5].assign(start="2020-01-01", died=died)
    outcome = {
        "start_date": "start",
        "end_date": "died",
        "study_end": "2021-02-04",
        "horizon": 1,
        "horizon_unit": "years",
    }
    result = pmh.run(cohorts.analysis(outcome=outcome), frame)
    assert (validation(result, "events"), validation(result, "observed")) == (2, 0.4)
    assert sorted(result.study.cohort.outcomes.time) == [100, 365, 366, 400, 400]
    with pytest.raises(pmh.InputError, match="before the start date"):
        pmh.run(cohorts.analysis(outcome=outcome), frame.assign(start="2020-06-01"))


def test_five_years_of_whole_days_end_on_day_1826():
    days = FRAME.assign(
        time=np.minimum(np.floor(FRAME["time"] * 365.25), 1826), status=FRAME["status"] * (FRAME["time"] <= 5)
    )
    result = pmh.run(cohorts.analysis(outcome__time_unit="days", outcome__horizon_unit="years"), days)
    assert validation(result, "auc") == pytest.approx(validation(pmh.run(cohorts.analysis(), FRAME), "auc"))


def test_categories_that_fall_to_the_reference_are_shown():
    analysis = cohorts.analysis(
        model__linear_predictor='x + (site == "a") + 2*(site == "E")', predictors__site={"column": "site"}
    )
    assert (
        "For “site”, the reference category takes “B”, “C” and “D”. The data never hold “E”."
        in pmh.run(analysis, FRAME).notes
    )


def test_the_data_frame_is_left_as_it_was():
    frame = FRAME.rename(columns={"x": " X "}).set_axis(FRAME.index[::-1])
    before = frame.copy()
    pmh.run(cohorts.analysis(data__missing={"x": [FRAME["x"][0]]}), frame)
    pd.testing.assert_frame_equal(frame, before)


def test_suggestions():
    table = Table.from_frame(
        pd.DataFrame(
            {
                "Follow-up (months)": [3.5, 4, 9],
                "Vital status": [1, 2, 1],
                "Glucose mg/dL": [90, 99, 80],
                "Glucose, mmol/L": [5, 5.5, 4.4],
                "BMI over 25": [0, 1, 0],
                "Baseline BMI": [22, 27, 21],
            }
        )
    )
    assert suggest_outcome(table) == {"event": "Vital status", "time": "Follow-up (months)", "time_unit": "months"}
    mapped = mapped_to(pmh.example("diabetes"), table)
    assert {name: p.column for name, p in mapped.predictors.items()} == {
        "age": None,
        "bmi": "Baseline BMI",
        "fpg": "Glucose, mmol/L",
        "tg": None,
    }
    assert mapped.outcome.event_value == ()


def test_words_and_numbers_with_units_get_different_remedies():
    with pytest.raises(pmh.InputError, match="Say which value counts as 1"):
        pmh.run(cohorts.analysis(), FRAME.assign(smoker=FRAME["smoker"].map({0: "never", 1: "current"})))
    with pytest.raises(pmh.InputError, match="text where a number is needed.*Correct the cell"):
        pmh.run(cohorts.analysis(), FRAME.assign(x=FRAME["x"].map("{:.2f} kg".format)))


def test_many_events_at_time_zero_are_pointed_out():
    frame = cohorts.cohort()
    assert not any("very start" in note for note in pmh.run(cohorts.analysis(), frame).notes)
    frame.loc[:19, ["time", "status"]] = 0, 1
    assert any(note.startswith("20 of the") for note in pmh.run(cohorts.analysis(), frame).notes)


@pytest.mark.parametrize(
    ("predictor", "unit"),
    [
        ({"column": "Systolic BP (mmHg)"}, "mmHg"),
        ({"column": "Baseline BMI, kg/m2"}, "kg/m2"),
        ({"column": "BMI (baseline)"}, ""),
        ({"column": "Smoker (yes/no)"}, ""),
        ({"column": "Glucose [mg/dL]", "factor": 0.0555}, ""),
        ({"column": "Glucose [mg/dL]", "unit": "mmol/L"}, "mmol/L"),
    ],
)
def test_a_unit_in_the_name_of_a_column_is_shown_unless_the_values_are_converted(predictor, unit):
    assert cohorts.analysis(predictors__x=predictor).unit("x") == unit


def test_a_stray_nan_does_not_overrule_the_decimal_mark():
    table = read_table(b"weight;id\n-nan;1\n3.250;2\n2.900;3\n", "grams.csv")
    with pytest.raises(pmh.InputError, match="-nan"):
        read_numbers(table, "weight", Data(decimal="comma"))
