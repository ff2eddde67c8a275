"""Each "Build it", solved from the lesson's text alone, reaches the package's result.

A lesson joins by tagging the cells that build and train with "build", and the cell that calls
``own.compare`` with "build-check". They may use what the first two code cells define, and any
cell tagged "build-data".
"""

import ast
import re
from collections import Counter

import nbformat
import pytest

from mossae_lab.course import lessons
from tests.exercises.test_from_the_text import ANSWERS


def code_cells(lesson, *tags):
    cells = [cell for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]
    return [cell.source for cell in cells if not tags or {*tags} & {*cell.metadata.get("tags", ())}]


BUILT = [lesson for lesson in lessons() if code_cells(lesson, "build")]
each_build = pytest.mark.parametrize("lesson", BUILT, ids=lambda path: path.stem)


def test_each_method_of_the_papers_is_built():
    assert {"01", "02", "03", "04", "05", "06", "08"} <= {lesson.name[:2] for lesson in BUILT}


@each_build
def test_the_building_cells_call_nothing_of_the_package(lesson):
    """Beside ``Build`` and the exercises, that is, which only hand over the learner's functions."""
    imported = {
        (alias.asname or alias.name)
        for node in ast.walk(ast.parse("\n".join(code_cells(lesson))))
        if isinstance(node, ast.Import | ast.ImportFrom) and "mossae_lab" in ast.unparse(node)
        for alias in node.names
    }
    nodes = list(ast.walk(ast.parse("\n".join(code_cells(lesson, "build")))))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    assert (used - defined) & imported <= {"Build", "exercises"}


@each_build
def test_second_answers_reach_the_packages_result(lesson):
    names, calls = {}, Counter()
    exec("\n".join(code_cells(lesson)[:2]), names)
    subject = names["exercises"].__name__.split(".")[-1]

    def counted(name):
        def answer(*arguments):
            calls[name] += "own" in names  # before that, it is only being checked
            return ANSWERS[f"{subject}.{name}"](*arguments)

        return answer

    for name in re.findall(r"exercises\.(\w+)\.check\(", "\n".join(code_cells(lesson))):
        names[name] = counted(name)
    for cell in code_cells(lesson, "build-data", "build", "build-check"):
        exec(cell, names)
    own = names["own"]
    assert all(verdict.passed and calls[name] for name, verdict in own.verdicts.items())
    assert own.scores
    for built, package in own.scores.values():
        assert built >= package - 0.01 and package > 0.5
