"""A figure for plotly. It is built as plain dictionaries, because plotly's own checks cost more than the analysis."""

import html
import math
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from pmh_core.figures.description import COLOURS, HEAT_COLOURS, Axis, Band, Bars, Figure, Heat, Line, Mark, Points

_GAP = 0.075


def to_plotly(figure: Figure) -> go.Figure:
    panels = len(figure.panels) // figure.rows  # in a row
    between = 85 / figure.height
    height = (1 - between * (figure.rows - 1)) / figure.rows
    gap = 0.06 if figure.shared_names else _GAP if panels > 2 else 0.12
    width = (1 - gap * (panels - 1)) / panels
    traces, labelled = [], {""}
    layout: dict[str, Any] = {"annotations": []}
    for k, panel in enumerate(figure.panels):
        suffix, left = str(k + 1) if k else "", k % panels * (width + gap)
        top = 1 - k // panels * (height + between)
        layout[f"xaxis{suffix}"] = _axis(panel.x, 3 if panels > 3 else 4 if panels > 2 else 7) | {
            "domain": [left, min(left + width, 1)],
            "anchor": f"y{suffix}",
        }
        layout[f"yaxis{suffix}"] = _axis(panel.y, 6 if figure.rows == 1 else 3) | {
            "domain": [max(top - height, 0), top],
            "anchor": f"x{suffix}",
        }
        if panel.square:
            layout[f"xaxis{suffix}"] |= {"constrain": "domain", "constraintoward": "left"}
            layout[f"yaxis{suffix}"] |= {"constrain": "domain", "constraintoward": "top", "scaleanchor": f"x{suffix}"}
        if figure.shared_names and k:
            layout[f"yaxis{suffix}"]["showticklabels"] = False
        if panel.title:
            place = {"x": left, "y": top, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
            layout["annotations"].append(
                {"text": f"<b>{_text(panel.title)}</b>", "showarrow": False, "yshift": 4, **place}
            )
        for mark in panel.marks:
            shared = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "name": _text(mark.label)}
            traces.append(
                _trace(mark) | shared | {"showlegend": mark.label not in labelled and not isinstance(mark, Heat)}
            )
            labelled.add(mark.label)
    layout |= {
        "height": figure.height,
        "margin": {"l": 8, "r": 12, "t": 30 if layout["annotations"] else 10, "b": 8},
        "legend": {
            "orientation": "h",
            "yref": "container",
            "y": 0,
            "yanchor": "bottom",
            "x": 0,
            "traceorder": "normal",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        "showlegend": len(labelled) > 1,
        "barmode": "overlay",
        "dragmode": False,
        "template": {},
    }
    return go.Figure({"data": traces, "layout": layout}, _validate=False)


def _text(text: str) -> str:
    """plotly reads tags, and TeX between dollar signs."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def _list(values: ArrayLike) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in np.ravel(np.asarray(values, float)).tolist()]


def _axis(axis: Axis, ticks: int) -> dict[str, Any]:
    values, texts = axis.ticks(ticks)
    return {
        "title": {"text": _text(axis.label), "standoff": 16},
        "type": "log" if axis.log else "linear",
        "range": _list(np.log10(axis.limits) if axis.log else axis.limits),
        "tickvals": values,
        "ticktext": [_text(text) for text in texts],
        "hoverformat": ".1%" if axis.percent else ".3~f",
        "showgrid": not axis.names,
        "visible": not axis.hidden,
        "zeroline": False,
        "automargin": True,
        "fixedrange": True,
        "tickangle": 0,
    }


def _trace(mark: Mark) -> dict[str, Any]:
    if isinstance(mark, Heat):
        return _heat(mark)
    colour = COLOURS[mark.colour][0]
    match mark:
        case Line():
            line = {"color": colour, "dash": mark.dash, "width": 1.6 if mark.colour == "neutral" else 2.4}
            line["shape"] = "hv" if mark.steps else "linear"
            return {
                "type": "scatter",
                "mode": "lines",
                "x": _list(mark.x),
                "y": _list(mark.y),
                "line": line,
                "hoverinfo": "x+y",
            }
        case Band():
            x, low, high = np.array(np.broadcast_arrays(mark.x, mark.low, mark.high), float)
            known = np.isfinite(low + high)
            shade = "rgba({},{},{},{})".format(*bytes.fromhex(colour[1:]), mark.opacity)
            return {
                "type": "scatter",
                "mode": "lines",
                "fill": "toself",
                "fillcolor": shade,
                "hoverinfo": "x+y",
                "hoveron": "points",
                "x": _list([x[known], x[known][::-1]]),
                "y": _list([low[known], high[known][::-1]]),
                "line": {"color": shade, "width": 2 if mark.opacity > 0.5 else 0},
            }
        case Points():
            marker = {"color": colour, "size": mark.size, "opacity": mark.opacity, "symbol": mark.symbol}
            trace = {"type": "scatter", "mode": "markers", "x": _list(mark.x), "y": _list(mark.y), "marker": marker}
            for key, centre, ends in (("error_x", mark.x, mark.x_interval), ("error_y", mark.y, mark.y_interval)):
                if ends is not None:
                    reach = {
                        "arrayminus": _list(np.subtract(centre, ends[0])),
                        "array": _list(np.subtract(ends[1], centre)),
                    }
                    trace[key] = reach | {"color": colour, "thickness": 1.5, "width": 0}
            return trace | {"hoverinfo": "x+y" if np.size(mark.x) < 300 else "skip"}
        case Bars():
            position, start, end = np.broadcast_arrays(mark.position, mark.start, mark.end)
            along, across = ("y", "x") if mark.horizontal else ("x", "y")
            return {
                "type": "bar",
                "orientation": "h" if mark.horizontal else "v",
                along: _list(position),
                "base": _list(start),
                across: _list(end - start),
                "width": mark.width,
                "marker": {"color": colour, "opacity": mark.opacity},
                "hoverinfo": "skip",
            }


def _heat(mark: Heat) -> dict[str, Any]:
    low, middle, high = mark.limits
    trace: dict[str, Any] = {
        "type": "heatmap",
        "x": _list(mark.x),
        "y": _list(mark.y),
        "z": [_list(row) for row in np.asarray(mark.values)],
        "zmin": low,
        "zmax": high,
        "colorscale": list(zip([0, (middle - low) / (high - low), 1], HEAT_COLOURS, strict=True)),
        "colorbar": {
            "title": {"text": _text(mark.label), "side": "right"},
            "thickness": 14,
            "tickvals": list(mark.ticks),
            "ticktext": list(mark.ticks.values()),
        },
        "hoverinfo": "x+y",
    }
    if mark.contour is not None:
        contours = {"coloring": "heatmap", "start": mark.contour, "end": mark.contour, "size": 1}
        trace |= {"type": "contour", "contours": contours, "autocontour": False, "line": {"color": "#333", "width": 2}}
    return trace
