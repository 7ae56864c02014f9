"""What a figure shows, apart from how it is drawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pmh_core.wording import exact_percent, number

# Okabe and Ito's colour-blind-safe hues, in shades that show on white and on dark, each with its grey for print.
Colour = Literal["main", "other", "third", "fourth", "neutral", "faint"]
COLOURS: dict[Colour, tuple[str, str]] = {
    "main": ("#1f7fc1", "#1a1a1a"),
    "other": ("#d9650b", "#707070"),
    "third": ("#009e73", "#484848"),
    "fourth": ("#cc79a7", "#8c8c8c"),
    "neutral": ("#7d858f", "#666666"),
    "faint": ("#b9c0c8", "#cccccc"),
}
Dash = Literal["solid", "dash", "dot"]


@dataclass(frozen=True)
class Axis:
    label: str
    limits: tuple[float, float]
    log: bool = False
    percent: bool = False
    names: Sequence[str] = ()  # for categories at 0, 1, 2, …
    hidden: bool = False
    marks: Sequence[float] = ()  # where the ticks go; left out, at round numbers

    def ticks(self, most: int = 6) -> tuple[list[float], list[str]]:
        low, high = sorted(self.limits)
        if self.names or self.hidden:
            return list(range(len(self.names))), list(self.names)
        if 0 < len(self.marks) <= 2 * most:
            values = list(self.marks)
        elif self.log:
            steps = next((s for s in _LOG_TICKS if sum(low <= v <= high for v in s) <= most + 1), _LOG_TICKS[-1])
            values = [value for value in steps if low <= value <= high]
        else:
            step = nice((high - low) / most)
            values = [
                round(k * step, 12) for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
            ]
        return values, [
            exact_percent(value) if self.percent else number(value, 4 if self.marks else 6) for value in values
        ]


_LOG_TICKS = [
    [0.01, 0.02, 0.05, 0.1, 0.2, 0.33, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 3, 5, 10, 20, 50, 100],
    [0.01, 0.02, 0.05, 0.1, 0.2, 0.33, 0.5, 1, 2, 3, 5, 10, 20, 50, 100],
    [0.01, 0.05, 0.2, 0.5, 1, 2, 5, 20, 100],
    [10.0**power for power in range(-4, 5)],
]


@dataclass(frozen=True)
class Line:
    x: ArrayLike
    y: ArrayLike
    label: str = ""
    colour: Colour = "main"
    dash: Dash = "solid"
    steps: bool = False


@dataclass(frozen=True)
class Band:
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    label: str = ""
    colour: Colour = "main"
    opacity: float = 0.2


@dataclass(frozen=True)
class Points:
    x: ArrayLike
    y: ArrayLike
    label: str = ""
    colour: Colour = "main"
    x_interval: tuple[ArrayLike, ArrayLike] | None = None
    y_interval: tuple[ArrayLike, ArrayLike] | None = None
    size: float = 8
    opacity: float = 1
    symbol: Literal["circle", "diamond", "square"] = "circle"


@dataclass(frozen=True)
class Bars:
    position: ArrayLike
    start: ArrayLike
    end: ArrayLike
    label: str = ""
    colour: Colour = "main"
    horizontal: bool = False
    width: float = 0.6
    opacity: float = 1


@dataclass(frozen=True)
class Heat:
    """Values (y, x) coloured from `limits[0]` through `limits[1]`, which is white, to `limits[2]`."""

    x: ArrayLike
    y: ArrayLike
    values: ArrayLike
    limits: tuple[float, float, float]
    ticks: dict[float, str]
    contour: float | None = None
    label: str = ""


Mark = Line | Band | Points | Bars | Heat
HEAT_COLOURS = ("#1f7fc1", "#f7f7f7", "#d9650b")


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    title: str = ""
    square: bool = False  # for two axes with the same limits, so that the diagonal is one


@dataclass(frozen=True)
class Figure:
    name: str  # for its files
    caption: str  # also its text alternative
    panels: Sequence[Panel]
    height: int = 340  # on screen, in pixels
    rows: int = 1
    shared_names: bool = False  # only the first panel shows the categories of the y-axis


def nice(value: float) -> float:
    """The next of 1, 2, 5, 10, … that is at least this."""
    power = 10.0 ** math.floor(math.log10(value)) if value > 0 else 1.0
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value * (1 - 1e-9))


def covering(*values: ArrayLike, steps: int = 10) -> tuple[float, float]:
    """Round limits around all finite values."""
    every = np.concatenate([np.ravel(np.asarray(value, float)) for value in values])
    every = every[np.isfinite(every)]
    low, high = (float(every.min()), float(every.max())) if len(every) else (0.0, 1.0)
    if high - low <= 1e-9 * max(abs(high), 1e-3):
        low, high = low - max(abs(low) / 10, 0.1), high + max(abs(high) / 10, 0.1)
    step = nice((high - low) / steps)
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step


def categories(names: Sequence[str]) -> Axis:
    """From the top down."""
    return Axis("", (len(names) - 0.5, -0.5), names=[name if len(name) <= 40 else name[:39] + "…" for name in names])


def level(y: float, x: Axis, label: str = "", dash: Dash = "dot") -> Line:
    return Line(x.limits, (y, y), label, "neutral", dash)


def upright(x: float, y: Axis, label: str = "", dash: Dash = "dot") -> Line:
    return Line((x, x), y.limits, label, "neutral", dash)


def diagonal(x: Axis, label: str) -> Line:
    return Line(x.limits, x.limits, label, "neutral", "dot")
