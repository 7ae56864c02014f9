"""Predicted risks as the measures take them."""

from dataclasses import dataclass, field

import numpy as np

from pmh_core.measures.arrays import Floats, Ints


@dataclass(frozen=True)
class Prediction:
    """Risks, and the same on the link scale, which does not saturate."""

    score: Floats
    risk: Floats

    def take(self, patients: Ints) -> "Prediction":
        return Prediction(self.score.take(patients, axis=-1), self.risk.take(patients, axis=-1))


@dataclass(frozen=True)
class Predictions:
    """One scenario. Arrays are (nodes of the random error, patients); cases are fewer and so get more nodes."""

    cases: Prediction
    others: Prediction
    # Under differential error: the cases' risks had they been measured as the others are.
    case_risk_without_event: Floats | None = None
    event_rate: float | None = None
    clipped: dict[str, float] = field(default_factory=dict)  # share of each predictor's values held at a bound

    @classmethod
    def single(cls, prediction: Prediction, cases: int) -> "Predictions":
        """From one prediction a patient."""
        score, risk = prediction.score[np.newaxis], prediction.risk[np.newaxis]
        return cls(Prediction(score[:, :cases], risk[:, :cases]), Prediction(score[:, cases:], risk[:, cases:]))

    @property
    def scores(self) -> tuple[Floats, Floats]:
        return self.cases.score, self.others.score

    def one_score_each(self) -> Floats:
        """The patients take turns at the nodes, which gives the distribution of scores in the scenario."""
        turns = [(part, np.arange(part.shape[1])) for part in self.scores]
        return np.concatenate([part[patients % len(part), patients] for part, patients in turns])

    @np.errstate(invalid="ignore")
    def shift_from(self, other: "Predictions") -> float | None:
        """The constant by which every score differs from the other's, if nothing else differs."""
        if self.event_rate != other.event_rate:
            return None
        shift = float(self.others.score.flat[0] - other.others.score.flat[0])
        for mine, theirs in zip(self.scores, other.scores, strict=True):
            if mine.shape != theirs.shape:
                return None
            difference = mine - theirs
            if not shift - 1e-12 <= difference.min() <= difference.max() <= shift + 1e-12:
                return None
        return shift
