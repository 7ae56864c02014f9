"""The report as one HTML file that needs nothing else and prints well."""

import base64
from html import escape
from itertools import count

import pandas as pd

from pmh_core.figures.description import Figure
from pmh_core.figures.files import to_file
from pmh_core.report.blocks import Heading, Paragraph, Report, TextTable
from pmh_core.wording import printable

_STYLE = """
@page { size: A4; margin: 18mm; }
body { font: 10.5pt/1.45 Georgia, "Times New Roman", serif; color: #1a1a1a; }
body { max-width: 175mm; margin: 2em auto; padding: 0 1em; }
@media print { body { margin: 0; padding: 0; } .new-page { break-before: page; } }
h1, h2, h3, table, figcaption, .note, .flag { font-family: Helvetica, Arial, sans-serif; }
h1 { font-size: 18pt; } h2 { font-size: 13.5pt; margin: 1.3em 0 .4em; } h3 { font-size: 11pt; margin: 1.1em 0 .3em; }
h2, h3, caption { break-after: avoid; } figure, tr, table:not(:has(tr:nth-child(12))) { break-inside: avoid; }
p { margin: .55em 0; } p, td, th, pre { overflow-wrap: anywhere; } .lead { font-weight: bold; }
.note { font-size: 9pt; color: #444; border-left: 3px solid #bbb; padding-left: .7em; }
.flag { font-size: 9.5pt; background: #fff3cd; border-left: 3px solid #b8860b; padding: .3em .7em; }
figure { margin: .9em 0; } img { width: 100%; } figcaption, caption { font-size: 9pt; text-align: left; }
caption { padding-bottom: .3em; }
table { border-collapse: collapse; width: 100%; font-size: 8.5pt; margin: .8em 0; border-bottom: 1px solid #333; }
th { text-align: left; border-top: 1px solid #333; border-bottom: 1px solid #333; overflow-wrap: break-word; }
th, td { padding: .22em .6em .22em 0; vertical-align: top; } td.short { white-space: nowrap; }
pre { font-size: 8pt; background: #f4f4f4; padding: .6em; white-space: pre-wrap; }
"""
_SHORT = 30  # characters; such a cell is a number with its interval, which should not break


def safe(text: object) -> str:
    return escape(printable(str(text)))


def table_html(cells: pd.DataFrame, caption: str = "") -> str:
    head = "".join(f'<th scope="col">{safe(name)}</th>' for name in cells.columns)
    title = f"<caption>{safe(caption)}</caption>" if caption else ""
    body = "".join(f"<tr>{''.join(map(_cell_html, row))}</tr>" for row in cells.to_numpy())
    return f"<table>{title}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _cell_html(cell: object) -> str:
    return f"<td class=short>{safe(cell)}</td>" if len(str(cell)) <= _SHORT else f"<td>{safe(cell)}</td>"


def to_html(report: Report, *, greyscale: bool = False) -> bytes:
    figures, tables, parts = count(1), count(1), []
    for block in report.blocks:
        match block:
            case Heading(text, level, new_page):
                parts.append(f"<h{level + 1}{' class=new-page' if new_page else ''}>{safe(text)}</h{level + 1}>")
            case Paragraph(text, style):
                parts.append(f"<pre>{safe(text)}</pre>" if style == "code" else f"<p class={style}>{safe(text)}</p>")
            case TextTable(cells, caption):
                parts.append(table_html(cells, caption and f"Table {next(tables)}. {caption}"))
            case Figure(caption=caption):
                image = base64.b64encode(to_file(block, "svg", greyscale=greyscale)).decode()
                parts.append(
                    f'<figure><img alt="{safe(caption)}" src="data:image/svg+xml;base64,{image}">'
                    f"<figcaption>Figure {next(figures)}. {safe(caption)}</figcaption></figure>"
                )
    body = "\n".join(parts)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{safe(report.title)}</title><style>{_STYLE}</style></head>\n"
        f"<body><main><h1>{safe(report.title)}</h1>\n{body}\n</main></body></html>\n"
    ).encode()
