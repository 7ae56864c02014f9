"""Bands of a measurement as a paper prints them ("<25", "25–29.9", "≥30") -> conditions that leave no gaps."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal

from pmh_core.model.coefficients import name_for

_AMOUNT = r"\d+(?:\.\d+)?"
_BAND = re.compile(
    rf"(?P<name>[^<>≤≥]+?)[\s:]*(?:(?P<sign>[<>]=?|[≤≥])\s*(?P<cut>{_AMOUNT})"
    rf"|(?<![\w.(])(?P<low>{_AMOUNT})(?:[–-](?P<below><)?\s*(?P<high>{_AMOUNT})|\+))\D*"
)
COMPARED_WITH = re.compile(r"\s+\(?(?:vs?\.?|versus)\s")  # what follows is the reference
_UNBOUNDED = Decimal(math.inf)


@dataclass(frozen=True)
class Band:
    name: str
    low: Decimal = -_UNBOUNDED
    high: Decimal = _UNBOUNDED
    with_low: bool = True
    with_high: bool = True

    @property
    def is_range(self) -> bool:
        return self.low.is_finite() and self.high.is_finite()


def band_of(label: str) -> Band | None:
    if not (match := _BAND.fullmatch(COMPARED_WITH.split(label)[0])):
        return None
    name, sign = name_for(match["name"]), match["sign"]
    if not sign:
        band = Band(name, Decimal(match["low"]), Decimal(match["high"] or _UNBOUNDED), with_high=not match["below"])
        return band if band.low < band.high else None  # CA 19-9 is a name
    if sign[0] in "<≤":
        return Band(name, high=Decimal(match["cut"]), with_high=sign != "<")
    return Band(name, low=Decimal(match["cut"]), with_low=sign != ">")


def condition(band: Band, bands: list[Band]) -> str:
    """A value that two bands name goes to the upper, unless the lower says ≤. "50–59" runs up to 60."""
    others = [other for other in bands if other.name == band.name and other != band]
    claimed = any(other.high == band.low and other.with_high and not other.is_range for other in others)
    with_low, high, with_high = band.with_low and not claimed, band.high, band.with_high
    if with_high and high.is_finite():
        next_printed = high + Decimal(1).scaleb(int(high.as_tuple().exponent))
        if touching := [other for other in others if other.low == high]:
            with_high = not (band.is_range and touching[0].with_low)
        elif band.is_range or any(other.low == next_printed for other in others):
            high, with_high = next_printed, False
    if not high.is_finite():
        return f"{band.name} {'>=' if with_low else '>'} {float(band.low):.12g}"
    upper = f"{band.name} {'<=' if with_high else '<'} {float(high):.12g}"
    return f"{float(band.low):.12g} {'<=' if with_low else '<'} {upper}" if band.is_range else upper
