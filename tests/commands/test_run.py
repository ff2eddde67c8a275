import io
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import nbformat
import pytest

from mossae_lab.cli import main
from tests.lessons.browser import write_notebook


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["99"], "00_start_here"),
        (["0", "-p", "sead", "1"], "'sead'"),
        (["0", "-p", "n_train", "abc"], "n_train must be a whole number"),
        (["0", "-p", "seed", "1.5"], "seed must be a whole number"),
        (["flags.ipynb", "-p", "save", "no"], "save must be True or False"),
        (["flags.ipynb", "-p", "rate", "0,5"], "rate must be a number"),
        (["notes.ipynb"], "Cannot read notes.ipynb"),
        (["list.ipynb"], "Cannot read list.ipynb"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(argv, words, capsys):
    write_notebook(Path("flags.ipynb"), "save = False\nrate = 0.1")
    Path("notes.ipynb").write_text("Not JSON")
    Path("list.ipynb").write_text("[]")
    assert main(["run", *argv]) == 2
    assert words in capsys.readouterr().err and not Path("mossae-runs").exists()


def test_it_goes_on_after_a_failure_that_the_log_cannot_spell_and_overwrites_nothing(monkeypatch):
    log = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", log)
    out = Path("runs {old}")
    out.mkdir()
    bad = write_notebook(out / "bad.ipynb", "seed = 0", "raise KeyError('猫')")
    good = write_notebook(out / "good.ipynb", 'dataset = "a"\nseed = 0', "dataset, seed")
    before = good.read_bytes()
    options = ["-p", "dataset", "2024", "-p", "seed", "3", "--out", str(out)]
    assert main(["run", str(bad), str(good), *options]) == 1
    assert rb"KeyError: '\u732b'" in log.buffer.getvalue() and good.read_bytes() == before
    result = nbformat.read(out / "good-2.ipynb", 4)
    assert result.cells[-1].outputs[0].data["text/plain"] == "('2024', 3)"


def test_a_dead_kernel_leaves_no_empty_notebook(capsys):
    write_notebook(Path("dies.ipynb"), "import os\nos._exit(1)")
    assert main(["run", "dies.ipynb"]) == 1
    assert "dies: FAILED" in capsys.readouterr().out and not Path("mossae-runs").exists()


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_every_lesson_and_leaves_nothing():
    cell = "import os, time\nos.mkdir(f'kernel-{os.getpid()}')\ntime.sleep(600)"
    names = [str(write_notebook(Path(f"{name}.ipynb"), cell)) for name in "ab"]
    command = [sys.executable, "-m", "mossae_lab", "run", *names]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        while process.poll() is None and not list(Path().glob("kernel-*")):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert "Traceback" not in errors and process.returncode == 130, errors
    (kernel,) = Path().glob("kernel-*")
    assert not Path("mossae-runs").exists()
    with pytest.raises(ProcessLookupError):
        os.kill(int(kernel.name.removeprefix("kernel-")), 0)
