"""What each measure is called, and what it means to a clinician."""

from dataclasses import dataclass

from pmh_core.wording import fixed, percent


@dataclass(frozen=True)
class Measure:
    name: str
    meaning: str
    decimals: int | None = 3  # None: a percentage

    @property
    def in_sentence(self) -> str:
        return self.name.lower() if self.name.startswith(("Calibration", "Observed", "Expected")) else self.name

    def show(self, value: float, *, sign: bool = False) -> str:
        if self.decimals is None:
            return f"+{percent(value)}" if sign and value > 0 else percent(value)
        return fixed(value, self.decimals, sign=sign)


MEASURES = {
    "patients": Measure("Patients", "Patients with every value that the model needs.", 0),
    "events": Measure("Events", "Patients who had the outcome by the horizon.", 0),
    "observed": Measure(
        "Observed risk", "The share who have the outcome, allowing for any incomplete follow-up.", None
    ),
    "expected": Measure("Expected risk", "The average risk that the model predicts.", None),
    "oe": Measure("O/E", "Observed over expected risk: 1 is right, above 1 the model underestimates.", 2),
    "auc": Measure("AUC", "How often a patient with the outcome ranks above one without: 0.5 is chance, 1 perfect."),
    "brier": Measure("Brier score", "The average squared gap between prediction and outcome: lower is better.", 4),
    "ipa": Measure("IPA", "Accuracy gained over giving everyone the average risk: 0 is none, 1 perfect."),
    "slope": Measure("Calibration slope", "1 is right; below 1, high risks are too high and low risks too low.", 2),
    "intercept": Measure("Calibration intercept", "0 is right; above 0 the model underestimates risk overall.", 2),
    "ici": Measure("ICI", "The average gap between predicted risk and the calibration curve.", 4),
    "e50": Measure("E50", "Half of the patients have a smaller gap than this.", 4),
    "e90": Measure("E90", "Nine in ten patients have a smaller gap than this.", 4),
    "harrell_c": Measure("Harrell's C", "How often, of two patients, the one with the earlier event ranks higher."),
    "uno_c": Measure("Uno's C", "The same, weighted so that loss to follow-up does not distort it."),
    "brier_calibration": Measure(
        "Calibration part", "The part of the Brier score due to miscalibration: 0 is right.", 4
    ),
    "brier_refinement": Measure("Refinement part", "The Brier score that the model expects of itself.", 4),
    "treated": Measure("Treated", "Patients whose predicted risk reaches the threshold.", None),
    "moved_up": Measure("Newly treated", "Below the threshold at validation, and above it in practice.", None),
    "moved_down": Measure("No longer treated", "Above the threshold at validation, and below it in practice.", None),
    "events_missed": Measure("Events missed", "Patients who have the outcome but stay below the threshold.", None),
    "net_benefit": Measure(
        "Net benefit", "Events caught, less needless treatments weighed by the threshold's odds.", 4
    ),
}
