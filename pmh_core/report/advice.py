"""Decisions, tolerance and remedies in words."""

from decimal import ROUND_FLOOR, Context

import numpy as np
import pandas as pd

from pmh_core.analysis import Analysis, Tolerance
from pmh_core.decisions.patient import PatientRisks
from pmh_core.decisions.remedies import Remedies
from pmh_core.decisions.tolerance import TippingPoints
from pmh_core.measures.performance import DECISION_MEASURES, cutoff
from pmh_core.report.reading import ABOUT_RIGHT, AUC_BARELY, level_of_risk, misestimate
from pmh_core.wording import exact_percent, fixed, listing, number, per_thousand, percent, sentence_case, span

_AUC_NOTICEABLE = 0.005


def at_threshold(decisions: pd.DataFrame, threshold: float, measure: str) -> pd.DataFrame:
    """A row a scenario."""
    return decisions[(decisions["threshold"] == threshold) & (decisions["measure"] == measure)].reset_index(drop=True)


def most_reclassified(decisions: pd.DataFrame, threshold: float) -> int:
    """Where the moves are not known, the net change in those treated stands in for them."""
    treated, up, down = (
        at_threshold(decisions, threshold, measure) for measure in ("treated", "moved_up", "moved_down")
    )
    return int((up["estimate"] + down["estimate"]).fillna(treated["change"].abs()).argmax())


def decisions_reading(decisions: pd.DataFrame, threshold: float) -> str:
    worst = most_reclassified(decisions, threshold)
    treated, up, down, missed, benefit = (at_threshold(decisions, threshold, m).iloc[worst] for m in DECISION_MEASURES)
    rate = f" and an event rate of {percent(treated['event_rate'])}" if "event_rate" in treated else ""
    before = per_thousand(treated["estimate"] - treated["change"])
    text = (
        f"At a threshold of {exact_percent(threshold)}{rate}, {before} per 1,000 are treated with unchanged "
        "measurement."
    )
    if up["estimate"] + down["estimate"] == 0:
        return f"{text} No decision changes."
    moves = [
        f"{per_thousand(row['estimate'])} {verb} treatment"
        for row, verb in ((down, "lose"), (up, "gain"))
        if row["estimate"] > 0
    ]
    moved = listing(moves) or f"an extrapolated {per_thousand(treated['estimate'])} are treated"
    events = (
        f"{per_thousand(abs(missed['change']))} {'more' if missed['change'] > 0 else 'fewer'}"
        if missed["change"]
        else "no more"
    )
    text += f" In the scenario that changes most decisions, {moved} per 1,000, and {events} events are missed."
    if not benefit["change"]:
        return text
    return (
        f"{text} Net benefit {'rises' if benefit['change'] > 0 else 'falls'} by "
        f"{per_thousand(abs(benefit['change']))} per 1,000."
    )


def patient_reading(found: PatientRisks) -> str:
    text = (
        f"This patient's risk is {percent(found.risk)}. In practice they could be told "
        f"{span(percent(found.low), percent(found.high))}."
    )
    for threshold, (low, high) in found.crossing.items():
        side = "below" if found.risk >= cutoff(threshold) else "at or above"
        text += (
            f" The chance of landing {side} the threshold of {exact_percent(threshold)} is "
            f"{span(f'{low:.0%}', f'{high:.0%}')}."
        )
    return text


def limits_words(analysis: Analysis) -> dict[str, str]:
    limits = analysis.tolerance or Tolerance()
    words = {
        "oe_min": f"O/E falls below {limits.oe_min:g}",
        "oe_max": f"O/E rises above {limits.oe_max:g}",
        "auc_loss": f"the AUC loses more than {limits.auc_loss:g}",
    }
    return words | (
        {"reclassified": f"over {percent(limits.reclassified)} cross a threshold"} if limits.reclassified else {}
    )


def allowance(analysis: Analysis, predictor: str, kind: str, value: float) -> str:
    """A parameter's value in the predictor's own units: "read up to 1.6 kg/m² too low"."""
    logged, unit = analysis.heterogeneity[predictor].scale == "log", analysis.unit(predictor)
    unit = "percentage points" if unit == "%" else unit
    size = f"{_at_most(100 * abs(np.expm1(value)))}%" if logged else f"{_at_most(abs(value))} {unit}".strip()
    if kind == "psi":
        return f"read up to {size} too {'low' if value < 0 else 'high'}"
    if kind == "sigma":
        size = f"{_at_most(value)} on the log scale" if logged and value > 0.3 else size
        return f"carry random error with an SD up to {size}"
    towards_one = 1 + np.trunc(100 * (value - 1)) / 100
    if kind == "theta":
        around = number(analysis.heterogeneity[predictor].at or 0, 6)
        pivot = "" if around == "0" else f" around {around}"
        return f"be scaled {'down' if value < 1 else 'up'}{pivot} to θ = {fixed(towards_one)}"
    return f"have a {kind} down to {towards_one:.0%}"


def _at_most(amount: float) -> str:
    """Rounded down, because more would no longer be acceptable."""
    return number(float(Context(2, ROUND_FLOOR).create_decimal(f"{amount:.9g}")), 2)


def tolerance_reading(analysis: Analysis, found: TippingPoints) -> str:
    if found.already_fails:
        limits = analysis.tolerance or Tolerance()
        return (
            f"The model already fails with unchanged measurement: its O/E of {fixed(found.unchanged_oe)} lies outside "
            f"{limits.oe_min:g} to {limits.oe_max:g}. Update the model, or widen the limits, before asking how much "
            "error it can take."
        )
    sentences = []
    for predictor, rows in found.table.groupby("predictor", sort=False):
        tipped = rows[rows["value"].notna()]
        told = tipped[tipped["parameter"] != "theta"] if (tipped["parameter"] != "theta").any() else tipped
        label = sentence_case(analysis.label(str(predictor)))
        allowed = [allowance(analysis, str(predictor), row["parameter"], row["value"]) for _, row in told.iterrows()]
        sentences.append(
            f"{label} may {listing(allowed, 'or')}."
            if allowed
            else f"{label} has no tipping point in the range searched."
        )
    if found.table["value"].notna().any():
        rate = "" if analysis.simulation.event_rate is None else ", the event rate too"
        sentences.append(f"Each holds with all else unchanged{rate}.")
    return " ".join(sentences)


def remedies_reading(found: Remedies) -> str:
    table = found.table.pivot(index="remedy", columns="measure", values="estimate")
    oe, auc = table["oe"], table["auc"]
    text = f"With the model as it is, risk is {level_of_risk(oe['as_is'])} (O/E {fixed(oe['as_is'])})."
    fixes = [
        f"{words} gives an O/E of {fixed(oe[r])}"
        + (f" (risk is then {misestimate(oe[r])})" if abs(np.log(oe[r])) >= 2 * ABOUT_RIGHT else "")
        for r, words in (("baseline", "recalibrating the baseline"), ("correction", "correcting the measurement"))
        if r in oe
    ]
    text += f" {sentence_case(listing(fixes))}." if fixes else ""
    if auc["original"] - auc["as_is"] < _AUC_NOTICEABLE:
        return (
            f"{text} Hardly any discrimination is lost (AUC {fixed(auc['as_is'], 3)}, against "
            f"{fixed(auc['original'], 3)})."
        )
    corrected = f", and correction gives {fixed(auc['correction'], 3)}" if "correction" in auc else ""
    small = "The loss of discrimination is small. " if auc["original"] - auc["as_is"] < AUC_BARELY else ""
    return (
        f"{text} {small}Recalibration cannot restore the AUC of {fixed(auc['original'], 3)} that the original "
        f"measurement gives: it stays at {fixed(auc['as_is'], 3)}{corrected}."
    )
