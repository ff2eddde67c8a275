import sys
from importlib.metadata import version

import pytest

from mossae_lab.cli import COMMANDS, main


@pytest.fixture
def jupyter_options(monkeypatch, tmp_path):
    """What JupyterLab would be started with. The browser tests start the real one."""
    seen = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr("runpy.run_module", lambda *a, **k: seen.extend(sys.argv[1:]))
    return seen


@pytest.mark.parametrize(("folder", "made"), [([], "mossae-lessons"), (["my work"], "my work")])
def test_other_options_go_to_jupyter(folder, made, jupyter_options, tmp_path):
    main([*folder, "--port", "9999", "--no-browser"])
    assert [path.name for path in tmp_path.iterdir()] == [made]
    assert jupyter_options[2:] == ["--port", "9999", "--no-browser"]


def slips(word):
    """Two letters swapped, one missed, one doubled, one wrong, and a capital."""
    return [word[:-2] + word[:-3:-1], word[:-1], word + word[-1], word[:-1] + "z", word.title()]


@pytest.mark.parametrize("command", [*COMMANDS, "help"])
@pytest.mark.parametrize("rest", [[], ["2"], ["--out", "x"]])
def test_a_mistyped_command_starts_nothing(command, rest, jupyter_options, tmp_path, capsys):
    for word in slips(command):
        assert main([word, *rest]) == 2
        assert f"Did you mean {command}?" in capsys.readouterr().err
    assert not jupyter_options and not list(tmp_path.iterdir())


def test_an_unknown_command_is_told_from_a_folder_by_its_arguments(jupyter_options, capsys):
    assert main(["execute", "2"]) == 2 and not jupyter_options
    assert "The commands are sort, run, " in capsys.readouterr().err


@pytest.mark.parametrize("folder", ["work", "course", "lessons", "./rnu", "runs"])
def test_a_folder_is_not_taken_for_a_slip(folder, jupyter_options, tmp_path):
    (tmp_path / "runs").mkdir()
    assert main([folder]) == 0 and (tmp_path / folder / "00_start_here.ipynb").is_file()


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["help"], "commands:"),
        (["help", "run"], "--timeout"),
        (["--version"], version("mossae-lab")),
    ],
)
def test_help_and_the_version_start_nothing(argv, words, jupyter_options, tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(argv)
    assert words in capsys.readouterr().out and not list(tmp_path.iterdir())
