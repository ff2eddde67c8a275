"""However it is installed, and wherever Python starts, the data loads and the lessons run."""

import functools
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

from mossae_lab.course import lessons

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
NO_NETWORK = """
import sys
def refuse(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        assert arguments[1][0] in ("127.0.0.1", "::1", "localhost"), arguments[1]
sys.addaudithook(refuse)
"""


def run(*command, cwd=None):
    subprocess.run(list(map(str, command)), check=True, cwd=cwd)


def install(route, folder):
    """A copy of the checkout, and a new environment into which it is installed by ``route``."""
    checkout = folder / "checkout"
    for name in ("mossae_lab", "data", "notebooks"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    target = ["-e", checkout] if route == "editable" else [checkout]
    if route == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", checkout, cwd=folder)
        target = list(checkout.glob("dist/*.whl"))
    elif route == "git":
        git = ("git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.org")
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
            run(*git, *step)
        target = [f"git+{checkout.as_uri()}"]

    # The new environment borrows the dependencies, but not this checkout's editable install.
    builder = venv.EnvBuilder(symlinks=os.name != "nt")
    builder.create(folder / "env")
    python = Path(builder.ensure_directories(folder / "env").env_exe)
    site = next((folder / "env").rglob("site-packages"))
    (site / "borrowed.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport no_network\n")
    (site / "no_network.py").write_text(NO_NETWORK)
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    run(python, "-m", "pip", "install", "-q", "--no-compile", *options, *target, cwd=folder)
    return SimpleNamespace(checkout=checkout, site=site, command=python.with_name("mossae-lab"))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return functools.cache(lambda route: install(route, tmp_path_factory.mktemp(route)))


@pytest.mark.parametrize("route", ["wheel", "git", "checkout", "editable"])
@pytest.mark.parametrize("place", ["inside", "outside"])
def test_a_lesson_runs_on_the_bundled_data(route, place, installed, tmp_path):
    """Inside the checkout, a kernel imports the checkout's package and not the installed one."""
    own = installed(route)
    small = ["-p", "dataset", "digits", "-p", "n_train", "100"]
    run(own.command, "run", "0", *small, cwd=own.checkout if place == "inside" else tmp_path)


def test_the_wheel_is_whole_and_small(installed):
    own = installed("wheel")
    shipped = [
        *own.checkout.glob("notebooks/*.ipynb"),
        *own.checkout.glob("data/*.npz"),
        *(path for path in own.checkout.glob("mossae_lab/**/*.*") if path.suffix != ".pyc"),
    ]
    assert {path.name for path in shipped} <= {p.name for p in own.site.glob("mossae_lab/**/*")}
    assert next(own.checkout.glob("dist/*.whl")).stat().st_size < 40e6


@pytest.mark.oldest
@pytest.mark.parametrize("lesson", [lesson.stem for lesson in lessons()])
def test_every_lesson_runs_offline_from_the_wheel(lesson, installed, tmp_path):
    run(installed("wheel").command, "run", lesson, "-p", "n_train", "100", cwd=tmp_path)
