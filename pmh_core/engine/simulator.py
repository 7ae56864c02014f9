"""The predictions that the model would give in a scenario."""

from collections.abc import Callable, Iterable

import numpy as np

from pmh_core.analysis.scenarios import correlation_matrix
from pmh_core.engine.study import Study
from pmh_core.errors import InputError
from pmh_core.measurement.error_model import ErrorModel
from pmh_core.measurement.grid import EVENT_RATE, Scenario
from pmh_core.measurement.nodes import node_count, normal_nodes
from pmh_core.measures.arrays import Floats
from pmh_core.measures.predictions import Prediction, Predictions
from pmh_core.model.risk import UndefinedRiskError
from pmh_core.wording import listing, number, quoted

CASES, OTHERS = 0, 1
_NODE_STREAM = 2**40  # apart from the streams of the blocks of resamples
# Applied to the measurements before the model sees them: (values by predictor, which part) -> values
Correction = Callable[[dict[str, Floats], int], dict[str, Floats]]


class Simulator:
    """Holds what scenarios share: the nodes of the random errors, and the part of the formula that does not vary."""

    def __init__(self, study: Study, scenarios: Iterable[Scenario], *, node_scale: float = 1) -> None:
        analysis, cohort = study.analysis, study.cohort
        scenarios = list(scenarios)
        names = list(dict.fromkeys(p.predictor for scenario in scenarios for p in scenario if p.predictor))
        self.study = study
        self.errors = [ErrorModel.of(analysis, cohort, name) for name in names]
        self.parts = cohort.outcomes.parts
        self._outputs = [study.model.source.bind(cohort, part, names) for part in self.parts]
        self._nodes: list[dict[str, Floats]] = [{}, {}]
        if random := [error.name for error in self.errors if any(map(error.is_random, scenarios))]:
            correlation = correlation_matrix(random, analysis.simulation.correlations)
            generator = np.random.default_rng([study.resamples.seed, _NODE_STREAM])
            for k, part in enumerate(self.parts):
                order = np.argsort(study.predictions["published"].score[part])
                rank = np.empty_like(order)
                rank[order] = np.arange(len(order))
                nodes = max(2, int(node_scale * node_count(len(order), len(random))))
                self._nodes[k] = dict(zip(random, normal_nodes(rank, correlation, nodes, generator), strict=True))

    def changes_nothing(self, scenario: Scenario) -> bool:
        neutral = all(error.is_neutral(scenario) and error.is_neutral(scenario, True) for error in self.errors)
        return neutral and EVENT_RATE not in scenario

    def is_differential(self, scenario: Scenario) -> bool:
        return any(error.is_differential(scenario) for error in self.errors)

    def measurements(
        self, scenario: Scenario, part: int, with_event: bool
    ) -> tuple[dict[str, Floats], dict[str, float]]:
        """Each varied predictor as (nodes, patients), and the share of it held at a bound."""
        values, clipped = {}, {}
        for error in self.errors:
            x = self.study.cohort.values[error.name][np.newaxis, self.parts[part]]
            z = self._nodes[part][error.name] if error.is_random(scenario) else None
            values[error.name], clipped[error.name] = error.measure(x, z, scenario, with_event)
        return values, clipped

    def predict(self, scenario: Scenario, correction: Correction | None = None) -> Predictions:
        outcomes = self.study.cohort.outcomes
        cases, case_clipped = self._predict(scenario, CASES, True, correction)
        others, other_clipped = self._predict(scenario, OTHERS, False, correction)
        without_event = None
        if outcomes.censored and self.is_differential(scenario):
            without_event = self._predict(scenario, CASES, False, correction)[0].risk
        share = outcomes.cases / outcomes.patients
        clipped = {name: share * case_clipped[name] + (1 - share) * other_clipped[name] for name in case_clipped}
        return Predictions(cases, others, without_event, scenario.get(EVENT_RATE), clipped)

    def _predict(
        self, scenario: Scenario, part: int, with_event: bool, correction: Correction | None
    ) -> tuple[Prediction, dict[str, float]]:
        values, clipped = self.measurements(scenario, part, with_event)
        if correction:
            values = correction(values, part)
        output = self._outputs[part](values)
        if output.ndim < 2:  # no predictor varies, as when only the event rate does
            output = np.zeros((1, len(self.study.cohort.rows[self.parts[part]]))) + output
        try:
            return self.study.model.from_output(output), clipped
        except UndefinedRiskError as error:
            raise self._explain(error, values) from None

    def _explain(self, error: UndefinedRiskError, values: dict[str, Floats]) -> InputError:
        simulated = {
            name: _oddest(np.broadcast_to(w, error.undefined.shape)[error.undefined], w.mean())
            for name, w in values.items()
        }
        example = listing(f"{quoted(name)} = {number(value)}" for name, value in simulated.items())
        result = (
            "gives a risk outside 0 to 1 for"
            if np.isfinite(error.example)
            else "cannot take (in a log, root or division)"
        )
        return InputError(
            f"The formula {result} a simulated value: {example}.",
            fix="Give the predictor a lowest or highest possible value (min, max), make its error proportional "
            '(scale = "log"), or narrow the ranges.',
            part="measurement",
        )


def _oddest(values: Floats, usual: float) -> float:
    return float(values[np.argmax(np.abs(values - usual))])
