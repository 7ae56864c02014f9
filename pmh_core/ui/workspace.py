"""One visitor's work. The analysis is the state: widgets only show it and edit it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pmh_core.analysis import Analysis, Data
from pmh_core.data.examples import example, example_table
from pmh_core.data.files import read_table
from pmh_core.data.suggestions import mapped_to
from pmh_core.data.table import Table
from pmh_core.errors import IncompleteError
from pmh_core.measurement.grid import parameters
from pmh_core.model.risk import formula_of
from pmh_core.ui.cache import Cache
from pmh_core.ui.hosting import Holdings, Upload
from pmh_core.ui.matching import matched, pointed_at
from pmh_core.ui.results import CachedResult, Watcher, unseen
from pmh_core.wording import quoted

COHORT = "cohort"
FIRST_EXAMPLE = "diabetes"


@dataclass(eq=False)
class Workspace:
    analysis: Analysis = field(default_factory=lambda: example(FIRST_EXAMPLE))
    holdings: Holdings = field(default_factory=Holdings)
    previous: Analysis | None = None  # work that was replaced, and can be brought back
    touched: bool = False  # whether there is anything to keep in the browser
    fetched: bool = False  # whether the browser has said what it kept
    notices: list[str] = field(default_factory=list)  # shown until the visitor leaves the page
    problems: dict[str, str] = field(default_factory=dict)  # by widget: why its entry was not taken
    shelf: dict[object, Any] = field(default_factory=dict)  # entries set aside, to come back if chosen again
    visited: set[str] = field(default_factory=set)
    faulty: set[str] = field(default_factory=set)  # pages on which something has to be put right
    analyses: int = 0  # how often it has been replaced by another
    editing: bool = False  # whether an edit is why the page is being drawn
    cancelled: object = None

    def edit(self, changes: Mapping[str, Any]) -> None:
        edited = self.analysis.edit(changes)
        columns = {parameter.column for parameter in parameters(edited)}
        # What refers to a predictor or parameter goes with it.
        tidy: dict[str, Any] = {}
        if edited.heterogeneity.keys() != self.analysis.heterogeneity.keys():
            tidy["simulation.correlations"] = [
                c for c in edited.simulation.correlations if {*c[:2]} <= edited.heterogeneity.keys()
            ]
        if edited.remedies and (
            edited.heterogeneity != self.analysis.heterogeneity or edited.remedies.scenario.keys() - columns
        ):
            tidy["remedies.scenario"] = None
        self.analysis, self.touched = edited.edit(tidy) if tidy else edited, True

    def replace(self, analysis: Analysis) -> None:
        if analysis.data.example:
            example_table(analysis.data.example)
        if self._is_own_work() and analysis != self.analysis:
            self.previous = self.analysis
        self.analysis, self.touched, self.problems, self.shelf, self.visited = analysis, True, {}, {}, set()
        self.faulty, self.analyses = set(), self.analyses + 1

    def restore(self, kept: Analysis) -> None:
        """What the browser kept gives way to a link that was just followed, but is not lost."""
        if not self.touched:
            self.replace(kept)
        elif kept != self.analysis:
            self.previous = kept

    def replace_model(self, changes: Mapping[str, Any], development_share: float | None = None) -> None:
        """Another model altogether: the old one's name, split and unused predictors' ranges do not carry over."""
        cleared = {"model.name": None, "model.source": None, "data.development_share": development_share}
        edited = self.analysis.edit(cleared | dict(changes))
        used = formula_of(edited).uses
        varied = {name: own for name, own in edited.heterogeneity.items() if name in used}
        if self._is_own_work() and (self.analysis.model.linear_predictor or self.analysis.model.risk):
            self.previous = self.analysis
        self.edit(cleared | dict(changes) | {"heterogeneity": varied})

    def include(self, part: str, wanted: bool) -> dict[str, Any]:
        """Changes that put tolerance or remedies into the analysis, and so into its report, or set them aside."""
        if not wanted:
            self.shelf[part] = getattr(self.analysis, part)
        return {part: self.shelf.get(part, {}) if wanted else None}

    def include_once(self, part: str) -> None:
        """What the user has looked at goes into the report, unless they took it out."""
        if getattr(self.analysis, part) is None and part not in self.shelf:
            self.edit({part: {}})

    def reread(self, analysis: Analysis) -> None:
        """With another sheet, header row or encoding, which is taken only if the file can be read that way."""
        self.analysis = mapped_to(analysis, self.read(COHORT, self.holdings.uploads[COHORT], analysis.data))

    def open(self, analysis: Analysis) -> None:
        """A saved analysis meets the file that is already uploaded, if any. The path that it names is never opened."""
        upload = None if analysis.data.example else self.holdings.uploads.get(COHORT)
        self.replace(self._fitted_to(analysis, upload) if upload else analysis)

    def attach(self, upload: Upload, reading: Mapping[str, Any]) -> None:
        """Make this the cohort. If it cannot be read, everything stays as it was."""
        fitted = self._fitted_to(self.analysis, upload, reading)
        if self.analysis.data.example:
            self.replace(fitted)
        self.analysis, self.touched, self.holdings.expired, self.visited = fitted, True, False, set()

    def forget(self) -> None:
        self.holdings.uploads = {}
        self.notices = ["Your uploaded files have been dropped from memory. The analysis is kept."]

    @property
    def table(self) -> Table:
        data = self.analysis.data
        if data.example:
            return example_table(data.example)
        if upload := self.holdings.uploads.get(COHORT):
            return self.read(COHORT, upload, data)
        if not data.file:
            raise IncompleteError(
                "There are no data yet.", fix="Choose a file, or an example on the Home page.", part="data"
            )
        why = (
            "was dropped after a time without use"
            if self.holdings.expired
            else "is not here, because patient rows are never stored"
        )
        raise IncompleteError(
            f"The file {quoted(data.file)} {why}.",
            fix="Choose it again; everything else you entered is kept.",
            part="data",
        )

    def read(self, purpose: str, upload: Upload, options: Data) -> Table:
        read_with = options.sheet, options.header_row, options.encoding
        if upload.table is None or upload.read_with != read_with:
            self.holdings.admit(purpose, upload)
            self.holdings.admit(purpose, upload, read_table(upload.raw, upload.name, options))
            upload.read_with, upload.studies, upload.answers = read_with, Cache(1), Cache(32)
        assert upload.table is not None
        return upload.table

    def result(self, watch: Watcher = unseen) -> CachedResult:
        self.holdings.last_seen = time.monotonic()
        if self.analysis.data.example:
            return CachedResult.of_example(self.analysis, watch)
        table, upload = self.table, self.holdings.uploads[COHORT]
        return CachedResult(self.analysis, table, upload.studies, upload.answers, watch)

    def _is_own_work(self) -> bool:
        name = self.analysis.data.example
        return self.analysis != (example(name) if name else Analysis())

    def _fitted_to(self, analysis: Analysis, upload: Upload, reading: Mapping[str, Any] | None = None) -> Analysis:
        self.notices = []
        if analysis.data.fingerprint == upload.digest:
            self.read(COHORT, upload, analysis.data)
            return analysis.edit({"data.file": upload.name})
        pointed = pointed_at(analysis, upload, reading or {})
        fitted, self.notices = matched(analysis, pointed, self.read(COHORT, upload, pointed.data))
        return fitted
