"""One look for every chart. It reads on a light page and a dark one, and to colour-blind eyes."""

import html
from collections.abc import Sequence
from typing import Any

import plotly
import plotly.graph_objects as go

# In Jupyter, plotly 5 would also write its 5 MB library into each notebook. This is 6's default.
if (
    plotly.__version__.startswith("5.")
    and plotly.io.renderers.default == "plotly_mimetype+notebook"
):
    plotly.io.renderers.default = "plotly_mimetype"

# Okabe and Ito's colours, then three of Paul Tol's. Past a few series, symbols help colour out.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00".split()  # noqa: SIM905
GREY = "#7a808a"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#999933", "#7a5fd0", "#aa4499", GREY)
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down", "cross")
DIVERGING = ("#08457e", "#4f9fd4", "#f4f4f2", "#f0a04b", "#a63603")
SEQUENTIAL = "Viridis"

_AXIS = {
    "gridcolor": "rgba(128,128,128,0.18)",
    "linecolor": "rgba(128,128,128,0.5)",
    "zeroline": False,
    "automargin": True,
    "exponentformat": "power",
    "title": {"standoff": 4},
}
TEMPLATE = go.layout.Template(
    layout={
        "colorway": COLOURS,
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": GREY},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "title": {
            "x": 0,
            "xref": "paper",
            "y": 1,
            "pad": {"t": 8},
            "font": {"size": 14, "weight": 600},
        },
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


def plain(text: object) -> str:
    """A user's text, such as a class name, made safe from plotly's markup and mathematics."""
    return html.escape(str(text), quote=False).replace("$", "&#36;")


def style(series: int) -> dict[str, str]:
    """The marker of the n-th series or class."""
    return {"color": COLOURS[series % len(COLOURS)], "symbol": SYMBOLS[series % len(SYMBOLS)]}


def figure(
    traces: Sequence[Any], x: str, y: str, title: str = "", height: int = 320, **layout: Any
) -> go.Figure:
    """A chart in the theme, with its axes named. ``layout`` is plotly's, such as ``xaxis_type``."""
    base = {
        "template": TEMPLATE,
        "height": height,
        "margin": {"l": 48, "r": 12, "t": 56 if title else 8, "b": 38},
        "title_text": title,
        "xaxis_title_text": x,
        "yaxis_title_text": y,
    }
    return go.Figure(list(traces), go.Layout(**base | layout))
