import sys

import nbformat
import pytest

from mossae_lab.cli import main
from mossae_lab.course import find_lesson, lessons
from tests.lessons.browser import write_notebook


@pytest.fixture
def jupyter_options(monkeypatch, tmp_path):
    """What JupyterLab would be started with. The browser tests start the real one."""
    seen = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr("runpy.run_module", lambda *a, **k: seen.extend(sys.argv[1:]))
    return seen


def test_starting_again_keeps_edits_and_restores_what_is_missing(jupyter_options, tmp_path):
    assert main([]) == 0
    first, second, *_ = sorted((tmp_path / "mossae-lessons").iterdir())
    first.write_text("my work")
    second.unlink()
    assert main([]) == 0
    assert first.read_text() == "my work" and second.read_bytes() == lessons()[1].read_bytes()


@pytest.mark.parametrize(("folder", "made"), [([], "mossae-lessons"), (["my work"], "my work")])
def test_other_options_go_to_jupyter(folder, made, jupyter_options, tmp_path):
    main([*folder, "--port", "9999", "--no-browser"])
    assert [path.name for path in tmp_path.iterdir()] == [made]
    assert jupyter_options[2:] == ["--port", "9999", "--no-browser"]


def test_a_lesson_is_found_by_number_name_or_path():
    second = lessons()[2]
    assert {find_lesson(name) for name in ("2", "02", second.stem, str(second))} == {second}


@pytest.mark.parametrize(
    ("argv", "words"), [(["99"], "00_start_here"), (["0", "-p", "sead", "1"], "'sead'")]
)
def test_a_mistake_is_named_before_anything_runs(argv, words, capsys, tmp_path):
    assert main(["run", *argv, "--out", str(tmp_path / "out")]) == 2
    assert words in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_run_types_parameters_goes_on_after_a_failure_and_overwrites_nothing(tmp_path, capsys):
    bad = write_notebook(tmp_path / "bad.ipynb", "seed = 0", "1 / 0")
    good = write_notebook(tmp_path / "good.ipynb", 'dataset = "a"\nseed = 0', "dataset, seed")
    before = good.read_bytes()
    options = ["-p", "dataset", "2024", "-p", "seed", "3", "--out", str(tmp_path)]
    assert main(["run", str(bad), str(good), *options]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().out and good.read_bytes() == before
    result = nbformat.read(tmp_path / "good-2.ipynb", 4)
    assert result.cells[-1].outputs[0].data["text/plain"] == "('2024', 3)"
