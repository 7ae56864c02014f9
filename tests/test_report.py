import base64
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import cohorts
import docx
import openpyxl
import pandas as pd
import pytest
from cohorts import KINDS, pick, validation
from PIL import Image

import pmh_core as pmh
from pmh_core.figures.description import Figure, Points
from pmh_core.figures.files import to_file
from pmh_core.figures.impact import performance_bands
from pmh_core.figures.screen import to_plotly
from pmh_core.report import advice, manuscript, reading
from pmh_core.report.blocks import Paragraph, TextTable
from pmh_core.report.content import build_report
from pmh_core.report.export import report_bytes
from pmh_core.report.spreadsheets import result_tables, to_csv, to_excel

EVERYTHING = {
    "heterogeneity": {"x": {"psi": [-0.5, 0], "sigma": [0, 1]}},
    "validation__subgroups": ["site"],
    "decision__thresholds": [0.3],
    "tolerance": {},
    "remedies": {},
    "simulation__draws": 100,
    "model__update": "baseline",
}
NASTY = "=<img src=x onerror=alert(1)> **b** [a](http://x.invalid) $x^2$ 体重 Ж\x07"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def word_text(raw):
    document = docx.Document(io.BytesIO(raw))
    return "\n".join(
        [p.text for p in document.paragraphs] + [c.text for t in document.tables for row in t.rows for c in row.cells]
    )


@pytest.fixture(scope="module", params=KINDS)
def result(request):
    return pmh.run(cohorts.analysis(request.param, **EVERYTHING), cohorts.cohort(request.param, 1500))


def test_both_renderers_carry_all_of_the_content(result):
    report, page, word = (
        build_report(result),
        Page(report_bytes(result, "html")),
        word_text(report_bytes(result, "docx")),
    )
    texts = [b.text for b in report.blocks if isinstance(b, Paragraph)] + [
        b.caption for b in report.blocks if isinstance(b, Figure)
    ]
    texts += [cell for b in report.blocks if isinstance(b, TextTable) for cell in b.cells.to_numpy().ravel()]
    assert all(text in page.text and text in word for text in texts)
    for heading in (
        "Summary",
        "1 Target",
        "7 Report",
        "By site",
        "Decisions",
        "Tolerance",
        "Remedies",
        "Methods",
        "Limitations",
    ):
        assert heading in page.text
    assert all(
        attributes.get("src", "data:").startswith("data:") and "href" not in attributes for _, attributes in page.tags
    )


def test_the_numbers_in_the_text_are_those_in_the_tables(result):
    text = " ".join(manuscript.results(result))
    cells = {
        cell
        for block in build_report(result).blocks
        if isinstance(block, TextTable)
        for cell in block.cells.to_numpy().ravel()
    }
    for model in ("published", "updated"):
        for measure, digits in (("oe", 2), ("slope", 2), ("auc", 3), ("ipa", 3)):
            shown = "{} ({} to {})".format(
                *(f"{validation(result, measure, c, model):.{digits}f}" for c in ("estimate", "lower", "upper"))
            )
            assert shown in cells and shown in text.replace("95% CI ", "")
    oe = result.scenarios.query("measure == 'oe'")["estimate"]
    assert f"O/E {oe.min():.2f} to {oe.max():.2f}" in text
    assert f"underestimated by up to {100 * (1 - 1 / oe.max()):.0f}%" in text
    assert f"{validation(result, 'events'):,.0f} had the event" in text


def test_the_report_holds_what_repeats_it_and_no_patient(result):
    blocks = build_report(result).blocks
    saved = next(b.text for b in blocks if isinstance(b, Paragraph) and b.text.startswith("format = 1"))
    assert pmh.run(pmh.Analysis.loads(saved), result.study.cohort.table).scenarios.equals(result.scenarios)
    text = Page(report_bytes(result, "html")).text
    assert result.study.cohort.table.fingerprint in text and "numpy " in text
    dots = [
        mark
        for b in blocks
        if isinstance(b, Figure)
        for panel in b.panels
        for mark in panel.marks
        if isinstance(mark, Points)
    ]
    assert max(len(mark.x) for mark in dots) <= 10


@pytest.mark.parametrize(
    ("psi", "risk", "other", "decisions"),
    [(-0.5, "underestimated", "overestimated", "more"), (0.5, "overestimated", "underestimated", "fewer")],
)
def test_the_wording_follows_the_direction(psi, risk, other, decisions):
    frame = cohorts.cohort(patients=3000)
    result = pmh.run(cohorts.analysis(heterogeneity={"x": {"psi": psi}}, decision__thresholds=[0.3]), frame)
    already = pmh.run(cohorts.analysis(), frame.assign(x=frame["x"] + psi))
    for text in (
        reading.impact_reading(result.simulation),
        advice.remedies_reading(result.remedies()),
        reading.validation_reading(already, "published"),
        manuscript.results(already)[0],
    ):
        assert risk in text and other not in text
    predicted, occur = map(
        float,
        re.search(r"(\d+) predicted per 1,000 where (\d+) occur", reading.impact_reading(result.simulation)).groups(),
    )
    assert occur / predicted == pytest.approx(pick(result.scenarios, measure="oe"), abs=0.01)
    assert f"{decisions} events are missed" in advice.decisions_reading(result.decisions, 0.3)


@pytest.mark.parametrize(
    ("keys", "words"),
    [({"psi": 1}, "barely changes"), ({"sigma": 1}, "gets worse"), ({"with_event": {"psi": 1}}, "improves")],
)
def test_the_wording_follows_the_ranking(keys, words):
    assert words in reading.impact_reading(
        pmh.run(cohorts.analysis(heterogeneity={"x": keys}), cohorts.cohort()).simulation
    )


def test_an_empty_step_is_flagged_and_a_filled_one_is_not():
    def flags(result):
        return [b.text for b in build_report(result).blocks if isinstance(b, Paragraph) and b.style == "flag"]

    assert len(flags(pmh.run(cohorts.analysis(), cohorts.cohort()))) == 8  # the summary and each of the seven steps
    assert flags(pmh.run(pmh.example("breast"))) == []
    assert flags(pmh.run(pmh.example("diabetes"))) == [
        "The patients are synthetic. These results describe no real population."
    ]


def test_users_text_stays_text_in_every_output():
    changes = {
        "title": NASTY,
        "target__outcome": NASTY,
        "predictors__x": {"column": "x", "label": NASTY, "unit": NASTY},
        "validation__subgroups": [NASTY],
    }
    result = pmh.run(
        cohorts.analysis(**EVERYTHING | changes), cohorts.cohort(patients=1500).rename(columns={"site": NASTY})
    )
    shown, page = NASTY[:-1], Page(report_bytes(result, "html"))
    assert shown in page.text and shown in word_text(report_bytes(result, "docx"))
    assert not any("onerror" in attributes for _, attributes in page.tags)
    drawn = [base64.b64decode(attributes["src"].split(",")[1]) for tag, attributes in page.tags if tag == "img"]
    assert any("<img" in "".join(ElementTree.fromstring(svg).itertext()) for svg in drawn)
    assert any("$x^2$" in "".join(ElementTree.fromstring(svg).itertext()) for svg in drawn)
    title = to_plotly(performance_bands(result.simulation)).to_dict()["layout"]["xaxis"]["title"]["text"]
    assert "<" not in title and "$" not in title

    assert pd.read_csv(io.BytesIO(to_csv(result.validation)))["group"].iloc[-1].startswith(f"'{shown}")
    book = openpyxl.load_workbook(
        io.BytesIO(to_excel({name: table() for name, table in result_tables(result, curves=True).items()}))
    )
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    assert any(str(cell.value).startswith(shown) for cell in cells)


@pytest.mark.parametrize(("width", "millimetres"), [("single", 85), ("double", 175)])
def test_figure_files(result, width, millimetres):
    figure = performance_bands(result.simulation)
    image = Image.open(io.BytesIO(to_file(figure, "png", width, greyscale=True)))
    assert image.width == pytest.approx(millimetres / 25.4 * 300, abs=1) and image.info["dpi"][0] == pytest.approx(
        300, abs=0.01
    )
    assert image.convert("RGB").convert("HSV").getextrema()[1] == (0, 0)
    assert to_file(figure, "pdf", width).startswith(b"%PDF") and b"<svg" in to_file(figure, "svg", width)


def test_the_bands_run_from_the_lowest_to_the_highest(result):
    for inverse in (False, True):
        panel = performance_bands(result.simulation, inverse=inverse).panels[0]
        own = result.scenarios.query("measure == 'oe'").groupby("sigma_x")
        expected = [own["lower"].min(), own["upper"].max(), own["estimate"].min(), own["estimate"].max()]
        expected = [1 / expected[k] for k in (1, 0, 3, 2)] if inverse else expected
        assert [list(end) for band in panel.marks[:2] for end in (band.low, band.high)] == [
            pytest.approx(list(end)) for end in expected
        ]
        assert panel.y.log
    low, high = performance_bands(result.simulation).panels[1].y.limits
    assert high - low >= 0.15  # so an AUC change of 0.005 cannot fill the panel


def test_a_model_that_pmh_fitted_is_not_called_published(tmp_path):
    frame = cohorts.cohort()
    pmh.write_report(pmh.run(pmh.fit(cohorts.analysis(), frame, "cox", share=0.5), frame), tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The fitted model predicted" in text and "published" not in text.lower()
