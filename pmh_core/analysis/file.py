"""One TOML file holds everything the user chose, and no patient rows."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w
from pydantic import Field, PrivateAttr, ValidationError

from pmh_core.analysis.base import Name, Section
from pmh_core.analysis.messages import explain
from pmh_core.analysis.scenarios import Decision, Heterogeneity, Remedies, Simulation, Tolerance
from pmh_core.analysis.setup import Data, Model, Outcome, Predictor, Target, Validation
from pmh_core.errors import InputError
from pmh_core.limits import Limit
from pmh_core.wording import quoted

FORMAT = 1
FITTED_ON = "Fitted on"  # how the source of a fitted model begins
_UNIT_IN_NAME = re.compile(
    r"[,(\[]\s*((?:[kmnpuµμ]?(?:g|mol|eq|i?u)|ml)/[\w²/. ]{1,14}?|mmHg|years|kg|g|cm|mm|bpm|%|°C)[)\]]?$", re.IGNORECASE
)


class Analysis(Section):
    format: Literal[1] = 1
    title: str = Field("", title="Title", description="Heads the report.")
    data: Data = Data()
    target: Target = Target()
    outcome: Outcome = Outcome()
    predictors: dict[Name, Predictor] = Field({})
    model: Model = Model()
    validation: Validation = Validation()
    heterogeneity: dict[Name, Heterogeneity] = Field({})
    simulation: Simulation = Simulation()
    decision: Decision = Decision()
    tolerance: Tolerance | None = None
    remedies: Remedies | None = None
    _folder: Path | None = PrivateAttr(None)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read an analysis file. Its data file is looked for relative to it."""
        analysis = cls.loads(read_bytes(Path(path), Limit.ANALYSIS_KB, 1000))
        analysis._folder = Path(path).resolve().parent
        return analysis

    @classmethod
    def loads(cls, text: str | bytes) -> Self:
        """Read an analysis from its text. It belongs to no folder, so it can never cause a path to be opened."""
        Limit.ANALYSIS_KB.check(len(text) / 1000)
        try:
            tables = tomllib.loads(text.decode("utf-8-sig") if isinstance(text, bytes) else text)
        except (ValueError, RecursionError) as error:
            detail = error if isinstance(error, tomllib.TOMLDecodeError) else "it is not TOML text in UTF-8"
            raise InputError(
                f"The analysis file is damaged, or is not an analysis file: {detail}.",
                fix="Choose a .toml file saved by PMH, or correct that place in a text editor.",
            ) from None
        if "format" not in tables:
            raise InputError("The file has no format line.", fix=f"An analysis file starts with: format = {FORMAT}")
        if isinstance(tables["format"], int) and tables["format"] > FORMAT:
            raise InputError(
                f"The analysis file is in format {tables['format']}, and this PMH reads up to format {FORMAT}.",
                fix="Update PMH to open it.",
            )
        return cls.from_dict(tables)

    @classmethod
    def from_dict(cls, tables: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(tables)
        except ValidationError as error:
            raise explain(error, cls) from None

    def dumps(self) -> str:
        tables = self.model_dump(exclude_defaults=True, exclude_none=True)
        if "outcome" in tables:
            tables["outcome"] = {"type": self.outcome.type} | tables["outcome"]
        return tomli_w.dumps({"format": FORMAT} | tables, multiline_strings=True)

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.dumps(), encoding="utf-8")

    def edit(self, changes: Mapping[str, Any]) -> Self:
        """A checked copy with changes such as {"simulation.seed": 2}. None puts a key back to its default."""
        tables = self.model_dump(exclude_none=True)
        for path, value in changes.items():
            *parents, key = path.split(".")
            table = tables
            for parent in parents:
                table[parent] = dict(table.get(parent, {}))
                table = table[parent]
            if value is None:
                table.pop(key, None)
            else:
                table[key] = value
        edited = self.from_dict(tables)
        edited._folder = self._folder
        return edited

    @property
    def data_path(self) -> Path | None:
        return self._folder / self.data.file if self._folder and self.data.file else None

    def called(self, model: str) -> str:
        """How text calls the `published` or the `updated` model. One that PMH fitted has not been published."""
        fitted = self.data.development_share or self.model.source.startswith(FITTED_ON)
        return "fitted" if fitted and model == "published" else model

    def label(self, predictor: str) -> str:
        return self.predictors.get(predictor, Predictor()).label or predictor.replace("_", " ")

    def unit(self, predictor: str) -> str:
        """As stated, or else as the name of its column shows it, unless the values are converted."""
        own = self.predictors[predictor]
        in_name = _UNIT_IN_NAME.search(own.column or "") if own.factor == 1 and own.yes is None else None
        return own.unit or (in_name[1] if in_name else "")


def read_bytes(path: Path, limit: Limit, unit: int) -> bytes:
    try:
        limit.check(path.stat().st_size / unit)
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{quoted(path.name)} cannot be read from {path.parent}: {error.strerror}.", fix="Check the path."
        ) from None
