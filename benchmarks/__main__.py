"""``python -m benchmarks [SECTION ...]`` runs each ``bench_SECTION.py``, and prints it as Markdown.

A module's ``rows(options)`` yields lines of tables, and plain sentences. A section that has goals
also replaces its part of docs/results/speed.md.
"""

import argparse
import importlib
import os
import re
from pathlib import Path

from benchmarks.harness import Line

# Before NumPy loads: these two pin OpenBLAS to an old kernel, for our side only.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)
os.environ["TQDM_DISABLE"] = "1"

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs/results/speed.md"
OPENING = (
    "# Times\n\n`python -m benchmarks` writes this page. [Speed](../speed.md) has the method.\n"
)
SWEEPS = ("cnn", "estimators", "growth", "peak", "photos")  # for finding slow corners


def markdown(rows):
    headings = None
    for row in rows:
        if headings != (headings := [*row.cells] if isinstance(row, Line) else []):
            yield f"\n| {' | '.join(headings)} |\n{'| --- ' * len(headings)}|" if headings else ""
        yield f"| {' | '.join(row.cells.values())} |" if headings else f"- {row}"


def record(name, lines):
    old = PAGE.read_text(encoding="utf-8") if PAGE.exists() else ""
    sections = dict(re.findall(r"\n## (\w+)\n(.*?)(?=\n## |\Z)", old, re.S))
    sections[name] = "\n".join(lines) + "\n"
    PAGE.parent.mkdir(exist_ok=True)
    body = "".join(f"\n## {name}\n{text}" for name, text in sorted(sections.items()))
    PAGE.write_text(OPENING + body, encoding="utf-8")


if __name__ == "__main__":
    every = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    with_goals = [name for name in every if name not in SWEEPS]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("sections", nargs="*", default=with_goals, help=", ".join(every))
    parser.add_argument("--only", nargs="+", default=[], help="some estimators, or some lessons")
    parser.add_argument("--photos", type=Path, help="a folder for the photos and sort sections")
    options = parser.parse_args()
    for name in options.sections:
        print(f"\n## {name}")
        lines = []
        for line in markdown(importlib.import_module(f"benchmarks.bench_{name}").rows(options)):
            print(line, flush=True)
            lines.append(line)
        if name in with_goals and not options.only:
            record(name, lines)
