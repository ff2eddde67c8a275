"""``mossae-lab export``: the saved lessons as web pages that need no network and no kernel."""

import argparse
import re
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import nbformat
from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments.formatters import HtmlFormatter

from mossae_lab.course import lessons

PAGE = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
SIGNATURE = '<meta name="generator" content="mossae-lab">'


def _mathml(latex: str, display: str) -> str:
    # Left as they are, the bars of a norm stretch to the tallest thing in the equation.
    return convert(re.sub(r"\\[lr]Vert", r"\\|", latex), display=display)


class _Renderer(IPythonRenderer):
    """nbconvert's Markdown, with mathematics as MathML, which browsers show with no script."""

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline")

    def block_math(self, body: str) -> str:
        """MathML never breaks a line, so equations that stand side by side are kept apart."""
        is_nested = "\\begin" in body or any(
            part.count("{") != part.count("}") or part.count("\\left") != part.count("\\right")
            for part in body.split("\\qquad")
        )
        parts = [body] if is_nested else filter(str.strip, body.split("\\qquad"))
        return f'<div class="wide equations">{"".join(_mathml(p, "block") for p in parts)}</div>'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, re.sub(r"^(\w+)\.ipynb", r"\1.html", url), title)


def _markdown(text: str, attachments: Any = None) -> str:
    renderer = _Renderer(escape=False, attachments=attachments, exclude_anchor_links=True)
    return MarkdownWithMath(renderer).render(text)


def _output(output: Any) -> str:
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "image/png" in data:
        lab = re.match(r"<Lab: (.*)\. Run", data.get("text/plain", ""))
        alt = escape(f"The lab “{lab[1]}”" if lab else "The figure that the code above draws")
        caption = f"<figcaption>{alt}. Run the lesson to use it.</figcaption>" if lab else ""
        image = f'<img alt="{alt}" src="data:image/png;base64,{data["image/png"]}">'
        return f"<figure>{image}{caption}</figure>"
    if "text/markdown" in data:
        return _markdown(data["text/markdown"])
    return data.get("text/html") or f"<pre>{escape(data['text/plain'])}</pre>"


def _cell(cell: Any) -> str:
    if cell.cell_type == "markdown":
        return _markdown(cell.source, cell.get("attachments"))
    if cell.metadata.get("jupyter", {}).get("source_hidden"):
        return ""
    code = _Renderer().block_code(cell.source, "python")
    outputs = "".join(f'<div class="wide">{_output(output)}</div>' for output in cell.outputs)
    return f'<div class="input">{code}</div>{outputs}'


def site() -> dict[str, str]:
    """Each page's markup, by its file name."""
    cells = {f"{path.stem}.html": nbformat.read(path, 4).cells for path in lessons()}
    titles = {name: own[0].source.splitlines()[0].lstrip("# ") for name, own in cells.items()}
    bodies = {name: "\n".join(map(_cell, own)) for name, own in cells.items()}
    contents = "".join(
        f"## [{titles[name]}]({name})\n\n{own[0].source.splitlines()[2]}\n\n"
        for name, own in cells.items()
    )
    opening = "# MOSSAE Lab\n\nA course on learning image features with few or no labels.\n\n"
    bodies["index.html"], titles = (
        _markdown(opening + contents),
        {"index.html": "Contents"} | titles,
    )
    styles = [
        HtmlFormatter(style=s).get_style_defs(".highlight") for s in ("default", "github-dark")
    ]
    return {
        name: PAGE.substitute(
            title=escape(titles[name]),
            light=styles[0],
            dark=styles[1],
            menu="".join(
                f'<a href="{to}"{" aria-current=page" if to == name else ""}>{escape(title)}</a>'
                for to, title in titles.items()
            ),
            body=body,
        )
        for name, body in bodies.items()
    }


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default="mossae-site", metavar="FOLDER", help="default: %(default)s"
    )


def main(arguments: argparse.Namespace) -> int:
    pages = {arguments.out / name: page for name, page in site().items()}
    for path in pages:
        if path.exists() and SIGNATURE.encode() not in path.read_bytes():
            raise FileExistsError(f"{path} is not a page of this course. Choose another --out.")
    arguments.out.mkdir(parents=True, exist_ok=True)
    for path, page in pages.items():
        path.write_text(page, encoding="utf-8")
    print(f"Open {arguments.out / 'index.html'}")
    return 0
