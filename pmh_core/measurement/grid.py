"""The parameters of an analysis, and the scenarios that they span."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from pmh_core.analysis import Analysis, Heterogeneity, values_of
from pmh_core.errors import InputError
from pmh_core.limits import Limit
from pmh_core.wording import listing, number, quoted

Value = TypeVar("Value")
NEUTRAL = {"psi": 0.0, "theta": 1.0, "sigma": 0.0, "sensitivity": 1.0, "specificity": 1.0}
CONTINUOUS = ("psi", "theta", "sigma")
YES_NO = ("sensitivity", "specificity")
WORDS = {
    "psi": "shift ψ",
    "theta": "scale θ",
    "sigma": "random error σε",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "remaining_error": "remaining error",
    "event_rate": "event rate",
}


class Parameter(NamedTuple):
    kind: str
    predictor: str = ""
    with_event: bool = False

    @property
    def column(self) -> str:
        return "_".join(filter(None, [self.kind, self.predictor, "with_event" if self.with_event else ""]))

    @property
    def path(self) -> str:
        """Its key in the analysis file."""
        if not self.predictor:
            return f"simulation.{self.kind}"
        table = f"heterogeneity.{self.predictor}"
        return f"{table}.with_event.{self.kind}" if self.with_event else f"{table}.{self.kind}"

    def words(self, analysis: Analysis) -> str:
        words = WORDS[self.kind]
        if self.predictor and len(analysis.heterogeneity) > 1:
            words += f" of {analysis.label(self.predictor)}"
        if self.kind == "psi" and (at := analysis.heterogeneity[self.predictor].at) is not None:
            words += f" (at {number(at, 6)})"
        return f"{words} with the outcome" if self.with_event else words


EVENT_RATE = Parameter("event_rate")
Scenario = Mapping[Parameter, float]


def kinds_of(heterogeneity: Heterogeneity) -> tuple[str, ...]:
    misclassified = heterogeneity.misclassified or (heterogeneity.with_event and heterogeneity.with_event.misclassified)
    return YES_NO if misclassified else CONTINUOUS


def parameters(analysis: Analysis) -> dict[Parameter, tuple[float, ...]]:
    """Each parameter's values. One left out is unchanged; one left out of with_event follows the other patients'."""
    found = {}
    for name, heterogeneity in analysis.heterogeneity.items():
        for kind in kinds_of(heterogeneity):
            found[Parameter(kind, name)] = values_of(getattr(heterogeneity, kind)) or (NEUTRAL[kind],)
        for kind in kinds_of(heterogeneity):
            if values := values_of(getattr(heterogeneity.with_event, kind, None)):
                found[Parameter(kind, name, with_event=True)] = values
        if values := values_of(heterogeneity.remaining_error):
            found[Parameter("remaining_error", name)] = values
    if values := values_of(analysis.simulation.event_rate):
        found[EVENT_RATE] = values
    return found


def scenarios_of(grid: Mapping[Parameter, tuple[float, ...]]) -> list[Scenario]:
    Limit.SCENARIOS.check(math.prod(map(float, map(len, grid.values()))))
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())] if grid else []


def pinned(analysis: Analysis, values: Mapping[str, float]) -> dict[Parameter, tuple[float, ...]]:
    """The grid, with one checked value for each parameter that is given by its column name."""
    grid = {p: (values[p.column],) if p.column in values else own for p, own in parameters(analysis).items()}
    if unknown := values.keys() - {parameter.column for parameter in grid}:
        raise InputError(
            f"The scenario names {listing(map(quoted, sorted(unknown)))}, which is not a parameter of this analysis.",
            fix=f"Use {listing(parameter.column for parameter in grid) or 'none'}.",
        )
    analysis.edit({parameter.path: own for parameter, own in grid.items()})  # the same bounds hold as for a grid
    return grid


def scenario_from(analysis: Analysis, values: Mapping[str, float]) -> Scenario:
    """A parameter that is not given is unchanged."""
    return {parameter: own[0] for parameter, own in pinned(analysis, values).items() if parameter.column in values}


def by_column(scenario: Scenario) -> dict[str, float]:
    return {parameter.column: value for parameter, value in scenario.items()}


def farthest(kind: str, values: Iterable[float]) -> float:
    """From no change."""
    return max(values, key=lambda value: abs(value - NEUTRAL[kind]))


def value_of(scenario: Scenario, kind: str, predictor: str, with_event: bool = False) -> float:
    usual = scenario.get(Parameter(kind, predictor), NEUTRAL[kind])
    return scenario.get(Parameter(kind, predictor, with_event), usual)


def without_extrapolation(values: Mapping[Parameter, Value]) -> dict[Parameter, Value]:
    return {parameter: value for parameter, value in values.items() if parameter.kind != "remaining_error"}


def describe(analysis: Analysis, scenario: Scenario) -> str:
    return ", ".join(f"{parameter.words(analysis)} {number(value, 4)}" for parameter, value in scenario.items())
