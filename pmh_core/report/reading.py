"""The results in words, computed from the numbers."""

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis
from pmh_core.api import Result
from pmh_core.data.cohort import Cohort
from pmh_core.data.follow_up import horizon_unit
from pmh_core.engine.simulation import Simulation
from pmh_core.measurement.error_model import ErrorModel
from pmh_core.measurement.grid import EVENT_RATE, Parameter, parameters
from pmh_core.measurement.plausibility import reach
from pmh_core.measures.names import MEASURES
from pmh_core.wording import count, fixed, listing, number, per_thousand, percent, sentence_case, span

ABOUT_RIGHT = np.log(1.05)  # O/E within 5%
AUC_BARELY = 0.02
# By whether some scenario is worse, and whether some scenario is better.
_RANKING = {
    (False, False): "barely changes",
    (True, False): "gets worse",
    (False, True): "improves",
    (True, True): "could get worse or better",
}


def with_interval(measure: str, row: pd.Series, column: str = "estimate", prefix: str = "") -> str:
    show, change = MEASURES[measure].show, column == "change"
    lower, upper = (row[f"change_{end}" if change else end] for end in ("lower", "upper"))
    limits = f" ({prefix}{show(lower, sign=change)} to {show(upper, sign=change)})" if np.isfinite(lower) else ""
    return show(row[column], sign=change) + limits


def misestimate(oe: float, up_to: bool = False) -> str:
    """The predicted risk against the observed: "underestimated by 33%"."""
    if not 0 < oe < np.inf:
        return "estimated at zero" if oe else "overestimated"
    limit = "up to " if up_to else ""
    if oe < 1 / 3:
        return f"overestimated {limit}{number(1 / oe, 2)}-fold"
    return f"{'under' if oe > 1 else 'over'}estimated by {limit}{100 * abs(1 - 1 / oe):.0f}%"


def level_of_risk(oe: float) -> str:
    return "about right on average" if abs(np.log(oe)) < ABOUT_RIGHT else misestimate(oe)


def patients_of(cohort: Cohort) -> str:
    return count(cohort.outcomes.patients, "synthetic patient" if cohort.table.synthetic else "patient")


def predicted_and_observed(expected: float, observed: float) -> str:
    return f"{per_thousand(expected)} predicted per 1,000 where {per_thousand(observed)} occur"


def horizon_words(analysis: Analysis) -> str:
    outcome = analysis.outcome
    if outcome.type == "binary" or outcome.horizon is None:
        return ""
    unit = horizon_unit(outcome)
    return (
        f"{number(outcome.horizon, 6)} {unit[:-1] if outcome.horizon == 1 else unit}"
        if unit
        else f"time {outcome.horizon:g}"
    )


def account_reading(analysis: Analysis, cohort: Cohort) -> str:
    outcomes, horizon = cohort.outcomes, horizon_words(analysis)
    parts = [f"{outcomes.cases:,} had the event" + (f" by {horizon}" if horizon else "")]
    if outcomes.kind == "competing":
        parts.append(f"{outcomes.events - outcomes.cases:,} had a competing event first")
    if outcomes.censored:
        parts.append(f"{outcomes.censored:,} were followed for less than that")
    return f"Of {patients_of(cohort)}, {listing(parts)}."


def validation_reading(result: Result, model: str) -> str:
    observed, expected, oe, auc = (result.overall.row(m, model) for m in ("observed", "expected", "oe", "auc"))
    level = level_of_risk(oe["estimate"])
    chance = (
        ", though that may be chance"
        if abs(np.log(oe["estimate"])) >= ABOUT_RIGHT and oe["lower"] < 1 < oe["upper"]
        else ""
    )
    text = (
        f"With the {result.analysis.called(model)} model, risk is {level}{chance}: "
        f"{predicted_and_observed(expected['estimate'], observed['estimate'])}. It ranks a patient with the outcome "
        f"above one without in {100 * auc['estimate']:.0f} of 100 pairs."
    )
    slope = result.overall.row("slope", model)
    if slope["upper"] < 1 and slope["estimate"] < 0.9:
        text += " Its risks are too far apart: the high ones too high, or the low ones too low."
    if slope["lower"] > 1 and slope["estimate"] > 1.1:
        text += " Its risks are too close together: the high ones too low, or the low ones too high."
    return text


def impact_reading(simulation: Simulation) -> str:
    found, unchanged = simulation.estimates, simulation.unchanged
    oe, before = found["oe"], unchanged["oe"]
    highest, lowest = int(np.argmax(oe)), int(np.argmin(oe))

    def numbers(scenario: int) -> str:
        return predicted_and_observed(found["expected"][scenario], found["observed"][scenario])

    log_oe = np.log(np.clip(oe, 1e-300, 1e300))
    misses = [k for k, sign in ((highest, 1), (lowest, -1)) if sign * log_oe[k] >= ABOUT_RIGHT]
    if not misses:
        text = f"Risk would stay within 5% of the truth on average: {numbers(int(np.argmax(np.abs(log_oe))))}."
    elif len(misses) == 1:
        text = f"Risk would be {misestimate(oe[misses[0]], bool(np.ptp(log_oe) > 0.005))}: {numbers(misses[0])}."
    else:
        text = f"Risk could be {' or '.join(f'{misestimate(oe[k], True)} ({numbers(k)})' for k in misses)}."
    if rates := simulation.grid.get(EVENT_RATE):
        text += (
            f" That includes a change in the event rate, from {percent(unchanged['observed'])} to "
            f"{span(percent(rates[0]), percent(rates[-1]))}."
        )
    if abs(np.log(before)) >= ABOUT_RIGHT:
        text += f" With nothing changed it is already {misestimate(before)}."
    if "auc" in found:
        low, high, same = found["auc"].min(), found["auc"].max(), unchanged["auc"]
        verdict = _RANKING[bool(same - low >= AUC_BARELY), bool(high - same >= AUC_BARELY)]
        text += (
            f" The ranking of patients {verdict} (AUC {span(fixed(low, 3), fixed(high, 3))}, against {fixed(same, 3)})."
        )
    return text


def ranges_reading(analysis: Analysis, cohort: Cohort, name: str) -> str:
    """What the ranges mean for the average patient: "BMI 22.1 becomes 18.9 to 22.1"."""
    error, grid, label = ErrorModel.of(analysis, cohort, name), parameters(analysis), analysis.label(name)
    if error.no_yes:
        missed, invented = (1 - np.array(grid[Parameter(kind, name)]) for kind in ("sensitivity", "specificity"))
        return (
            f"For {label}, {span(percent(missed.min()), percent(missed.max()))} of true yeses are recorded as no, "
            f"and {span(percent(invented.min()), percent(invented.max()))} of true noes as yes."
        )
    typical = np.array([cohort.values[name].mean()])
    found, unit = reach(error, grid, typical), analysis.unit(name)
    average = span(number(found.low[0]), number(found.high[0]))
    single = span(number(found.noisy_low[0]), number(found.noisy_high[0]))
    unit = unit if unit in ("", "%") else f" {unit}"
    text = f"{sentence_case(label)} {number(typical[0])} becomes {average}{unit} on average"
    return text + ("." if single == average else f"; a single reading could be {single}.")


def equation(analysis: Analysis, name: str) -> str:
    heterogeneity = analysis.heterogeneity[name]
    if heterogeneity.misclassified:
        return "A yes stays yes with the sensitivity, and a no stays no with the specificity"
    w, x, at = ("log W", "log X", "log ") if heterogeneity.scale == "log" else ("W", "X", "")
    text = f"{w} = ψ + θ·{x} + ε"
    if heterogeneity.at is not None:
        at += number(heterogeneity.at, 6)
        text = f"{w} = {at} + ψ + θ·({x} − {at}) + ε"
    return text + (f", rounded to the nearest {heterogeneity.round_to:g}" if heterogeneity.round_to else "")


def uncertainty_reading(table: pd.DataFrame) -> str:
    parts = (
        f"{MEASURES[row['measure']].in_sentence} {with_interval(row['measure'], row)}" for _, row in table.iterrows()
    )
    return (
        "With the uncertainty of both the parameters and the sample, the median and 95% interval are: "
        f"{listing(parts)}."
    )
