from functools import partial

import streamlit as st

from pmh_core.figures.impact import performance_bands
from pmh_core.report import content, reading, steps
from pmh_core.report.export import ReportFormat, report_bytes
from pmh_core.report.repeat import ANALYSIS_FILE, python_code
from pmh_core.report.spreadsheets import result_tables, to_csv, to_excel
from pmh_core.ui import fields, frame, keeping, session, show
from pmh_core.ui.workspace import Workspace


# A download holds on to the workspace and not to a result, so that forgotten data are really gone.
def report(work: Workspace, file_format: ReportFormat, greyscale: bool) -> bytes:
    return report_bytes(work.result(), file_format, greyscale=greyscale)


def csv(work: Workspace, name: str) -> bytes:
    return to_csv(result_tables(work.result(), curves=True)[name]())


def workbook(work: Workspace) -> bytes:
    return to_excel({name: table() for name, table in result_tables(work.result(), curves=True).items()})


with frame.page("report") as work:
    result, analysis = session.result(), work.analysis
    scenarios = result.simulation.scenarios
    show.lead(
        reading.impact_reading(result.simulation)
        if scenarios
        else reading.validation_reading(result, result.study.in_use)
    )
    downloads = st.container(horizontal=True)
    with st.container(horizontal=True):
        greyscale = st.checkbox("Figures in greyscale", key="grey report", persist_state="session")
        for part in ("tolerance", "remedies"):
            fields.bound(
                st.checkbox,
                f"Include {part}",
                f"include {part}",
                getattr(analysis, part) is not None,
                lambda on, part=part: work.include(part, on),
                disabled=not scenarios and not getattr(analysis, part),
            )
    for table in result_tables(result).values():
        table()  # here, so that a problem shows on the page and not as a failed download
    work.visited.add("report")
    with downloads:
        show.download("Report in Word", partial(report, work, "docx", greyscale), "report.docx", primary=True)
        show.download("Report as HTML", partial(report, work, "html", greyscale), "report.html")
        show.download("All tables in Excel", partial(workbook, work), "tables.xlsx")
        with st.popover("Tables as CSV"):
            for name in result_tables(result, curves=True):
                show.download(f"{name}.csv", partial(csv, work, name), f"{name}.csv")
        show.download("Analysis file", lambda: work.analysis.dumps(), ANALYSIS_FILE)

    opened, tab = show.tabs(
        "report tabs", ["Steps 1 to 6", "Text for a manuscript", "Run this in Python", "Share a link"]
    )
    with tab:
        if opened == "Steps 1 to 6":
            if scenarios:
                show.figure(performance_bands(result.simulation))
            show.blocks(steps.first_six_steps(result))
        elif opened == "Text for a manuscript":
            show.blocks(content.manuscript_text(result))
        elif opened == "Run this in Python":
            show.text(f"Download the analysis file as {ANALYSIS_FILE}, and then:")
            st.code(python_code(analysis), "python")
        else:
            keeping.share_link()
