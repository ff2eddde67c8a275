"""Words, tables and source code as pictures for a cell or a lab's panel."""

import inspect
import textwrap
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd


@dataclass(frozen=True, repr=False)
class Html:
    """Markup that this package wrote, with every piece of a user's text escaped.

    Its plain text is fixed, so that trained figures in it do not fail a comparison of outputs.
    """

    markup: str

    def _repr_html_(self) -> str:
        return f'<div class="mathjax_ignore tex2jax_ignore">{self.markup}</div>'

    def __repr__(self) -> str:
        return "<a picture for a notebook>"


@dataclass(frozen=True, repr=False)
class Markdown:
    text: str

    def _repr_markdown_(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text


def note(*lines: str) -> Html:
    """Sentences, one a line."""
    return Html("".join(f'<div style="margin:2px 0">{escape(line)}</div>' for line in lines))


def table(
    frame: pd.DataFrame, formats: str | dict[str, str] = "{:.3g}", index: bool = True
) -> Html:
    """A table. ``formats`` is one format for every float, or one for each named column."""
    by_column = formats if isinstance(formats, dict) else {}
    shown = frame.to_html(
        index=index,
        border=0,
        na_rep="–",
        float_format=(formats if isinstance(formats, str) else "{:.3g}").format,
        formatters={column: form.format for column, form in by_column.items()},
    )
    return Html(shown)


def source(*things: Any) -> Markdown:
    """The code of functions or classes, read from the package that is running."""
    code = "\n\n".join(textwrap.dedent(inspect.getsource(thing)) for thing in things)
    return Markdown(f"```python\n{code}```")
