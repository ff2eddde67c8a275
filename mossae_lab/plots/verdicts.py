"""Pictures of evidence: each seed's difference, the interval, and the range that a claim needs."""

from collections.abc import Mapping
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mossae_lab.experiments.evidence import UNTESTED, in_words
from mossae_lab.maths.intervals import CONTRADICTED, HOLDS, TIE, UNCLEAR
from mossae_lab.plots.text import Html
from mossae_lab.plots.theme import BLUE, GREEN, GREY, RED, figure, plain

SIGNS = {HOLDS: "✓", TIE: "=", UNCLEAR: "?", CONTRADICTED: "✗", UNTESTED: "–"}
INKS = {HOLDS: BLUE, TIE: GREEN, UNCLEAR: GREY, CONTRADICTED: RED, UNTESTED: GREY}


def badge(verdict: str, in_full: bool = True) -> str:
    """Markup for a verdict, told by its sign as well as its colour."""
    look = f"color:{INKS[verdict]};white-space:nowrap"
    words = f" {verdict}" if in_full else ""
    return f'<b style="{look}" title="{verdict}">{SIGNS[verdict]}{words}</b>'


def claim_list(verdicts: Mapping[str, str], chosen: str) -> Html:
    """A line to click for each claim's name, with its verdict if it has one."""
    look = (
        "display:flex;justify-content:space-between;width:100%;padding:4px;border:0;"
        "font:inherit;font-size:12px;color:inherit;cursor:pointer;background:"
    )
    return Html(
        "".join(
            f'<button data-index="{i}" style="{look}{"#8883" if name == chosen else "none"}">'
            f"{escape(name)}{verdict and badge(verdict, in_full=False)}</button>"
            for i, (name, verdict) in enumerate(verdicts.items())
        )
    )


def forest(
    evidence: pd.DataFrame,
    measure: str = "accuracy",
    support: tuple[float, float] = (0, np.inf),
    **look: Any,
) -> go.Figure:
    """A bar for each row's interval, over dots for its seeds. The shaded range is the claim."""

    def place(differences: Any) -> np.ndarray:
        differences = np.asarray(differences, float)
        return 100 * differences if measure == "accuracy" else 2**differences

    ends = np.concatenate([evidence.low, evidence.high, *evidence.differences, support])
    ends = ends[np.isfinite(ends)]
    view = np.array([ends.min(), ends.max()]) + np.array([-0.1, 0.1]) * (np.ptp(ends) or 0.1)
    traces = []
    for y, row in enumerate(evidence.itertuples()):
        bar = [row.low, row.difference, row.high]
        numbers = "{1} ({0} to {2})".format(*(in_words(x, measure) for x in bar))
        ink, common = INKS[row.verdict], {"type": "scatter", "showlegend": False}
        dots = {"x": place(row.differences), "y": [y + 0.2] * len(row.differences)}
        dots |= {"mode": "markers", "marker": {"color": ink, "size": 5, "opacity": 0.5}}
        line = {"x": place(bar), "y": [y] * 3, "mode": "lines+markers", "line": {"color": ink}}
        line["marker"] = {"size": [0, 11, 0], "opacity": 1}
        traces += [common | dots | {"hoverinfo": "skip"}]
        traces += [common | line | {"hovertemplate": f"{numbers}: {row.verdict}<extra></extra>"}]

    pairs = evidence.method + " vs " + evidence.rival
    if len(evidence) > 1:  # name only what changes from row to row
        changing = [c for c in ("dataset", "method", "rival") if evidence[c].nunique() > 1]
        pairs = (
            evidence[changing].assign(rival="vs " + evidence.rival)[changing].agg(" ".join, axis=1)
        )
    labels = [f"{plain(name)}  {SIGNS[v]}" for name, v in zip(pairs, evidence.verdict, strict=True)]
    down = {"tickvals": list(range(len(labels))), "ticktext": labels, "showgrid": False}
    down["range"] = [len(labels) - 0.4, -0.6]
    across: dict[str, Any]
    if measure == "accuracy":
        x, across = "lead in points of accuracy", {"range": place(view)}
    else:
        x = "times as fast"
        across = {"type": "log", "range": np.log10(place(view)), "tickformat": "~g"}
    x0, x1 = place(np.clip(support, *view))
    tall = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    shapes = [
        tall | {"x0": x0, "x1": x1, "fillcolor": BLUE, "opacity": 0.1, "line_width": 0},
        tall
        | {"type": "line", "x0": place(0), "x1": place(0), "line": {"color": GREY, "width": 1}},
    ]
    look = {"height": 80 + 30 * len(labels), "shapes": shapes, **look}
    return figure(traces, f"{x} (shaded: the claim)", "", xaxis=across, yaxis=down, **look)
