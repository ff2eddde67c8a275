"""``mossae-lab homework``: the exercises of lessons, or of a teacher's notebook, for nbgrader."""

import argparse
import ast
import re
import textwrap
from importlib import import_module
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mossae_lab.course import find_lesson, lessons

CONFIG = """\
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "mossae-lab"
c.ClearSolutions.code_stub = {"python": "raise NotImplementedError  # replace this line"}
"""


KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
LESSON_IMPORT = r"from mossae_lab.exercises import (\w+) as exercises"
CHECK = r"^([\w.]+)\.check\((\w+)\)\s*\Z"


def _role(name: str, *, solution: bool = False, points: int | None = None) -> dict[str, Any]:
    role = {"grade_id": name, "solution": solution, "grade": points is not None}
    role |= {"locked": not solution, "schema_version": 3, "task": False}
    return {"nbgrader": role | ({} if points is None else {"points": points})}


def _hidden(code: str) -> str:
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def _graded(call: re.Match, hidden: bool) -> nbformat.NotebookNode:
    test = f"verdict = {call[0].strip()}\nassert verdict.passed, verdict"
    role = _role(f"check_{call[2]}", points=1)
    return new_code_cell(_hidden(test) if hidden else test, metadata=role)


def assignment(lesson: Path) -> nbformat.NotebookNode:
    """The lesson's exercises: each one's text, its solution, and its own check for one point."""
    notebook = nbformat.read(lesson, 4)
    (module,) = re.findall(LESSON_IMPORT, "\n".join(cell.source for cell in notebook.cells))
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
        if cell.cell_type != "code" or not (call := re.search(CHECK, cell.source, re.M)):
            continue
        name = call[1].removeprefix("exercises.")
        header = ast.unparse(_definition(cell.source, call[2], lesson)).splitlines()[0]
        body = getattr(exercises, name).solution_code.split("\n", 1)[1]
        solution = f"### BEGIN SOLUTION\n{textwrap.dedent(body)}\n### END SOLUTION"
        cells += [
            new_markdown_cell(before.source[max(before.source.rfind("**Exercise"), 0) :]),
            new_code_cell(
                f"{header}\n{textwrap.indent(solution, '    ')}",
                metadata=_role(name, solution=True),
            ),
            _graded(call, hidden=False),
        ]
    return new_notebook(cells=cells, metadata=notebook.metadata)


def own_assignment(path: Path) -> nbformat.NotebookNode:
    """A teacher's whole notebook, without outputs. Students get no cell that makes an ``Exercise``.

    A cell that ends with ``name.check(answer)`` becomes an answer, and a hidden check of one point.
    """
    notebook, cells, answers = nbformat.read(path, 4), [], []
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type != "code":
            cells.append(cell)
            continue
        call = re.search(CHECK, cell.source, re.M)
        if re.search(r"\bExercise\(", cell.source):
            if call:
                raise ValueError(
                    f"Cell {number} of {path} makes an Exercise and checks an answer. Students "
                    "would see the solution: give the answer and its check a cell of their own."
                )
            role = _role(f"exercise_{number}", points=0)
            cells.append(new_code_cell(_hidden(cell.source), metadata=role))
        elif call:
            if call[2] in answers:
                raise ValueError(f"{path} checks two answers called {call[2]}. Rename one.")
            answers.append(call[2])
            cells += [_unanswered(cell.source[: call.start()], call[2], path), _graded(call, True)]
        else:
            cells.append(new_code_cell(cell.source, metadata=_role(f"cell_{number}")))
    if not answers:
        raise ValueError(f"No cell of {path} ends with a check, such as `exercise.check(answer)`.")
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL} | notebook.metadata)


def _definition(code: str, name: str, path: Path) -> ast.FunctionDef:
    found = [f for f in ast.parse(code).body if isinstance(f, ast.FunctionDef) and f.name == name]
    if not found or found[-1].body[0].lineno == found[-1].lineno:
        raise ValueError(
            f"In {path}, the cell that checks {name} must have `def {name}(...):`, with its body "
            "on the lines below."
        )
    return found[-1]


def _unanswered(code: str, name: str, path: Path) -> nbformat.NotebookNode:
    """The cell, with the body of the function ``name`` marked as the part for students to write."""
    function, lines = _definition(code, name, path), code.rstrip().splitlines()
    first, indent = function.body[0], " " * function.body[0].col_offset
    start = (first.end_lineno or 0) if ast.get_docstring(function) else first.lineno - 1
    lines.insert(function.end_lineno or 0, f"{indent}### END SOLUTION")
    lines.insert(start, f"{indent}### BEGIN SOLUTION")
    return new_code_cell("\n".join(lines), metadata=_role(name, solution=True))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="a lesson's number, or your own notebook; default: every lesson",
    )
    parser.add_argument(
        "--out", type=Path, default="mossae-homework", metavar="FOLDER", help="default: %(default)s"
    )


def main(arguments: argparse.Namespace) -> int:
    chosen = [find_lesson(name) for name in arguments.notebooks] or lessons()
    files = {
        arguments.out / "source" / path.stem / "exercises.ipynb": nbformat.writes(
            assignment(path) if path in lessons() else own_assignment(path)
        )
        for path in chosen
    }
    for path, text in (files | {arguments.out / "nbgrader_config.py": CONFIG}).items():
        if path.exists():  # a teacher may have edited it
            if path in files:
                print(f"Kept {path}. Delete it to have it written again.")
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    print(f"In {arguments.out}, run: nbgrader generate_assignment {chosen[0].stem}")
    return 0
