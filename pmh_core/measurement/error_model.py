"""W from X: one predictor as it would be measured in one scenario."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from pmh_core.analysis import Analysis, Heterogeneity, Predictor
from pmh_core.data.cohort import Cohort
from pmh_core.errors import InputError
from pmh_core.measurement.grid import NEUTRAL, YES_NO, Scenario, kinds_of, value_of
from pmh_core.measures.arrays import Floats
from pmh_core.wording import listing, quoted


@dataclass(frozen=True)
class ErrorModel:
    name: str
    heterogeneity: Heterogeneity
    predictor: Predictor
    no_yes: tuple[float, float] | None = None  # the two values of a yes/no predictor

    @classmethod
    def of(cls, analysis: Analysis, cohort: Cohort, name: str) -> "ErrorModel":
        if name not in cohort.values:
            raise InputError(
                f"{quoted(name)} is to be measured differently, but the model does not use it.",
                fix=f"Choose {listing(map(quoted, cohort.values), 'or')}.",
                part="predictor",
            )
        heterogeneity, predictor = analysis.heterogeneity.get(name, Heterogeneity()), analysis.predictors[name]
        if kinds_of(heterogeneity) == YES_NO:
            return cls(name, heterogeneity, predictor, _no_and_yes(cohort, name, predictor))
        if name in cohort.codings:
            raise InputError(
                f"{quoted(name)} holds categories, which cannot be shifted or scaled.",
                fix="Give a sensitivity and specificity if it is yes/no, or choose a measured predictor.",
                part="predictor",
            )
        if heterogeneity.scale == "log" and cohort.values[name].min() < 0:
            raise InputError(
                f"{quoted(name)} has negative values, so its error cannot be proportional.",
                fix="Use error in its own unit (the linear scale).",
                part="measurement",
            )
        return cls(name, heterogeneity, predictor)

    def spread(self, x: Floats) -> float:
        """The standard deviation between patients, on the scale of the error."""
        return float(np.log(x[x > 0]).std() if self.heterogeneity.scale == "log" and x.max() > 0 else x.std())

    def is_random(self, scenario: Scenario) -> bool:
        kinds = YES_NO if self.no_yes else ("sigma",)
        return any(value_of(scenario, k, self.name, event) != NEUTRAL[k] for k in kinds for event in (False, True))

    def is_differential(self, scenario: Scenario) -> bool:
        return any(
            p.with_event and p.predictor == self.name and value != value_of(scenario, p.kind, self.name)
            for p, value in scenario.items()
        )

    def is_neutral(self, scenario: Scenario, with_event: bool = False) -> bool:
        differs = any(value_of(scenario, k, self.name, with_event) != value for k, value in NEUTRAL.items())
        return not differs and not self.heterogeneity.round_to

    def measure(
        self, x: Floats, z: Floats | None, scenario: Scenario, with_event: bool = False
    ) -> tuple[Floats, float]:
        """W for standard normal errors z, and the share of it that had to be held at a bound."""
        if self.is_neutral(scenario, with_event):
            return x, 0.0
        if self.no_yes and z is not None:
            no, yes = self.no_yes
            sensitivity, specificity = (value_of(scenario, kind, self.name, with_event) for kind in YES_NO)
            return np.where(z > np.where(x == yes, -ndtri(sensitivity), ndtri(specificity)), yes, no), 0.0
        w = self.unbounded(x, z, scenario, with_event)
        if self.heterogeneity.round_to:
            w = np.floor(w / self.heterogeneity.round_to + 0.5) * self.heterogeneity.round_to
        if self.predictor.min is None and self.predictor.max is None:
            return w, 0.0
        held = np.clip(w, self.predictor.min, self.predictor.max)
        return held, np.count_nonzero(held != w) / w.size

    @np.errstate(all="ignore")
    def unbounded(self, x: Floats, z: Floats | None, scenario: Scenario, with_event: bool = False) -> Floats:
        """W = ψ + θX + ε, with X counted from the value at which the shift is stated, on the chosen scale."""
        psi, theta, sigma = (value_of(scenario, kind, self.name, with_event) for kind in ("psi", "theta", "sigma"))
        at, proportional = self.heterogeneity.at, self.heterogeneity.scale == "log"
        if at is not None:
            psi = psi + (1 - theta) * (np.log(at) if proportional else at)
        if proportional:
            return x**theta * np.exp(psi if z is None else psi + sigma * z)
        return psi + theta * x if z is None else sigma * z + (psi + theta * x)


def _no_and_yes(cohort: Cohort, name: str, predictor: Predictor) -> tuple[float, float]:
    values = set(np.unique(cohort.values[name]).tolist())
    coding = cohort.codings.get(name)
    if coding is None and values <= {0, 1}:
        return 0.0, 1.0
    yes = coding.yes(predictor.yes) if coding else None
    values = set(coding.numbers.tolist()) if coding else values  # a subgroup may hold only one of the two
    if len(values) != 2 or yes not in values:
        raise InputError(
            f"Sensitivity and specificity need a yes/no predictor, and {quoted(name)} "
            + (f"has {len(values)} different values." if len(values) != 2 else "does not show which value is yes."),
            fix=f"Say which value means yes (predictors.{name}.yes), or give a shift, scale and random error.",
            part="predictor",
        )
    return (values - {yes}).pop(), float(yes or 0)
