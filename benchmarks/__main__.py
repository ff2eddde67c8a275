"""``python -m benchmarks [SECTION ...]`` prints each ``bench_SECTION.py`` as Markdown.

A module's ``rows(options)`` yields lines of tables, and plain sentences.
"""

import argparse
import importlib
import os
from pathlib import Path

from benchmarks.harness import Line

# Before NumPy loads: these two pin OpenBLAS to an old kernel, for our side only.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)
os.environ["TQDM_DISABLE"] = "1"


def show(rows):
    headings = None
    for row in rows:
        is_line = isinstance(row, Line)
        if headings != (headings := [*row.cells] if is_line else []):
            print(f"\n| {' | '.join(headings)} |\n{'| --- ' * len(headings)}|" * is_line)
        print(f"| {' | '.join(row.cells.values())} |" if is_line else f"- {row}", flush=True)


if __name__ == "__main__":
    sections = sorted(path.stem[6:] for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("sections", nargs="*", default=sections, help=", ".join(sections))
    parser.add_argument("--only", nargs="+", default=[], help="some estimators, or some lessons")
    parser.add_argument("--photos", type=Path, help="a folder for the photos section")
    options = parser.parse_args()
    for name in options.sections:
        print(f"\n## {name}")
        show(importlib.import_module(f"benchmarks.bench_{name}").rows(options))
