"""Numbers and lists as they appear in sentences."""

import math
import re
from collections.abc import Iterable


def number(value: float, digits: int = 3) -> str:
    """Rounded to significant digits but never within the whole part, without an exponent or trailing zeros."""
    if value == 0 or not math.isfinite(value):
        return fixed(value, 0)
    decimals = min(max(digits - 1 - math.floor(math.log10(abs(value))), 0), 12)
    text = fixed(value, decimals)
    return text.rstrip("0").rstrip(".") if decimals else text


def fixed(value: float, decimals: int = 2, *, sign: bool = False) -> str:
    if not math.isfinite(value):
        return "not estimable"
    return f"{value:{'+' if sign and round(value, decimals) else ''}z,.{decimals}f}".replace("-", "−")


def percent(share: float) -> str:
    if not math.isfinite(share):
        return fixed(share)
    return f"{fixed(100 * share, 1) if abs(share) >= 0.01 else number(100 * share, 2)}%"


def exact_percent(share: float) -> str:
    """For a round share that someone chose, such as a threshold."""
    return f"{number(100 * share, 6)}%"


def per_thousand(share: float) -> str:
    return number(1000 * share, 2)


def span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def count(amount: float, noun: str) -> str:
    return f"{amount:,.0f} {noun}{'' if amount == 1 else 's'}"


def quoted(text: object) -> str:
    shown = str(text)
    return f"“{shown if len(shown) <= 80 else shown[:79] + '…'}”"


def listing(items: Iterable[str], last: str = "and", most: int = 8) -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentence_case(text: str) -> str:
    """A capital first letter, unless the word has its own spelling, as eGFR does."""
    return text[:1].upper() + text[1:] if text[1:2].islower() and text[:1].isascii() else text


def printable(text: str) -> str:
    """Without the control characters that XML, and so Word, Excel and SVG, cannot hold."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
