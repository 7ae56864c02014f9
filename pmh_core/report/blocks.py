"""What a report is made of. All text in it is plain: a renderer must never read it as markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from pmh_core.figures.description import Figure


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["body", "lead", "note", "flag", "code"] = "body"


@dataclass(frozen=True)
class TextTable:
    cells: pd.DataFrame
    caption: str = ""


Block = Heading | Paragraph | TextTable | Figure


@dataclass(frozen=True)
class Report:
    title: str
    blocks: list[Block]


def text_table(rows: Sequence[Sequence[str]], columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(columns), dtype=object)


def not_filled_in(text: str) -> Paragraph:
    return Paragraph(f"Not filled in: {text}", "flag")
