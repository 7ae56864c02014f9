"""An analysis joined with its data: the cohort, the model in use, and the resamples that all results share."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from pmh_core.analysis import Analysis
from pmh_core.data.cohort import Cohort, build_cohort
from pmh_core.data.table import Table
from pmh_core.measures.arrays import Ints
from pmh_core.measures.bootstrap import Resamples
from pmh_core.measures.predictions import Prediction, Predictions
from pmh_core.model.risk import RiskModel, fit_update, published_model


@dataclass(frozen=True, eq=False)
class Study:
    analysis: Analysis
    cohort: Cohort
    models: dict[str, RiskModel]  # "published", and "updated" if the analysis asks for it
    predictions: dict[str, Prediction]  # of each model, from unchanged measurements
    resamples: Resamples

    def __repr__(self) -> str:
        return f"Study({self.cohort!r})"

    @classmethod
    def prepare(cls, analysis: Analysis, table: Table, model: RiskModel | None = None) -> "Study":
        model = model or published_model(analysis)
        return cls.of_cohort(analysis, build_cohort(analysis, table, model.source.uses), model)

    @classmethod
    def of_cohort(cls, analysis: Analysis, cohort: Cohort, model: RiskModel) -> "Study":
        resamples = Resamples(cohort.outcomes, analysis.simulation.resamples, analysis.simulation.seed)
        models, predictions = {"published": model}, {"published": model.predict(cohort)}
        if analysis.model.update != "none":
            unchanged = Predictions.single(predictions["published"], cohort.outcomes.cases)
            update = fit_update(resamples.cohort, unchanged, with_slope=analysis.model.update == "slope")
            models["updated"] = model.recalibrated(*update)
            predictions["updated"] = models["updated"].predict(cohort)
        return cls(analysis, cohort, models, predictions, resamples)

    @property
    def in_use(self) -> str:
        """The model that goes to implementation."""
        return list(self.models)[-1]

    @property
    def model(self) -> RiskModel:
        return self.models[self.in_use]

    def unchanged(self, model: str | None = None) -> Predictions:
        return Predictions.single(self.predictions[model or self.in_use], self.cohort.outcomes.cases)

    def with_analysis(self, analysis: Analysis) -> "Study":
        """For an analysis that differs only in what comes after the model and the resamples."""
        return dataclasses.replace(self, analysis=analysis)

    def without_resamples(self) -> "Study":
        return dataclasses.replace(self, resamples=self.resamples.with_count(0))

    def subset(self, patients: Ints) -> "Study":
        """Some of the patients, resampled among themselves, with the models as they were fitted on all."""
        cohort = self.cohort.subset(patients)
        position = np.empty(len(cohort.table.cells), np.intp)
        position[self.cohort.rows[patients]] = patients
        order = position[cohort.rows]
        predictions = {name: prediction.take(order) for name, prediction in self.predictions.items()}
        resamples = Resamples(cohort.outcomes, self.resamples.count, self.resamples.seed)
        return Study(self.analysis, cohort, self.models, predictions, resamples)
