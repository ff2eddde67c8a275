import csv
import os
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest

from mossae_lab.cli import main
from mossae_lab.commands.homework import assignment
from mossae_lab.course import lessons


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
