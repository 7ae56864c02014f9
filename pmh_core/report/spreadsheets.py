"""Result tables as CSV and Excel files, in which users' text can never become a formula."""

import io
from collections.abc import Callable, Mapping

import pandas as pd

from pmh_core.api import Result
from pmh_core.wording import printable

_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")


def result_tables(result: Result, *, curves: bool = False) -> dict[str, Callable[[], pd.DataFrame]]:
    """By file name, every table that the analysis asks for. Each is worked out when it is called."""
    analysis, models = result.analysis, result.study.models

    def of_each_model(table: Callable[[str], pd.DataFrame]) -> pd.DataFrame:
        return pd.concat({model: table(model) for model in models}, names=["model"]).reset_index("model")

    wanted: dict[str, tuple[object, Callable[[], pd.DataFrame]]] = {
        "validation": (True, lambda: result.validation),
        "scenarios": (True, lambda: result.scenarios),
        "subgroups": (analysis.validation.subgroups, lambda: result.subgroups),
        "decisions": (analysis.decision.thresholds, lambda: result.decisions),
        "uncertainty": (analysis.simulation.draws, lambda: result.uncertainty),
        "tolerance": (analysis.tolerance, lambda: result.tipping_points().table),
        "sensitivity": (analysis.tolerance, result.sensitivity),
        "remedies": (analysis.remedies, lambda: result.remedies().table),
        "calibration_tenths": (curves, lambda: of_each_model(lambda model: result.calibration(model).tenths)),
        "calibration_curve": (curves, lambda: of_each_model(lambda model: result.calibration(model).curve)),
        "calibration_gaps": (
            curves,
            lambda: of_each_model(lambda model: pd.DataFrame([result.calibration(model).gaps])),
        ),
        "roc": (curves, lambda: result.discrimination().roc),
        "auc_over_time": (curves and analysis.outcome.type == "survival", lambda: result.discrimination().over_time),
        "concordance": (curves, lambda: result.discrimination().concordance),
        "accuracy": (curves, result.accuracy),
        "decision_curve": (curves, result.decision_curve),
    }
    return {name: table for name, (asked, table) in wanted.items() if asked}


def _with_text(table: pd.DataFrame, convert: Callable[[str], str]) -> pd.DataFrame:
    table = table.rename(columns=lambda name: convert(str(name)))
    for k, dtype in enumerate(table.dtypes):
        if pd.api.types.is_object_dtype(dtype):
            table.isetitem(k, table.iloc[:, k].map(lambda cell: convert(cell) if isinstance(cell, str) else cell).array)
    return table


def _never_a_formula(text: str) -> str:
    return f"'{printable(text)}" if text.lstrip(" ").startswith(_FORMULA_START) else printable(text)


def to_csv(table: pd.DataFrame) -> bytes:
    """Excel reads text beyond ASCII rightly only after a byte order mark, which other programs dislike."""
    text = _with_text(table, _never_a_formula).to_csv(index=False, lineterminator="\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def to_excel(tables: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        for name, table in tables.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(table.columns), 16)
            for row, cells in enumerate([table.columns.tolist(), *table.to_numpy(object).tolist()]):
                for column, cell in enumerate(cells):
                    if isinstance(cell, str):
                        sheet.write_string(row, column, printable(cell))
                    elif pd.notna(cell):
                        sheet.write_number(row, column, cell)
    return file.getvalue()
