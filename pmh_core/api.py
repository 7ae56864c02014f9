"""An analysis and its data -> every result. The dashboard, the command line and the report all go through here."""

import copy
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

import pandas as pd

from pmh_core.analysis import Analysis
from pmh_core.data.examples import example_table
from pmh_core.data.files import read_file
from pmh_core.data.table import Table
from pmh_core.decisions import thresholds
from pmh_core.decisions.patient import PatientRisks, patient_risks
from pmh_core.decisions.remedies import Remedies, remedies
from pmh_core.decisions.sensitivity import sensitivity
from pmh_core.decisions.tolerance import TippingPoints, acceptable_region, tipping_points
from pmh_core.engine.accuracy import accuracy
from pmh_core.engine.calibration import Calibration, calibration, scenario_curves
from pmh_core.engine.centres import spread_between
from pmh_core.engine.cross_check import cross_check
from pmh_core.engine.discrimination import Discrimination, discrimination
from pmh_core.engine.simulation import Simulation, simulate, simulate_subgroups
from pmh_core.engine.study import Study
from pmh_core.engine.uncertainty import combined_uncertainty
from pmh_core.engine.validation import COLUMNS, Validation, validate, validate_subgroups
from pmh_core.errors import IncompleteError, InputError
from pmh_core.measurement.grid import Scenario, scenario_from
from pmh_core.measurement.paired import PairedEstimate, estimate_from_pairs
from pmh_core.model import fitting
from pmh_core.model.external import external_model
from pmh_core.parallel import Progress, stage, unwatched
from pmh_core.wording import quoted

OTHER_DATA = "These are not the data that the analysis was saved with, so its numbers will differ."
DataLike = pd.DataFrame | Table | str | Path
Answer = TypeVar("Answer")


class Result:
    """The tables of one analysis. Those beyond `validation` and `scenarios` are worked out when first asked for."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.analysis = study.analysis
        self.progress: Progress = unwatched  # of whatever is worked out next
        self._answers: dict[tuple[object, str], Any] = {}

    def __repr__(self) -> str:
        return f"Result({self.study.cohort.outcomes.patients:,} patients, {len(self.simulation.scenarios)} scenarios)"

    @property
    def model_in_use(self) -> str:
        """As text calls it: "updated model"."""
        return f"{self.analysis.called(self.study.in_use)} model"

    def compute(self, job: Callable[..., Answer], *arguments: object) -> Answer:
        """job(study, *arguments), once."""
        key = job, repr(arguments)
        if key not in self._answers:
            self._answers[key] = job(self.study, *arguments, progress=self.progress)
        answer: Answer = self._answers[key]
        return answer

    @property
    def overall(self) -> Validation:
        return self.compute(validate)

    @property
    def by_group(self) -> Validation:
        return self.compute(validate_subgroups)

    @property
    def simulation(self) -> Simulation:
        return self.compute(simulate)

    @property
    def validation(self) -> pd.DataFrame:
        if self.by_group.table.empty:
            return self.overall.table.copy()
        return pd.concat([self.overall.table, self.by_group.table[COLUMNS]], ignore_index=True)

    @property
    def scenarios(self) -> pd.DataFrame:
        return self.simulation.table.copy()

    @property
    def subgroups(self) -> pd.DataFrame:
        return self.by_group.table.copy()

    @property
    def decisions(self) -> pd.DataFrame:
        return self._copy_of(thresholds.decisions)

    @property
    def uncertainty(self) -> pd.DataFrame:
        return self._copy_of(combined_uncertainty)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.data_notes + self.overall.notes + self.by_group.notes + self.simulation.notes

    @property
    def data_notes(self) -> tuple[str, ...]:
        cohort, saved = self.study.cohort, self.analysis.data.fingerprint
        notes = ["The patients are synthetic."] if cohort.table.synthetic else []
        if saved and cohort.table.digest and saved != cohort.table.digest:
            notes.append(OTHER_DATA)
        return (*notes, *cohort.notes)

    def calibration(self, model: str | None = None) -> Calibration:
        if model not in (None, *self.study.models):
            raise InputError(f"There is no {quoted(model)} model.", fix=f"Use one of {list(self.study.models)}.")
        return self._copy_of(calibration, model or self.study.in_use)

    def discrimination(self) -> Discrimination:
        return self._copy_of(discrimination)

    def accuracy(self) -> pd.DataFrame:
        return self._copy_of(accuracy)

    def decision_curve(self) -> pd.DataFrame:
        return self._copy_of(thresholds.decision_curve)

    def spread_between_groups(self) -> pd.DataFrame:
        return spread_between(self.by_group.table, self.analysis.validation.subgroups)

    def cross_check(self) -> pd.DataFrame:
        return self._copy_of(cross_check)

    def scenario_calibration(self, scenario: Mapping[str, float]) -> pd.DataFrame:
        return self._copy_of(scenario_curves, self._scenario(scenario))

    def scenarios_by_group(self) -> pd.DataFrame:
        tables = {name: simulation.table for name, simulation in self.compute(simulate_subgroups).items()}
        if not tables:
            raise IncompleteError("No subgroup is large enough.", fix="Name columns under [validation] subgroups.")
        return pd.concat(tables, names=["group"]).reset_index("group").reset_index(drop=True)

    def decision_band(self) -> pd.DataFrame:
        return self._copy_of(thresholds.decision_band)

    def reclassification(self, scenario: Mapping[str, float]) -> pd.DataFrame:
        return self._copy_of(thresholds.reclassification, self._scenario(scenario))

    def patient(self, values: Mapping[str, float | str]) -> PatientRisks:
        return patient_risks(self.study, values)

    def tipping_points(self) -> TippingPoints:
        return self._copy_of(tipping_points)

    def acceptable_region(self, predictor: str, first: str = "psi", second: str = "sigma") -> pd.DataFrame:
        return self._copy_of(acceptable_region, predictor, first, second)

    def sensitivity(self) -> pd.DataFrame:
        return self._copy_of(sensitivity)

    def remedies(self) -> Remedies:
        return self._copy_of(remedies)

    def _copy_of(self, job: Callable[..., Answer], *arguments: object) -> Answer:
        """What the caller may edit, without changing the next answer."""
        return copy.deepcopy(self.compute(job, *arguments))

    def _scenario(self, values: Mapping[str, float]) -> Scenario:
        return scenario_from(self.analysis, values)


def table_for(analysis: Analysis, data: DataLike | None = None) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return Table.from_frame(data)
    if data is None and analysis.data.example:
        return example_table(analysis.data.example)
    if not isinstance(path := data if data is not None else analysis.data_path, str | Path):
        raise IncompleteError(
            "There are no data.", fix="Give a data file or a DataFrame, or name a file under [data].", part="data"
        )
    return read_file(path, analysis.data)


def run(
    analysis: Analysis, data: DataLike | None = None, *, model: Any = None, progress: Progress = unwatched
) -> Result:
    """Validate the model, and simulate every scenario.

    `data` is a DataFrame or a path; left out, the analysis's own file is read. `model` replaces the formula with a
    fitted lifelines, scikit-survival or scikit-learn model, or a function from a DataFrame to risks. `progress` is
    called with the share done. Bad input raises InputError.
    """
    if not isinstance(analysis, Analysis):
        raise InputError("The first argument is not an analysis.", fix="Open one with pmh.Analysis.load(path).")
    table = table_for(analysis, data)
    result = Result(Study.prepare(analysis, table, None if model is None else external_model(model, analysis, table)))
    for job, start, stop in ((simulate, 0, 0.7), (validate, 0.7, 0.8), (validate_subgroups, 0.8, 1)):
        result.progress = stage(progress, start, stop)
        result.compute(job)
    result.progress = unwatched
    return result


def fit(analysis: Analysis, data: DataLike, method: fitting.Method, *, share: float | None = None) -> Analysis:
    """The analysis with a model fitted on its predictors: in development data, or in a random share of these."""
    return fitting.fit_model(analysis, table_for(analysis, data), method, share)


def estimate(
    pairs: DataLike, validation: str, implementation: str, scale: Literal["linear", "log"] = "linear"
) -> PairedEstimate:
    """ψ, θ and σε from two columns that hold the same patients' measurements."""
    return estimate_from_pairs(table_for(Analysis(), pairs), validation, implementation, scale)
