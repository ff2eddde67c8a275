"""Findings as one web page that needs no network."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template

import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from mossae_lab.experiments.claim import Finding
from mossae_lab.experiments.evidence import ERROR_RATE, in_words, seconds
from mossae_lab.experiments.summary import by_set
from mossae_lab.plots.text import table
from mossae_lab.plots.verdicts import badge, forest

CHART_OPTIONS = {"displayModeBar": False, "responsive": True}


def report(findings: Sequence[Finding], facts: Mapping[str, str]) -> str:
    """The verdicts, each claim's evidence, and ``facts`` about the run."""
    summary = (
        f'<tr><td><a href="#claim-{i}">{escape(found.claim.statement)}</a></td>'
        f"<td>{badge(found.verdict)}</td><td>{escape(by_set(found))}</td></tr>"
        for i, found in enumerate(findings)
    )
    page = Template((files("mossae_lab.plots") / "report.html").read_text(encoding="utf-8"))
    return page.substitute(
        plotly=get_plotlyjs(),
        error_rate=f"{ERROR_RATE:.0%}",
        summary="\n".join(summary),
        sections="\n".join(_section(i, found) for i, found in enumerate(findings)),
        facts="\n".join(f"<dt>{escape(k)}</dt><dd>{escape(v)}</dd>" for k, v in facts.items()),
    )


def scores(found: Finding) -> pd.DataFrame:
    """Methods by data sets: mean ± standard deviation in percent, or median milliseconds."""

    def cell(rows: pd.DataFrame) -> str:
        if rows.accuracy.isna().any():
            return "failed"
        if found.claim.is_timed:
            return f"{1000 * np.median(seconds(rows, found.claim.measure)):,.1f}"
        return f"{100 * rows.accuracy.mean():.1f} ± {100 * rows.accuracy.std():.1f}"

    cells: dict[str, dict[str, str]] = {}
    for (name, method), rows in found.results.groupby(["dataset", "method"], sort=False):
        cells.setdefault(name, {})[method] = cell(rows)
    return pd.DataFrame(cells)


def _items(lines: Iterable[str]) -> str:
    return "".join(f"<li>{escape(line)}</li>" for line in lines)


def _section(number: int, found: Finding) -> str:
    claim, evidence, rows = found.claim, found.evidence, found.results
    parts = [f"<h2>{escape(claim.statement)}</h2><p>{badge(found.verdict)} &emsp; "]
    parts += [f"<code>{escape(claim.name)}</code> &emsp; {escape(claim.experiment.name)}</p>"]
    if found.failures:
        parts += [f'<ul class="failures">{_items(found.failures)}</ul>']
    if rows.accuracy.notna().any():
        overall = evidence[evidence.dataset == evidence.dataset.iloc[-1]]
        shown = evidence if len(evidence) <= 12 else overall
        chart = forest(shown, claim.measure, claim.support)
        if len(shown) < len(evidence):
            parts += ["<p>The mean over the sets, with a dot for each set.</p>"]
        parts += [chart.to_html(CHART_OPTIONS, include_plotlyjs=False, full_html=False)]
        unit = "Median processor milliseconds" if claim.is_timed else "Accuracy in %, mean ± s.d."
        parts += [f"<h3>{unit}</h3>", table(scores(found)).markup]
        words = evidence.drop(columns="differences")
        for column in ("difference", "low", "high"):
            words[column] = [in_words(x, claim.measure) for x in words[column]]
        sizes = rows.groupby("dataset", sort=False).agg(
            seeds=("seed", lambda seeds: ", ".join(map(str, seeds.unique()))),
            **{name: (name, "max") for name in ("n_train", "n_labelled", "n_test", "n_tested")},
        )
        parts += ["<details><summary>Every interval, the seeds and the sizes</summary>"]
        parts += [table(t, index=False).markup for t in (words, sizes.reset_index())]
        parts += ["</details>"]
    return f'<section id="claim-{number}">{"".join(parts)}</section>'
