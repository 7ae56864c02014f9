"""Predict, then reveal. The right answer is worked out by the lab, never stored."""

from dataclasses import dataclass
from typing import Literal

from pmh_core.labs import logistic_lab, survival_lab
from pmh_core.labs.logistic_lab import Error

ANSWERS = ("It falls", "It hardly moves", "It rises")
_HARDLY = {"oe": 0.04, "auc": 0.01, "slope": 0.06}
LOGISTIC_START = {
    f"{place} {key}": value for place in ("derivation", "validation") for key, value in vars(Error()).items()
}


@dataclass(frozen=True)
class Exercise:
    lab: Literal["survival_lab", "logistic_lab"]
    title: str
    question: str
    change: dict[str, float]  # of the lab's sliders
    measure: str
    lesson: str

    @property
    def start(self) -> dict[str, float]:
        return survival_lab.UNCHANGED if self.lab == "survival_lab" else LOGISTIC_START

    def before_and_after(self) -> tuple[float, float]:
        return self._value(self.start), self._value(self.start | self.change)

    def answer(self) -> str:
        before, after = self.before_and_after()
        return ANSWERS[1 + (after - before > _HARDLY[self.measure]) - (before - after > _HARDLY[self.measure])]

    def _value(self, sliders: dict[str, float]) -> float:
        if self.lab == "survival_lab":
            return survival_lab.live("cox", "none", **sliders).measures[self.measure]
        return float(logistic_lab.live(8, *errors_from(sliders)).measures[self.measure]["transported"])


def errors_from(sliders: dict[str, float]) -> tuple[Error, Error]:
    derivation, validation = (
        Error(**{key: sliders[f"{place} {key}"] for key in vars(Error())}) for place in ("derivation", "validation")
    )
    return derivation, validation


EXERCISES = {
    1: Exercise(
        "survival_lab",
        "A scale that reads high",
        "Every reading in practice is half a standard deviation too high. What happens to the AUC?",
        {"psi": 0.5},
        "auc",
        "Everyone moves up together, so the order stays. Now look at O/E: a good AUC says nothing about calibration.",
    ),
    2: Exercise(
        "survival_lab",
        "A noisy measurement",
        "Readings are right on average, but have random error as large as the spread between patients. What happens "
        "to O/E?",
        {"sigma": 1.0},
        "oe",
        "Errors up and down nearly cancel in the average. Now look at the calibration curve and the AUC: O/E hides "
        "the damage.",
    ),
    3: Exercise(
        "logistic_lab",
        "Equally bad in both places",
        "The random error doubles, at derivation and at validation alike. What happens to the calibration slope?",
        {"derivation sigma": 1.4, "validation sigma": 1.4},
        "slope",
        "The model learned how little to trust this measurement. Error alone costs discrimination, but does not "
        "miscalibrate.",
    ),
    4: Exercise(
        "logistic_lab",
        "Noisier at validation",
        "The random error doubles at validation only. What happens to the calibration slope?",
        {"validation sigma": 1.4},
        "slope",
        "The model trusts the measurement more than it now deserves. That looks just like overfitting, and shrinkage "
        "at derivation would not have foreseen it.",
    ),
    5: Exercise(
        "logistic_lab",
        "A better instrument",
        "The validation study measures without any error. What happens to the calibration slope?",
        {"validation sigma": 0.0},
        "slope",
        "The model now keeps risks too close together, which looks like underfitting. Even a better measurement "
        "miscalibrates: it is the difference that counts.",
    ),
}
