"""Regression calibration: the validation measurement, estimated from the new one and the other predictors."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from pmh_core.engine.simulator import CASES, OTHERS, Simulator
from pmh_core.measurement.grid import Scenario
from pmh_core.measures.arrays import Floats, Ints
from pmh_core.model.coefficients import Row, formula_from


class RegressionCalibration:
    """A least-squares fit for each fold on the other folds, and one on everyone to take away.

    The other predictors belong in it: they too tell of the true value, and without them the slope stays off.
    """

    def __init__(self, simulator: Simulator, scenario: Scenario, fold: Ints) -> None:
        self._simulator, self._fold = simulator, fold
        cohort = simulator.study.cohort
        self._errors = [error for error in simulator.errors if not error.no_yes]
        self._logged = {
            e.name for e in self._errors if e.heterogeneity.scale == "log" and cohort.values[e.name].min() > 0
        }
        self._terms: list[tuple[str, float | None]] = []  # a predictor, or one of its categories
        for name, values in cohort.values.items():
            by_name = not simulator.study.model.source.uses[name].as_number
            self._terms += [(name, code) for code in np.unique(values)[1:30]] if by_name else [(name, None)]
        self._means = self._columns({}, slice(None)).mean(axis=(1, 2))
        targets = np.stack([self._scaled(error.name, cohort.values[error.name]) for error in self._errors])

        size = len(self._terms) + 1
        products = np.zeros((fold.max() + 1, size, size + len(targets)))
        for part in (CASES, OTHERS):
            patients = simulator.parts[part]
            design = self._design(simulator.measurements(scenario, part, part == CASES)[0], patients)
            for k, total in enumerate(products):
                own = design[:, :, fold[patients] == k]
                total[:, :size] += np.einsum("pmn,qmn->pq", own, own) / own.shape[1]
                total[:, size:] += np.einsum(
                    "pn,qn->pq", own.mean(axis=1), targets[:, patients][:, fold[patients] == k]
                )
        training = np.concatenate([products.sum(axis=0) - products, products.sum(axis=0, keepdims=True)])
        scale = np.sqrt(np.maximum(training[-1].diagonal(), 1e-300))[:, np.newaxis]
        inverse = np.linalg.pinv(training[:, :, :size] / scale / scale.T, rcond=1e-10)
        self._coefficients = inverse @ (training[:, :, size:] / scale) / scale

    def __call__(self, values: dict[str, Floats], part: int) -> dict[str, Floats]:
        """Each patient is corrected by the fit that did not see them."""
        patients = self._simulator.parts[part]
        design, corrected = self._design(values, patients), dict(values)
        for k, error in enumerate(self._errors):
            fitted = np.einsum("pmn,np->mn", design, self._coefficients[self._fold[patients], :, k])
            corrected[error.name] = np.clip(
                np.exp(fitted) if error.name in self._logged else fitted, *self._bounds(error.name)
            )
        return corrected

    def formulas(self) -> dict[str, str]:
        """For each predictor, its corrected value in terms of the values as measured in practice."""
        formulas = {}
        terms = [self._written(name, code) for name, code in self._terms]
        for error, (intercept, *slopes) in zip(self._errors, self._coefficients[-1].T, strict=True):
            coefficients = zip(["1", *terms], [intercept - self._means @ slopes, *slopes], strict=True)
            rows = [Row(term, float(f"{value:.6g}")) for term, value in coefficients if abs(value) > 1e-9]
            linear = " ".join(formula_from(rows).split())
            value = f"exp({linear})" if error.name in self._logged else linear
            low, high = self._bounds(error.name)
            formulas[error.name] = f"min(max({value}, {low:g}), {high:g})"
        return formulas

    def _written(self, name: str, code: float | None) -> str:
        if code is not None:
            return f'{name} == "{self._simulator.study.cohort.codings[name].categories.names[int(code)]}"'
        return f"log({name})" if name in self._logged else name

    def _bounds(self, name: str) -> tuple[float, float]:
        """The range in the data, which the formula can take, rounded outwards so that it is no patient's value."""
        x = self._simulator.study.cohort.values[name]
        low, high = Context(2, ROUND_FLOOR).create_decimal(x.min()), Context(2, ROUND_CEILING).create_decimal(x.max())
        return float(low), float(high)

    def _scaled(self, name: str, values: Floats) -> Floats:
        return np.log(np.maximum(values, 1e-12)) if name in self._logged else values

    def _columns(self, measured: dict[str, Floats], patients: slice) -> Floats:
        """(terms, nodes, patients)"""
        values = {name: x[np.newaxis, patients] for name, x in self._simulator.study.cohort.values.items()} | measured
        columns = [
            self._scaled(name, values[name]) if code is None else values[name] == code for name, code in self._terms
        ]
        return np.stack(np.broadcast_arrays(*columns), dtype=float)

    def _design(self, measured: dict[str, Floats], patients: slice) -> Floats:
        columns = self._columns(measured, patients) - self._means[:, np.newaxis, np.newaxis]
        return np.concatenate([np.ones_like(columns[:1]), columns])
