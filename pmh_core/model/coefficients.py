"""A linear predictor as a table of coefficients, and back. The formula's text is the one stored form."""

import ast
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pmh_core.model.syntax import chain, constant, mistake, parse
from pmh_core.wording import quoted

BaselineKind = Literal["survival", "risk", "cumulative hazard"]


@dataclass(frozen=True)
class Row:
    term: str  # a formula; "1" for the intercept
    coefficient: float
    centre: float = 0.0

    @property
    def quantity_and_step(self) -> tuple[str, float]:
        """What a paper prints the mean of, and what the term divides it by: age/10 gives age and 10."""
        match parse(self.term):
            case ast.BinOp(quantity, ast.Div(), ast.Constant(float() as step)) if step:
                return text_of(quantity), step
        return self.term, 1.0


def text_of(node: ast.expr) -> str:
    pieces = re.split(r"""('[^']*'|"[^"]*")""", ast.unparse(node))
    for k, piece in enumerate(pieces):
        if k % 2 == 0:
            pieces[k] = re.sub(r"(?<=\d)\.0\b", "", piece).replace(" ** ", "^").replace(" * ", "*").replace(" / ", "/")
        elif '"' not in piece:
            pieces[k] = f'"{piece[1:-1]}"'
    return "".join(pieces)


def rows_of(formula: str) -> list[Row]:
    """Any formula is a sum of coefficient × (term − centre), if need be of one term with coefficient 1."""
    rows = []
    for sign, part in chain(parse(formula)) if formula.strip() else []:
        coefficient, factors = -1.0 if isinstance(sign, ast.Sub) else 1.0, [f for _, f in chain(part, (ast.Mult,))]
        if (leading := constant(factors[0])) is not None:
            coefficient *= leading
            factors = factors[1:] or [ast.Constant(1.0)]
        term, centre = factors[0], 0.0
        for factor in factors[1:]:
            term = ast.BinOp(term, ast.Mult(), factor)
        if isinstance(term, ast.BinOp) and isinstance(term.op, ast.Sub | ast.Add) and (c := constant(term.right)):
            centre = c if isinstance(term.op, ast.Sub) else -c
            term = term.left
        rows.append(Row(text_of(term), coefficient, centre))
    return rows


def formula_from(rows: Iterable[Row]) -> str:
    parts = []
    for row in rows:
        tree = parse(row.term, f"The term {quoted(row.term)}")
        term = f"({text_of(tree)})" if not isinstance(tree, ast.Name | ast.Call) else text_of(tree)
        if row.centre:
            arithmetic = text_of(tree) if isinstance(tree, ast.BinOp) else term
            term = f"({arithmetic} {'-' if row.centre > 0 else '+'} {abs(row.centre):.12g})"
        product = "" if term == "(1)" else f"*{term}"
        parts.append(f"{'-' if row.coefficient < 0 else '+'} {abs(row.coefficient):.12g}{product}")
    return "\n".join(parts).removeprefix("+ ")


def coefficient_of(value: float, term: str, *, ratios: bool) -> float:
    if not ratios:
        return value
    if value <= 0:
        raise mistake(
            f"{quoted(term)} has a ratio of {value:g}, and a hazard or odds ratio is above 0.",
            "If the paper prints coefficients, say so; if only its intercept is one, enter exp(intercept).",
        )
    return math.log(value)


def name_for(text: str) -> str:
    """A name that a formula can take: "Baseline BMI, kg/m2" gives baseline_bmi."""
    name = re.sub(r"\W+", "_", re.split(r"(?<=.)[,(\[]", text)[0].casefold()).strip("_")[:50]
    return name if re.match(r"[^\W\d]", name) and name not in ("and", "or", "not") else f"x_{name}"


def baseline_survival(value: float, kind: BaselineKind) -> tuple[float, float]:
    """The survival that a printed baseline stands for, and how far the rounding in print may have moved it."""
    survival = {"survival": value, "risk": 1 - value, "cumulative hazard": math.exp(-max(value, 0))}[kind]
    if not 0 < survival < 1:
        raise mistake(
            f"A baseline {kind} of {value:g} is not possible.",
            "Enter a number above 0" + ("." if kind == "cumulative hazard" else " and below 1: 2% is 0.02."),
        )
    return survival, half_last_digit(value) * (survival if kind == "cumulative hazard" else 1)


def half_last_digit(value: float) -> float:
    return 0.5 * 10.0 ** int(Decimal(repr(value)).as_tuple().exponent)
