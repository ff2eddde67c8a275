"""``mossae-lab homework``: each lesson's exercises as an assignment for nbgrader."""

import argparse
import ast
import re
import textwrap
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mossae_lab.course import lessons

CONFIG = """\
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "mossae-lab"
c.ClearSolutions.code_stub = {"python": "raise NotImplementedError  # replace this line"}
"""


def _role(name: str, *, solution: bool = False, grade: bool = False) -> dict[str, Any]:
    role = {"grade_id": name, "solution": solution, "grade": grade, "locked": not solution}
    return {
        "nbgrader": role | {"schema_version": 3, "task": False} | ({"points": 1} if grade else {})
    }


def assignment(lesson: Path) -> nbformat.NotebookNode:
    """The lesson's exercises: each one's text, its solution, and its own check for one point."""
    notebook = nbformat.read(lesson, 4)
    text = "\n".join(cell.source for cell in notebook.cells)
    (module,) = re.findall(r"from mossae_lab.exercises import (\w+) as exercises", text)
    exercises = import_module(f"mossae_lab.exercises.{module}")
    title = notebook.cells[0].source.splitlines()[0]
    setup = (
        f"import numpy as np\n\nfrom mossae_lab.exercises import {module} as exercises\n"
        "from mossae_lab.maths.activations import sigmoid, softmax"
    )
    cells = [
        new_markdown_cell(f"{title}: exercises\n\nThe lesson has the equations and the hints."),
        new_code_cell(setup, metadata=_role("setup")),
    ]
    for before, cell in zip(notebook.cells, notebook.cells[1:], strict=False):
        if cell.cell_type != "code" or not (
            call := re.search(r"exercises\.(\w+)\.check\(.*", cell.source)
        ):
            continue
        name = call[1]
        header = ast.unparse(ast.parse(cell.source).body[0]).splitlines()[0]
        body = getattr(exercises, name).solution_code.split("\n", 1)[1]
        solution = f"### BEGIN SOLUTION\n{textwrap.dedent(body)}\n### END SOLUTION"
        cells += [
            new_markdown_cell(before.source[max(before.source.rfind("**Exercise"), 0) :]),
            new_code_cell(
                f"{header}\n{textwrap.indent(solution, '    ')}",
                metadata=_role(name, solution=True),
            ),
            new_code_cell(
                f"verdict = {call[0]}\nassert verdict.passed, verdict",
                metadata=_role(f"check_{name}", grade=True),
            ),
        ]
    return new_notebook(cells=cells, metadata=notebook.metadata)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default="mossae-homework", metavar="FOLDER", help="default: %(default)s"
    )


def main(arguments: argparse.Namespace) -> int:
    files = {
        arguments.out / "source" / lesson.stem / "exercises.ipynb": nbformat.writes(
            assignment(lesson)
        )
        for lesson in lessons()
    }
    for path, text in (files | {arguments.out / "nbgrader_config.py": CONFIG}).items():
        if not path.exists():  # a teacher may have edited it
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    print(f"In {arguments.out}, run: nbgrader generate_assignment {lessons()[0].stem}")
    return 0
