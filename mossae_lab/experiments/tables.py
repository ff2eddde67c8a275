"""The rows of a comparison or a sweep as a table for a paper, in LaTeX or Markdown."""

import html
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mossae_lab.data.writing import replacing
from mossae_lab.experiments.evidence import weigh
from mossae_lab.maths.intervals import HOLDS

LEGEND = "Accuracy in percent: mean ± standard deviation over seeds. † is clearly behind the best."

# pdflatex knows accented Latin letters, but neither Greek nor most mathematical signs.
_NAMES = r"""
    α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ϑ vartheta ι iota
    κ kappa λ lambda μ mu µ mu ν nu ξ xi π pi ρ rho ς varsigma σ sigma τ tau υ upsilon φ varphi
    ϕ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi
    Ψ Psi Ω Omega ± pm † dagger × times · cdot ≤ leq ≥ geq ≈ approx ≠ neq → to ∞ infty √ surd
    ∑ sum ∂ partial ∇ nabla ∈ in ⊙ odot ‖ | ℓ ell \ backslash ~ sim
"""
_SYMBOLS = dict(re.findall(r"(\S) (\S+)", _NAMES))
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}
_LATEX = str.maketrans(
    {sign: f"$\\{name}$" for sign, name in _SYMBOLS.items()}
    | {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after a line's end, these would be its options
    | {low: f"$_{c}$" for low, c in zip("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙ", "0123456789+-ijkn", strict=True)}
    | {high: f"$^{c}$" for high, c in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿᵀ", "0123456789+-nT", strict=True)}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # Greek that looks like Latin
    | {"^": r"\^{}", "−": "$-$", "′": "$'$"}
)


class Cell(NamedTuple):
    text: str
    is_best: bool = False
    is_behind: bool = False


@dataclass(frozen=True, repr=False)
class ResultsTable:
    """A row of cells for each method, and a column for each data set."""

    datasets: list[str]
    rows: dict[str, list[Cell]]

    @property
    def markdown(self) -> str:
        rows = self._lines(escape_markdown, "**{}**", "{}†")
        return markdown_table(rows[0], rows[1:])

    @property
    def latex(self) -> str:
        """A ``tabular`` that needs no package."""
        rows = self._lines(_escape_latex, r"\textbf{{{}}}", r"{}$^\dagger$")
        header, *body = (" & ".join(row) + r" \\" for row in rows)
        begin = rf"\begin{{tabular}}{{l{'c' * len(self.datasets)}}}"
        rule = r"\hline"
        return "\n".join(
            [f"% {LEGEND}", begin, rule, header, rule, *body, rule, "\\end{tabular}\n"]
        )

    def save(self, path: str | os.PathLike) -> Path:
        """Write a .tex or .md file."""
        path = Path(path).expanduser()
        texts = {".tex": self.latex, ".md": f"{self.markdown}\n{LEGEND}\n"}
        if path.suffix.lower() not in texts:
            raise ValueError(f"Cannot save a table as {path.name!r}. End the name in .tex or .md.")
        with replacing(path) as new:
            new.write_text(texts[path.suffix.lower()], encoding="utf-8")
        return path

    def _lines(self, escape: Callable[[str], str], best: str, behind: str) -> list[list[str]]:
        def written(cell: Cell) -> str:
            form = best if cell.is_best else behind if cell.is_behind else "{}"
            return form.format(escape(cell.text))

        body = [[escape(name), *map(written, cells)] for name, cells in self.rows.items()]
        return [["", *map(escape, self.datasets)], *body]

    def _repr_html_(self) -> str:
        rows = self._lines(html.escape, "<b>{}</b>", "{}†")
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        return f'<div class="mathjax_ignore tex2jax_ignore"><table>{body}</table>{LEGEND}</div>'

    def __repr__(self) -> str:
        return f"<A table of {len(self.rows)} rows. See its .markdown or .latex, or .save() it.>"


def results_table(results: pd.DataFrame, decimals: int = 1) -> ResultsTable:
    """Accuracy by method and data set, from the rows of ``compare`` or ``sweep``.

    A cell has the mean and standard deviation over seeds, in percent. The best mean of each set is
    bold, and a dagger marks those that it clearly beats, by the interval that claims use.

    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from mossae_lab import compare
    >>> rows = compare({"kNN": KNeighborsClassifier(), "guess": DummyClassifier()}, "digits")
    >>> print(results_table(rows, decimals=0).markdown.splitlines()[-1])
    | guess | 10 ± 0† |
    """
    if results.duplicated(["dataset", "method", "seed"]).any():
        raise ValueError(
            "Some rows share a data set, a method and a seed, so a cell would mix experiments. "
            "Make a table of each, or give the methods different names."
        )
    methods = results.method.unique()
    columns = {
        str(name): _column(rows, decimals) for name, rows in results.groupby("dataset", sort=False)
    }
    cells = {str(m): [column.get(m, Cell("–")) for column in columns.values()] for m in methods}
    return ResultsTable(list(columns), cells)


def _column(rows: pd.DataFrame, decimals: int) -> dict[str, Cell]:
    scores = {name: 100 * own.accuracy for name, own in rows.groupby("method", observed=True)}
    means = {name: each.mean() for name, each in scores.items() if each.notna().all()}
    cells = dict.fromkeys(scores, Cell("failed"))
    if not means:
        return cells
    best = max(means, key=means.__getitem__)
    evidence = weigh(rows, [(best, name) for name in means if name != best])
    behind = set(evidence.rival[evidence.verdict == HOLDS])
    for name, mean in means.items():
        spread = f" ± {scores[name].std():.{decimals}f}" if len(scores[name]) > 1 else ""
        is_best = round(mean, decimals) == round(means[best], decimals) and name not in behind
        cells[name] = Cell(f"{mean:.{decimals}f}{spread}", is_best, name in behind)
    return cells


def _escape_latex(text: str) -> str:
    text = " ".join(text.split()).translate(_LATEX)
    for mark, name in _ACCENTS.items():  # each follows its letter, or the letter's command
        text = re.sub(rf"(?:\$(\\\w+)\$|([a-zA-Z])){mark}", rf"$\\{name}{{\1\2}}$", text)
    return unicodedata.normalize("NFC", text)


def escape_markdown(text: str) -> str:
    r"""Text that stays text in a cell of a table.

    >>> print(escape_markdown("a|b <i>_c_"))
    a\|b &lt;i&gt;\_c\_
    """
    text = re.sub(r"[\\`*_\[\]|$~]", r"\\\g<0>", " ".join(text.split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown_table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Cells that are Markdown already, as a table."""
    header = list(header)
    first, *body = (f"| {' | '.join(row)} |\n" for row in (header, *rows))
    return "".join([first, "|---" * len(header) + "|\n", *body])
