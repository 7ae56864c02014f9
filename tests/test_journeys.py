"""Journeys in real Chromium, against the real server."""

import io
import re

import cohorts
import docx
import numpy as np
import pandas as pd
import plain
import pytest
from browser import Visitor, free_port, serve
from playwright.sync_api import expect

import pmh_core as pmh


def lead(visitor):
    return visitor.main.locator(".pmh-lead").first.inner_text()


def oe_in_table(visitor, *scenario):
    rows = [row.split("\t") for row in visitor.main.locator("table").last.locator("tbody tr").all_inner_texts()]
    return next(row[len(scenario)].split()[0] for row in rows if tuple(row[: len(scenario)]) == scenario)


def test_upload_type_a_model_and_walk_the_seven_steps(visitor, tmp_path):
    frame = cohorts.cohort(patients=900)
    frame.to_csv(tmp_path / "cohort.csv", index=False)
    before, after = (
        plain.measures(*plain.follow_up(frame), cohorts.risk("survival", f))
        for f in (frame, frame.assign(x=-0.5 + 0.8 * frame["x"]))
    )

    visitor.open("data").upload(tmp_path / "cohort.csv").sees("No horizon is given").type("Horizon", 5).sees(
        "Of 900 patients"
    )
    visitor.click("Next", "link").type("Formula", "0.8*x + 0.4*z + 0.5 smoker").sees(
        "nothing between “0.5” and “smoker”"
    )
    visitor.type("Formula", "0.8*x + 0.4*z + 0.5*smoker").type("Baseline at the horizon", 80).sees("not possible")
    visitor.type("Baseline at the horizon", 0.8).click("Next", "link")
    assert visitor.metric("O/E") == f"{before['oe']:.2f}"

    visitor.click("Next", "link").field("Outcome").fill("A synthetic event")  # and straight on, without leaving the box
    visitor.click("Next", "link").type("x in practice", "By telephone").sees("The procedure differs for x")
    visitor.click("Next", "link").sees("leans most on x").tick("x").click("Next", "link").sees("W = ψ + θ·X + ε")
    visitor.click("Next", "link").type("Shift ψ, from", -0.5).type("Scale θ, from", 0.8).sees("becomes")
    visitor.click("Next", "link").sees("underestimated by up to").tab("Table")
    assert oe_in_table(visitor, "−0.5", "0.8", "0") == f"{after['oe']:.2f}"

    visitor.click("Next", "link").sees("A synthetic event").sees("By telephone")
    saved = pmh.Analysis.loads(visitor.download("Analysis file"))
    visitor.click("Tables as CSV")
    pd.testing.assert_frame_equal(
        pd.read_csv(io.BytesIO(visitor.download("scenarios.csv"))), pmh.run(saved, frame).scenarios, check_dtype=False
    )
    visitor.page.keyboard.press("Escape")
    assert docx.Document(io.BytesIO(visitor.download("Report in Word"))).inline_shapes
    assert all(url.startswith((visitor.url, "data:", "blob:")) for url in visitor.requests)


def test_the_real_cohort(visitor, shared):
    visitor.open("data").upload(shared / "data" / "nagala.csv").sees("Of 15,464 patients, 192 had the event").go(
        "Validation"
    )
    assert (visitor.metric("O/E"), visitor.metric("O/E", "updated")) == ("2.15", "0.98")
    visitor.go("5 Ranges").sees("BMI 22.1 becomes 18.9 to 22.1").go("6 Simulate").tab("Table")
    assert oe_in_table(visitor, "−1", "0.9", "0") == "1.49"
    expect(visitor.page.locator("body")).not_to_contain_text("ynthetic")


def test_hazard_ratios_on_an_excel_file_with_a_title_and_status_1_and_2(visitor, tmp_path):
    frame = cohorts.cohort(patients=900).assign(age=lambda f: (60 + 10 * f["x"]).round())
    sheet = pd.DataFrame(
        {"Age": frame["age"], "Site": frame["site"], "Years of follow-up": frame["time"], "Status": 2 - frame["status"]}
    )
    with pd.ExcelWriter(tmp_path / "cohort.xlsx") as writer:
        sheet.to_excel(writer, index=False, startrow=2)
        writer.sheets["Sheet1"].write(0, 0, "Synthetic validation cohort")
    risk = 1 - 0.75 ** (2.2 ** ((frame["age"] - 60) / 10) * 1.3 ** (frame["site"] == "B"))

    visitor.open("data").upload(tmp_path / "cohort.xlsx").sees("Say which value means the event")
    visitor.choose("Value that means the event", "1 ·").type("Horizon", 5).go("Model")
    visitor.type(
        "Paste the paper's table: a name and a number on each line", "Age, per 10 years\t2.2 (1.9 to 2.5)\nSite: B\t1.3"
    )
    visitor.click("Use this table").sees("coefficients or ratios").tick("Hazard ratios").click("Use this table")
    visitor.tick("Yes, each at a value").type("Centre of age", 60).choose("The paper prints it as a", "risk").type(
        "Baseline at the horizon", 0.25
    )
    visitor.sees("Falls to the reference: A, C, D").tick("Test patient: type the paper's worked example").type(
        "Age", 70
    ).choose("Site", "B")
    visitor.sees(f"a risk of {100 * (1 - 0.75 ** (2.2 * 1.3)):.2f}%").go("Validation")
    expected = plain.measures(*plain.follow_up(frame), risk.to_numpy())
    assert (visitor.metric("O/E"), visitor.metric("AUC")) == (
        f"{expected['oe']:.2f}",
        f"{expected['auc']:.3f}",
    )


def test_editing_a_cell_of_the_table_edits_the_formula(visitor):
    visitor.open("model")
    editor = visitor.page.locator(".gdg-input")
    for _ in range(20):  # the grid is a canvas, which gives no sign of when it is ready
        box = visitor.main.get_by_test_id("stDataFrame").bounding_box()
        visitor.page.mouse.click(box["x"] + 0.8 * box["width"], box["y"] + 50)  # once to select, again to edit
        visitor.page.wait_for_timeout(1000)
        if editor.is_visible():
            break
    editor.fill("0.05")
    visitor.page.wait_for_timeout(500)
    visitor.page.keyboard.press("Enter")
    expect(visitor.field("Formula")).to_have_value(re.compile(r"^0.05\*age\s+\+ 0.124\*bmi"))
    visitor.settle().go("Data").go("Model")
    expect(visitor.field("Formula")).to_have_value(re.compile(r"^0.05\*age"))


def test_save_reload_and_reopen(browser, server, visitor, tmp_path):
    cohorts.cohort(patients=900).to_csv(tmp_path / "cohort.csv", index=False)
    cohorts.cohort(patients=500).rename(columns={"x": "Baseline x"}).to_csv(tmp_path / "other.csv", index=False)
    cohorts.analysis(heterogeneity={"x": {"psi": [-0.5, 0], "sigma": [0, 1]}}, data__file="cohort.csv").save(
        tmp_path / "first.toml"
    )
    visitor.open().upload(tmp_path / "first.toml").go("Data").sees("Choose it again").upload(tmp_path / "cohort.csv")
    visitor.go("1 Target").type("Setting", "A clinic").go("6 Simulate")
    visitor.main.get_by_role("slider").first.press("ArrowLeft")
    reading = lead(visitor.settle())
    (tmp_path / "saved.toml").write_bytes(visitor.download("Save"))

    visitor.page.reload()
    visitor.settle().sees("“cohort.csv” is not here").go("Data").upload(tmp_path / "cohort.csv").go("1 Target")
    expect(visitor.field("Setting")).to_have_value("A clinic")
    assert lead(visitor.go("6 Simulate")) == reading

    other = (
        Visitor(browser, server).open("data").upload(tmp_path / "cohort.csv").go("Home").upload(tmp_path / "saved.toml")
    )
    assert lead(other.go("6 Simulate")) == reading
    other.go("Data").upload(tmp_path / "other.csv").sees("not the data that the analysis was saved with").sees(
        "Of 500 patients"
    )
    other.context.close()


def test_a_link_restores_an_example_and_never_carries_an_upload(browser, server, visitor, tmp_path):
    visitor.open().click("Breast cancer").sees("The published model, in 686 patients")
    visitor.main.get_by_role("slider").nth(1).press("ArrowRight")
    reading, link = lead(visitor.settle()), visitor.tab("Settings").main.locator("code").inner_text()
    student = Visitor(browser, server).open(link.removeprefix(f"{server}/"))
    assert lead(student) == reading
    expect(student.page).to_have_url(f"{server}/simulate")
    student.open(link.removeprefix(f"{server}/")[:-20]).sees("damaged or cut short").context.close()

    x = np.linspace(5, 60, 50)
    pd.DataFrame({"pathology": x, "imaging": 2 + 0.9 * x + np.sin(x)}).to_csv(tmp_path / "pairs.csv")
    visitor.go("5 Ranges").tab("From paired").upload(tmp_path / "pairs.csv").choose(
        "Measured as at validation", "pathology"
    )
    visitor.choose("Measured as in practice", "imaging").sees("From 50 pairs").click("Use this estimate")
    visitor.go("7 Report").sees("Estimated from 50 pairs").tab("Share a link").sees("There is a link only for")


def test_own_work_comes_back_after_an_example(visitor):
    visitor.open("target").type("Setting", "My own words").go("Home").click("Transfusion").click(
        "Back to my earlier work"
    ).go("1 Target")
    expect(visitor.field("Setting")).to_have_value("My own words")


def test_a_slider_redraws_the_figure_and_the_axes_hold_still(visitor):
    def state():
        return visitor.page.evaluate(
            """() => {
                const {data, layout} = document.querySelector('.js-plotly-plot');
                return [data[1].y, layout.xaxis.range, layout.yaxis.range, layout.yaxis2.range];
            }"""
        )

    for page in ("", "simulate"):
        visitor.open(page).sees("underestimated by up to")
        band, *axes = state()
        visitor.main.get_by_role("slider").last.press("ArrowRight")
        visitor.settle()
        assert state()[0] != band and state()[1:] == axes
    visitor.tick("Scale θ", last=True)
    expect(visitor.main.locator(".xtitle")).to_have_text("Scale θ")


def test_users_text_stays_text_on_every_page(visitor, tmp_path):
    nasty = "![x](http://127.0.0.1:9/a.png) a*b + c*d <b>$e$</b> :smile: www.x.invalid"
    cohorts.cohort(patients=900).rename(columns={"x": nasty, "site": nasty + "2"}).to_csv(
        tmp_path / "a_b_c.csv", index=False
    )
    predictor = {"column": nasty, "label": nasty, "unit": nasty, "typical": 50}
    cohorts.analysis(
        predictors__x=predictor,
        heterogeneity={"x": {"psi": [-1, 0], "source": nasty}},
        decision__thresholds=[0.3],
        validation__subgroups=[nasty + "2"],
        target__outcome=nasty,
    ).save(tmp_path / "a.toml")
    visitor.open().upload(tmp_path / "a.toml").go("Data").upload(tmp_path / "a_b_c.csv")
    for title in (
        "Data",
        "Model",
        "Validation",
        "2 Procedures",
        "3 Predictor",
        "4 Measurement",
        "5 Ranges",
        "6 Simulate",
        "7 Report",
        "Decisions",
        "Tolerance",
        "Remedies",
    ):
        visitor.go(title)
        text = visitor.main.inner_text().replace("\u2060", "")
        assert nasty in text or title == "Decisions", title
        assert visitor.main.locator("img, .katex, a[href*='x.invalid']").count() == 0, title
    assert all(url.startswith((visitor.url, "data:", "blob:")) for url in visitor.requests)


@pytest.mark.parametrize(
    "command", [None, ["{python}", "-m", "streamlit", "run", "{app}", "--server.port={port}"]], ids=["pmh", "streamlit"]
)
def test_a_deep_link_works_on_a_fresh_server(browser, tmp_path, command):
    with serve(tmp_path, command) as (url, _):
        someone = Visitor(browser, url).open("simulate").sees("underestimated by up to")
        expect(someone.sidebar.get_by_role("link")).to_have_count(17)
        someone.context.close()


def test_what_was_typed_outlives_the_session_as_after_a_long_sleep(browser, tmp_path):
    port = free_port()
    with serve(tmp_path, port=port) as (url, _):
        someone = Visitor(browser, url).open("target").type("Setting", "Before the nap")
    with serve(tmp_path, port=port):
        someone.page.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=90_000)
        someone.settle().go("7 Report").sees("Before the nap").context.close()


def test_a_figure_downloads(visitor):
    visitor.open("simulate").click("Download figure")
    assert visitor.download("PDF").startswith(b"%PDF")


def test_a_click_while_the_analysis_is_being_restored_changes_nothing(visitor):
    visitor.open("ranges").tab("From a preset").choose("Published comparison", "BMI: self-reported, United States")
    reading = lead(visitor.click("Use this preset").go("6 Simulate"))
    for _ in range(6):
        visitor.page.reload()
        visitor.page.get_by_role("tab", name="Table").click()
        expect(visitor.settle().main.locator(".pmh-lead").first).to_have_text(reading, timeout=5000)
