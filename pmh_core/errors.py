"""The errors that a user can act on."""

from typing import Literal

Part = Literal["data", "model", "predictor", "measurement", "ranges"]


class InputError(ValueError):
    """Bad or missing input: what is wrong, how to fix it, and which part of the analysis to fix it in."""

    def __init__(self, problem: str, *, fix: str, part: Part | None = None) -> None:
        super().__init__(f"{problem} {fix}")
        self.problem = problem
        self.fix = fix
        self.part = part


class IncompleteError(InputError):
    """Nothing is wrong, but something has not been entered yet."""


def nothing_varies() -> IncompleteError:
    return IncompleteError("No predictor is measured differently yet.", fix="Choose one.", part="predictor")
