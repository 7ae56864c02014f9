"""A paper's table of coefficients or ratios, as pasted -> rows of a linear predictor."""

import re
from collections.abc import Iterator

from pmh_core.data.numbers import typed_number
from pmh_core.errors import InputError
from pmh_core.limits import Limit
from pmh_core.model.bands import COMPARED_WITH, Band, band_of, condition
from pmh_core.model.coefficients import Row, coefficient_of, name_for, text_of
from pmh_core.model.syntax import mistake, parse
from pmh_core.wording import quoted

_NUMBER = r"[-−–+]? ?\d*[.,·]?\d+(?:[eE][-−+]?\d+)?"
_LINE = re.compile(rf"(?P<term>.+?)(?:\s*[\t;|]\s*|,?\s+)(?P<value>{_NUMBER}|(?i:ref)\w*\.?)(?:[\s*†(;|].*|, .*)?")
_CELLS = re.compile(rf"(?P<term>[^\t]+)\t+\s*(?P<value>{_NUMBER}|(?i:ref)\w*\.?)(?:[\s*†(].*)?")
_PER = re.compile(r"[\s,(]+(?:per|(?:for )?(?:each|every))\s+(?!day|week)(\d+(?:\.\d+)?)?[\s-]*(\w*).*", re.IGNORECASE)
# Without "per": "Age (10-year increase)", or a round amount of a unit, as in "Systolic pressure (10 mmHg)".
_STEP = re.compile(
    r"\s*[,(]\s*(?:(\d+(?:\.\d+)?)[\s-]*[^\d()]*?(?:increase|increment|higher|rise)s?"
    r"|(5|10|20|50|100)[\s-]*(?!min|h\b|hour|day|week|month)[^\W\d][^\s()]*(?: m[2²])?)\)?$",
    re.IGNORECASE,
)
_SPACED_RANGE = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?) (?:[–-]|to) ?(?=<? ?\d)")
_INTERCEPT = ("intercept", "constant", "(intercept)", "_cons")


def pasted_rows(text: str, *, ratios: bool) -> list[Row]:
    """A line a term: its name, then the number. Intervals, P values, headings and reference categories are skipped."""
    Limit.FORMULA_LENGTH.check(len(text))
    lines, rows = list(_labelled_lines(text)), []
    bands = [band for label, _ in lines if (band := band_of(label))]
    for label, printed in lines:
        if not printed[0].isalpha():
            term = _term_for(label, bands)
            is_ratio = ratios and (term != "1" or printed[0] not in "-−–")  # such tables print the intercept as it is
            if value := coefficient_of(typed_number(printed), label, ratios=is_ratio):
                rows.append(Row(term, value))
    if not rows:
        raise mistake("No line has a name followed by a number.", "Paste a line for each term, such as: Age 1.03")
    return rows


def _labelled_lines(text: str) -> Iterator[tuple[str, str]]:
    """Each label with its number or "Ref". A category under a heading gets the heading's name."""
    heading = None
    for line in filter(str.strip, text.splitlines()):
        typed = _SPACED_RANGE.sub(r"\1–", line.strip()[:500])
        match = _CELLS.fullmatch(typed) if "\t" in typed else _match_without_tabs(typed)
        if match is None:
            if re.search(r"\d[.,·]\d", re.sub(r"1\.73 ?m", "", line)):  # a heading may have the unit of eGFR
                raise mistake(f"The line {quoted(line.strip())} cannot be read.", "Write the name, then the number.")
            heading = line.strip() if "\t" not in line.strip() else None
            continue
        label = match["term"].strip()
        is_category = line[0].isspace() or _is_bare_band(label)
        yield f"{heading}: {label}" if is_category and heading else label, match["value"]


def _is_bare_band(label: str) -> bool:
    return not label[0].isalpha() and band_of(f"x {label}") is not None


def _match_without_tabs(line: str) -> re.Match[str] | None:
    """Without tabs, whole numbers such as "per 10" belong to the name, so the first one with decimals is taken."""
    decimal = _LINE.pattern.replace(_NUMBER, r"(?<![<>≤≥=] )(?<!per )[-−–+]? ?\d*[.,·]\d+(?:[eE][-−+]?\d+)?")
    return re.fullmatch(decimal, re.sub(r",(?=[-−]?\d*\.\d)", " ", line)) or _LINE.fullmatch(line)


def _term_for(label: str, bands: list[Band]) -> str:
    if label.casefold() in _INTERCEPT:
        return "1"
    if band := band_of(label):
        return condition(band, bands)
    if _is_bare_band(label):
        raise mistake(f"The band {quoted(label)} does not say of what.", "Put the predictor's name on a line above it.")
    if per := _PER.search(label):
        return _scaled(name_for(label[: per.start()]), per[1], per[2].casefold(), label)
    if category := re.fullmatch(r"([^:=]+?)\s*(?::|==?)\s*(.+)", label):
        value = COMPARED_WITH.split(category[2])[0].strip("\"“”' ")
        return f'{name_for(category[1])} == "{value}"'
    if step := _STEP.search(label):
        return _scaled(name_for(label[: step.start()]), step[1] or step[2], "", label)
    try:
        return (
            text_of(parse(label.casefold()))
            if re.search(r"[*×^²]|^(log|ln|sqrt)\w*\(", label, re.IGNORECASE)
            else name_for(label)
        )
    except InputError:
        return name_for(label)


def _scaled(name: str, amount: str | None, unit: str, label: str) -> str:
    if unit in ("sd", "standard", "iqr", "interquartile"):
        raise mistake(
            f"{quoted(label)} gives the effect for a step whose size is not on the line.",
            "Write that size as a number, as in: BMI, per 4.2",
        )
    if unit == "doubling" or (amount, unit) == ("2", "fold"):
        return f"log2({name})"
    if unit.startswith("decade"):
        amount = "10"
    return f"{name}/{amount}" if amount and float(amount) != 1 else name
