"""Any input gives a result or one of our own messages. HYPOTHESIS_PROFILE=long tries many more."""

import tomllib
from contextlib import suppress
from pathlib import Path

import cohorts
import pandas as pd
import pyreadstat
import pytest
import rdata
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

import pmh_core as pmh
from pmh_core.analysis import Data
from pmh_core.data.categories import read_categories
from pmh_core.data.dates import read_dates
from pmh_core.data.files import read_table
from pmh_core.data.numbers import read_numbers
from pmh_core.data.suggestions import mapped_to
from pmh_core.model.coefficients import formula_from, rows_of
from pmh_core.model.formula import Formula
from pmh_core.model.pasted import pasted_rows
from pmh_core.report.blocks import Report
from pmh_core.report.content import build_report

FRAME = cohorts.cohort(patients=80)
TOKENS = [
    "x",
    "z",
    "site",
    "smoker",
    "0",
    "1",
    "2.5",
    "1e300",
    '"A"',
    "+",
    "-",
    "*",
    "/",
    "^",
    "(",
    ")",
    ",",
    ">",
    "==",
    "and",
    "not",
    "log(",
    "where(",
    "min(",
    "rcs(",
]
atoms = st.sampled_from(["x", "z", "smoker", "0", "0.5", "1e300", '(site == "A")'])
formulas = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "/", "^", ">", "or"]), inner),
        st.builds("{}({})".format, st.sampled_from(["log", "exp", "sqrt", "logistic", "-"]), inner),
    ),
    max_leaves=6,
)


@given(
    st.one_of(st.text(), st.lists(st.sampled_from(TOKENS), max_size=12).map(" ".join), formulas),
    st.sampled_from(cohorts.KINDS),
    st.booleans(),
)
def test_formulas(text, kind, as_risk):
    model = {"model": {"risk": text}} if as_risk else {"model__linear_predictor": text}
    with suppress(pmh.InputError):
        analysis = cohorts.analysis(kind, predictors__site={"column": "site"}, simulation__resamples=20, **model)
        varied = {name: {"sigma": [1]} for name in Formula.parse(text, {}).uses if name == "x"}
        result = pmh.run(analysis.edit({"heterogeneity": varied}), cohorts.cohort(kind, 80))
        assert 0 <= cohorts.validation(result, "auc") <= 1 + 1e-9
        assert Formula.parse(formula_from(rows_of(text)), {}).uses.keys() == Formula.parse(text, {}).uses.keys()
        assert isinstance(build_report(result), Report)


@given(st.text(st.sampled_from("ab 1.,\t\n:=<(\"'-−e"), max_size=60) | st.text(), st.booleans())
def test_pasted_tables(text, ratios):
    with suppress(pmh.InputError):
        assert formula_from(pasted_rows(text, ratios=ratios))


def paths(tables, above=()):
    for key, value in tables.items():
        yield (*above, key)
        if isinstance(value, dict):
            yield from paths(value, (*above, key))


EVERY_KEY = (Path(__file__).parent / "data" / "format_1.toml").read_text(encoding="utf-8")
SMALL = cohorts.analysis(
    heterogeneity={"x": {"psi": [0, 1], "theta": [1], "sigma": [0.5], "at": 0.5, "round_to": 0.1}},
    simulation={"resamples": 20, "seed": 2, "draws": 5},
    decision__thresholds=[0.3],
    tolerance={"auc_loss": 0.1},
    remedies={"scenario": {"psi_x": 1}},
    validation__subgroups=["site"],
    predictors__x__min=-9,
).dumps()
scalars = st.one_of(
    st.booleans(),
    st.integers(-3, 50),
    st.floats(),
    st.sampled_from(["x", "site", "log", "binary", "days", ""]),
    st.text(max_size=5),
    st.dates(),
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["from", "to", "points", "psi", "x"]), inner)
    ),
    max_leaves=4,
)


@given(st.data(), st.sampled_from([EVERY_KEY, SMALL, SMALL]))
def test_analysis_files_with_one_value_replaced(data, text):
    table = tables = tomllib.loads(text)
    *parents, key = data.draw(st.sampled_from(list(paths(tables))))
    for parent in parents:
        table = table[parent]
    table[key] = data.draw(values)
    with suppress(pmh.InputError):
        analysis = pmh.Analysis.loads(tomli_w.dumps(tables))
        assert pmh.Analysis.loads(analysis.dumps()).heterogeneity == analysis.heterogeneity
        assert isinstance(build_report(pmh.run(analysis, FRAME)), Report)


def damaged(raw):
    def apply(changes, cut):
        changed = bytearray(raw)
        for position, value in changes:
            changed[position] = value
        return bytes(changed[: len(raw) - cut])

    return st.builds(
        apply,
        st.lists(st.tuples(st.integers(0, len(raw) - 1), st.integers(0, 255)), max_size=8),
        st.sampled_from([0, 0, 0, 7, len(raw) // 2]),
    )


@given(st.binary() | damaged(EVERY_KEY.encode()))
def test_damaged_analysis_files(raw):
    with suppress(pmh.InputError):
        assert pmh.Analysis.loads(raw).format == 1


def read_every_way(raw, name):
    with suppress(pmh.InputError):
        table = read_table(raw, name)
        assert mapped_to(pmh.example("diabetes"), table)
        for column in table.columns[:4]:
            for read in (read_numbers, lambda *a: read_categories(*a).codes, lambda t, c, o: read_dates(t, (c,), o)[0]):
                with suppress(pmh.InputError):
                    assert len(read(table, column, Data(detection_limits="half"))) == len(table.cells)


cells = st.sampled_from(
    [
        "",
        "a",
        "B",
        "1",
        "-2.5",
        "1,5",
        "1.234",
        "NA",
        "<1",
        "<",
        "Total",
        "yes",
        "1/2/2020",
        "31 Feb 2020",
        '"',
        "1e999",
        "é",
        " ",
        "²",
        "0001-01-01",
    ]
)
grids = st.builds(
    lambda rows, mark: "\n".join(map(mark.join, rows)).encode(),
    st.lists(st.lists(cells, max_size=4), max_size=6),
    st.sampled_from(",;\t"),
)


@given(st.binary() | st.text().map(str.encode) | grids | damaged(FRAME[:8].to_csv().encode()))
def test_text_files(raw):
    read_every_way(raw, "data.csv")


WRITERS = {
    "xlsx": pd.DataFrame.to_excel,
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "xpt": pyreadstat.write_xport,
    "rds": lambda frame, path: rdata.write_rds(path, frame, compression=None),
}


@pytest.mark.parametrize("ending", WRITERS)
def test_damaged_binary_files(ending, tmp_path):
    WRITERS[ending](FRAME[:8], path := tmp_path / f"data.{ending}")

    @settings(max_examples=settings().max_examples // 15)  # each is read in a process of its own
    @given(damaged(path.read_bytes()))
    def read(raw):
        read_every_way(raw, path.name)

    read()
