import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pmh_core as pmh
from pmh_core.model.coefficients import Row, baseline_survival, formula_from, rows_of
from pmh_core.model.formula import Formula
from pmh_core.model.pasted import pasted_rows


def value(text, terms=None, **values):
    """The same whether a predictor is fixed or varied."""
    formula, arrays = Formula.parse(text, terms or {}), {name: np.array([float(v)]) for name, v in values.items()}
    fixed, varied = np.ravel(formula.bind(arrays, {})({}))[0], np.ravel(formula.bind({}, {})(arrays))[0]
    assert fixed == pytest.approx(varied, nan_ok=True)
    return fixed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2*x^2", 18),
        ("-x^2", -9),
        ("2^3^2", 512),
        ("x**2 / 2", 4.5),
        ("10 - x - 2", 5),
        ("1 - (x - 1)", -1),
        ("12/x/2", 2),
        ("(x > 0) + (x > 1)", 2),
        ("1 < x <= 3", 1),
        ("1 < x < 3", 0),
        ("x > 5 or not x == 2 and x != 0", 1),
        ("x = 3", 1),
        ("−0·5 × LN(x) + x²", 9 - 0.5 * math.log(3)),
        ("[x + 1]*2", 8),
        ("x ≥ 3", 1),
        ("007 + 1e-1", 7.1),
        ("x\n+ 1", 4),
        ("min(x, 2, 5) + max(x, 4)", 6),
        ("where(x > 2, 1, log(-1))", 1),
        ("logistic(0) + sqrt(abs(-4))", 2.5),
        ("log10(1000) + log2(8) + exp(0)", 7),
        ("9**9**9", math.inf),
        # (3³ − 9/8 × 2³) / 9², with knots at 0, 1 and 9
        ("rcs(x, 1, 0, 1, 9)", 18 / 81),
    ],
)
def test_arithmetic(text, expected):
    assert value(text, x=3) == pytest.approx(expected)


def test_python_s_words_are_ordinary_names():
    assert value("lambda + 2*class + größe", **{"lambda": 1, "class": 2, "größe": 3}) == 8


def test_terms_in_any_order_and_a_long_sum():
    assert value("b + a", {"b": "2*a", "a": "x + 1", "unused": "y"}, x=1) == 6
    assert value(" + ".join(["0.5*x"] * 500), x=1) == 250
    doubling = {f"t{k}": f"t{k - 1} + t{k - 1}" for k in range(1, 200)} | {"t0": "x"}
    assert value("t199", doubling, x=1) == 2.0**199


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5*x +", "incomplete"),
        ("0.5 x", "nothing between “0.5” and “x”.*Put an operator"),
        ("2(x)", "nothing between"),
        ("(x + 1", "never closed"),
        ("x)", "never opened"),
        ("0,5*x", "comma outside a function"),
        ("log(x, 2)", "gives log 2 values"),
        ("age(x)", "not a function"),
        ('"III"', "on its own"),
        ("1e999", "too large"),
        ("rcs(x, 2, 0, 1, 9)", "spline term"),
        ("__import__('os').system('ls')", "not part of a formula"),
        ("open('/etc/passwd')", "not a function"),
        ("x.real", "not part of a formula"),
        ("lambda: 1", "not part of a formula"),
        ("[x for x in y]", "nothing between"),
        ("log(*x)", "out of place"),
        ("log(**x)", "out of place"),
        ("(" * 100 + "x" + ")" * 100, "levels of nesting"),
        ("-" * 3000 + "x", "too many parts|levels of nesting"),
        ("x+" * 20_000, "characters"),
    ],
    ids=range(21),
)
def test_broken_formulas_and_code_are_refused(text, message):
    with pytest.raises(pmh.InputError, match=message):
        Formula.parse(text, {})


def test_too_many_terms_or_conditions_are_refused():
    for text, terms in (("x", {f"t{k}": "x" for k in range(501)}), (" or ".join(["x"] * 501), {})):
        with pytest.raises(pmh.InputError, match="named terms, or conditions in a row"):
            Formula.parse(text, terms)


def test_a_circle_of_terms_is_refused():
    with pytest.raises(pmh.InputError, match="defined through itself"):
        Formula.parse("a", {"a": "b", "b": "a + 1"})


coefficient = st.floats(-50, 50).map(lambda number: round(number, 4))


@given(
    st.lists(
        st.builds(
            Row,
            st.sampled_from(["x", "log(x)", "x/10", "x > 2", "x*x", "x^2", "x - 1", "-x", "x and x"]),
            coefficient,
            coefficient,
        ),
        min_size=1,
    )
)
def test_table_and_formula_are_one_model(rows):
    expected = sum(row.coefficient * (value(row.term, x=3) - row.centre) for row in rows)
    assert value(formula_from(rows), x=3) == pytest.approx(expected, abs=1e-7)
    assert value(formula_from(rows_of(formula_from(rows))), x=3) == pytest.approx(expected, abs=1e-7)


def test_a_formula_as_a_table():
    assert rows_of('-0.3 + 0.2*(age/10 - 7) - male + 0.4*(grade == "III")') == [
        Row("1", -0.3),
        Row("age/10", 0.2, 7),
        Row("male", -1),
        Row('grade == "III"', 0.4),
    ]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        (
            "Variable\tHR (95% CI)\tP\nAge, per 10 years\t1.35 (1.21–1.50)\t<0.001\nGrade\n  I\tRef\n  III\t1·44",
            {"age/10": 1.35, 'grade == "III"': 1.44},
        ),
        (
            "Age (years) 1.03 (1.01, 1.05) 0.02\nSex: male vs female 1,8\nBMI ≥ 30 vs < 30 2.5",
            {"age": 1.03, 'sex == "male"': 1.8, "bmi >= 30": 2.5},
        ),
        ("age;1,03\nlog(creatinine),1.2\nSmoker 2\nStage: I 1.00", {"age": 1.03, "log(creatinine)": 1.2, "smoker": 2}),
        (
            "BMI, kg/m²\n<25 1.00 (reference)\n25–29.9 1.15 (1.02 to 1.30)\n≥30 1.35\nAge 50 to 59 1.4\nAge 60+ 2.1",
            {"25 <= bmi < 30": 1.15, "bmi >= 30": 1.35, "50 <= age < 60": 1.4, "age >= 60": 2.1},
        ),
        (
            "Size (mm)\n  ≤20\tRef\n  20-50\t1.4\n  >50\t1.9\nNodes\n≤3\t0.5\n4 - 9\tRef\n10 to <20\t1.5",
            {"20 < size <= 50": 1.4, "size > 50": 1.9, "nodes < 4": 0.5, "10 <= nodes < 20": 1.5},
        ),
        (
            "Age (10-year increase) 1.8\nSBP (10 mmHg) 1.1\nCRP, per doubling 1.2\nGlucose (2 h) 1.3\nBMI, per 4.2 1.5",
            {"age/10": 1.8, "sbp/10": 1.1, "log2(crp)": 1.2, "glucose": 1.3, "bmi/4.2": 1.5},
        ),
        (
            "Age, per decade\t1.8\nApgar (5 min)\t0.7\nCOVID-19\t2\nCA 19-9\t1.1\nECOG (0-4)\t1.2",
            {"age/10": 1.8, "apgar": 0.7, "covid_19": 2, "ca_19_9": 1.1, "ecog": 1.2},
        ),
        (
            "Cigarettes per day\n1-9 1.2\n10+ 2\nAge\n  per 10 years 1.5",
            {"1 <= cigarettes_per_day < 10": 1.2, "cigarettes_per_day >= 10": 2, "age/10": 1.5},
        ),
        (
            "eGFR (mL/min/1.73 m²)\n≥60\tRef\n<60\t1.73\nAge, per 10 years (SD = 12)\t1.4\nDrinks per week: none\t0.8",
            {"egfr < 60": 1.73, "age/10": 1.4, 'drinks_per_week == "none"': 0.8},
        ),
    ],
)
def test_pasted_ratios(text, terms):
    assert {row.term: math.exp(row.coefficient) for row in pasted_rows(text, ratios=True)} == pytest.approx(terms)


def test_pasted_coefficients_and_impossible_ratios():
    assert pasted_rows("Intercept −2.1\nage - 0.5", ratios=False) == [Row("1", -2.1), Row("age", -0.5)]
    with pytest.raises(pmh.InputError, match="ratio is above 0"):
        pasted_rows("age -0.5", ratios=True)
    with pytest.raises(pmh.InputError, match="whose size is not on the line"):
        pasted_rows("BMI, per 1 SD 1.4", ratios=True)
    with pytest.raises(pmh.InputError, match="cannot be read"):
        pasted_rows("Age\t1.2\nSmoker\tHR=1.73", ratios=True)
    with pytest.raises(pmh.InputError, match="does not say of what"):
        pasted_rows("25–29.9 1.15", ratios=True)


def test_a_baseline_in_each_of_its_forms():
    assert baseline_survival(0.2, "risk") == pytest.approx((0.8, 0.05))
    assert baseline_survival(0.25, "cumulative hazard")[0] == pytest.approx(math.exp(-0.25))
    with pytest.raises(pmh.InputError, match="2% is 0.02"):
        baseline_survival(2, "risk")
