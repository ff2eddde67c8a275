import csv
import os
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest

from mossae_lab.cli import main
from mossae_lab.commands.homework import assignment, own_assignment
from mossae_lab.course import lessons
from tests.lessons.browser import write_notebook


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
def test_the_solutions_pass_in_the_lessons_own_stubs(lesson):
    code = [cell.source for cell in assignment(lesson).cells if cell.cell_type == "code"]
    assert len(code) >= 5
    exec("\n".join(code), {})


def test_nbgrader_scores_a_solved_a_wrong_and_an_untouched_submission(tmp_path, monkeypatch):
    pytest.importorskip("nbgrader")
    # nbgrader calls alembic by name, as in an activated environment.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)

    def nbgrader(*arguments):
        subprocess.run([sys.executable, "-m", "nbgrader", *arguments], cwd=tmp_path, check=True)

    name = "00_start_here"
    assert main(["homework", "--out", str(tmp_path)]) == 0
    nbgrader("generate_assignment", name)
    rows = "return images.reshape(len(images), -1) / 255"
    answers = {
        "solved": [rows, "return y[np.linalg.norm(X - x, axis=1).argmin()]"],
        "wrong": [rows, "return np.linalg.norm(X - x, axis=1).argmin()"],
        "untouched": [],
    }
    for student, lines in answers.items():
        folder = shutil.copytree(
            tmp_path / "release" / name, tmp_path / "submitted" / student / name
        )
        notebook = nbformat.read(folder / "exercises.ipynb", 4)
        stubs = [cell for cell in notebook.cells if "raise NotImplementedError" in cell.source]
        for cell, line in zip(stubs, lines, strict=False):
            cell.source = cell.source.replace("raise NotImplementedError", line)
        nbformat.write(notebook, folder / "exercises.ipynb")
    nbgrader("autograde", name)
    nbgrader("export")
    with (tmp_path / "grades.csv").open() as file:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"solved": 2, "wrong": 1, "untouched": 0}


OWN = [
    "import numpy as np\nimport mossae_lab as ml",
    "def centre(X):\n    return X - X.mean(axis=0)\n\ncentring = ml.Exercise(centre, ['nd'])",
    'def centre(X):\n    """Each column, less its mean."""\n    return X - sum(X) / len(X)\n\n'
    "centring.check(centre)",
]


def test_a_teachers_own_notebook_is_graded_and_hands_out_no_solution(tmp_path):
    steps = pytest.importorskip("nbgrader.preprocessors")
    own = write_notebook(tmp_path / "week1.ipynb", *OWN)
    assert main(["homework", str(own), "--out", str(tmp_path)]) == 0
    source, released = (nbformat.read(tmp_path / "source/week1/exercises.ipynb", 4) for _ in "ab")
    for step in (steps.CheckCellMetadata, steps.ClearSolutions, steps.ClearHiddenTests):
        step().preprocess(released, {"language": "python"})
    text = nbformat.writes(released)
    assert "less its mean" in text and "X.mean" not in text and "sum(X)" not in text
    assert sum(cell.metadata.nbgrader.get("points", 0) for cell in source.cells) == 1

    def graded(answer):  # nbgrader puts back every cell but the answer's
        cells = [cell.source for cell in source.cells]
        cells[2] = released.cells[2].source.replace("raise NotImplementedError()", answer)
        exec("\n".join(cells), {})

    graded("return X - X.mean(0)")
    with pytest.raises(AssertionError, match="Not yet"):
        graded("return X - X.mean()")


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (OWN[:2], "ends with a check"),
        (["\n".join(OWN)], "would see the solution"),
        ([*OWN, OWN[2]], "two answers"),
        ([*OWN[:2], "centring.check(centre)"], "must have `def centre"),
    ],
)
def test_a_notebook_that_cannot_be_graded_is_refused(cells, words, tmp_path):
    with pytest.raises(ValueError, match=words):
        own_assignment(write_notebook(tmp_path / "own.ipynb", *cells))
