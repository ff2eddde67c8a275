"""What every lesson must be. nbval runs them at full size, straight from notebooks/."""

import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from PIL import Image

from mossae_lab.cli import main
from mossae_lab.course import lessons
from tests.lessons.browser import write_notebook

CHECKED = "The statements of this lesson hold."
each_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)


@each_lesson
def test_is_saved_executed_with_a_picture_for_each_lab(lesson):
    notebook = nbformat.read(lesson, 4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "widgets" not in notebook.metadata
    outputs = [output for cell in code for output in cell.outputs]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    shown = [output.data for output in outputs if "data" in output]
    assert not [kind for data in shown for kind in data if kind.startswith("application/")]
    labs = [data for data in shown if data.get("text/plain", "").startswith("<Lab: ")]
    assert labs and all("image/png" in lab for lab in labs)
    assert not [c for c in code if "NBVAL" in f"{c.source} {c.metadata}".upper()]  # none opts out


@each_lesson
def test_has_the_parts_of_a_lesson(lesson):
    cells = nbformat.read(lesson, 4).cells
    text = "\n".join(cell.source for cell in cells)
    assert "?" in cells[0].source and cells[0].attachments
    assert 2 <= len(re.findall(r"exercises\.\w+\.check\(", text)) <= 6
    assert "Predict, then look" in text and "<details>" in text and "What to take away" in text
    assert "## Pen and paper" in text
    questions = text.split("## Pen and paper")[1].split("\n## ")[0]
    assert len(re.findall(r"\*\*Question \d", questions)) == questions.count("<details>") == 2
    (parameters,) = [cell for cell in cells if "parameters" in cell.metadata.get("tags", ())]
    assert {"dataset", "seed", "n_train"} <= set(re.findall(r"^(\w+) =", parameters.source, re.M))
    names = [path.name for path in lessons()]
    links = re.findall(r"\]\((\w+\.ipynb)\)", text)
    assert set(names[names.index(lesson.name) + 1 :][:1]) <= set(links) <= set(names)


@each_lesson
def test_the_last_cell_cannot_switch_its_checks_off_unseen(lesson):
    """It says so after its last assert, and nbval compares what it says."""
    last = [cell for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"][-1]
    assert "assert " in last.source
    assert last.source.endswith(f'\n    print("{CHECKED}")')
    assert last.outputs[-1].text == f"{CHECKED}\n"


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """A learner's folder: few photos, in colour, not square, in unequal and oddly named classes."""
    folder, rng = tmp_path_factory.mktemp("photos"), np.random.default_rng(0)
    for hue, (name, count) in enumerate({"$a$ & b": 21, "=1+1": 9, "猫": 3}.items()):
        (folder / name).mkdir()
        for i in range(count):
            blobs = rng.integers(0, 150, (4, 6, 3), np.uint8)
            blobs[..., hue] += 100
            Image.fromarray(blobs).resize((60, 40)).save(folder / name / f"{i}.jpg")
    return folder


@pytest.mark.slow
@each_lesson
def test_runs_under_papermill_on_a_learners_photos(lesson, photos, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parameters = ["-p", "dataset", str(photos), "-p", "seed", "1", "-p", "n_train", "100"]
    assert main(["run", lesson.name[:2], *parameters, "--timeout", "300"]) == 0
    (result,) = (tmp_path / "mossae-runs").glob("*.ipynb")
    assert result.stat().st_size < 4e6  # plotly's library alone would be more


@pytest.mark.parametrize(("saved", "exit_code"), [("2\n", 0), ("3\n", 1)])
def test_nbval_fails_on_a_changed_output(saved, exit_code, tmp_path, pytestconfig):
    path = write_notebook(tmp_path / "lesson.ipynb", "print(1 + 1)")
    notebook = nbformat.read(path, 4)
    notebook.cells[0].execution_count = 1
    notebook.cells[0].outputs = [nbformat.v4.new_output("stream", text=saved)]
    nbformat.write(notebook, path)
    command = [sys.executable, "-m", "pytest", "-c", pytestconfig.inipath, "-p", "conftest", path]
    run = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert run.returncode == exit_code, run.stdout


@pytest.mark.parametrize(("number", "count"), [("07", 9), ("09", 1)])
def test_runs_to_the_end_on_a_flat_folder_or_one_photo(number, count, photos, tmp_path):
    for photo in sorted((photos / "=1+1").iterdir())[:count]:
        (tmp_path / photo.name).write_bytes(photo.read_bytes())
    (lesson,) = [path for path in lessons() if path.name.startswith(number)]
    cells = [cell.source for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]
    names = {}
    exec("\n".join([cells[0], f"dataset = {str(tmp_path)!r}", *cells[1:]]), names)
    assert "needs" in names["result"].markup
    if number == "07":
        hits = names["index"].search(names["query"], k=8)
        assert len(hits) == 8 and (hits.images[0] == names["query"].images[0]).all()
