"""The package as a whole: its layers, what importing it costs, and installing it."""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import mossae_lab as ml
from mossae_lab.course import lessons

ROOT = Path(__file__).parent.parent
LAYERS = {
    "maths": 0,
    "data": 1,
    "models": 1,
    "baselines": 1,
    "experiments": 2,
    "plots": 3,
    "labs": 4,
    "exercises": 4,
}
PLAIN_MODULES = dict.fromkeys(["folders", "progress", "parallel", "parameters", "kernels"], 1)
LIBRARIES = {"sklearn": 1, "pandas": 1, "tqdm": 1, "plotly": 3, "ipywidgets": 4, "anywidget": 4}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", LAYERS)
def test_a_layer_imports_only_from_those_before_it(folder):
    for path in (ROOT / "mossae_lab" / folder).rglob("*.py"):
        for name in imports(path):
            top, second, *_ = [*name.split("."), ""]
            own = (LAYERS | PLAIN_MODULES).get(second, 5)
            level = own if top == "mossae_lab" else LIBRARIES.get(top, 0)
            assert level <= LAYERS[folder], f"{path.name} imports {name}"


def test_no_two_modules_import_each_other_even_in_a_long_cycle():
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): path
        for path in (ROOT / "mossae_lab").rglob("*.py")
    }
    graph = {
        module: {
            candidate
            for name in imports(path)
            for candidate in (name, name.rpartition(".")[0])
            if candidate in paths
        }
        for module, path in paths.items()
    }
    assert "mossae_lab.labs.parts.engine" in graph["mossae_lab.labs.frame"]
    TopologicalSorter(graph).prepare()  # raises an error that lists the cycle


def test_the_public_names_load_no_drawing_library_and_no_torch():
    program = (
        "import sys, mossae_lab as ml\n"
        "[getattr(ml, name) for name in ml.__all__]\n"
        "print({'plotly', 'ipywidgets', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
    assert "SparseAutoencoder" in ml.__all__


NO_NETWORK = """
import sys
def refuse(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        assert arguments[1][0] in ("127.0.0.1", "::1", "localhost"), arguments[1]
sys.addaudithook(refuse)
"""


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_outside_the_checkout_it_runs_the_lessons_offline(route, tmp_path):
    def run(*command, **options):
        subprocess.run(list(map(str, command)), check=True, **{"cwd": tmp_path} | options)

    source = tmp_path / "source"
    for name in ("mossae_lab", "data", "notebooks"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", source)
        (target,) = source.glob("dist/*.whl")
        assert target.stat().st_size < 40e6
    else:
        git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org")
        for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
            run(*git, *step)
        target = f"git+{source.as_uri()}"

    # The new environment borrows the dependencies, but not the checkout's editable install.
    builder = venv.EnvBuilder(symlinks=os.name != "nt")
    builder.create(tmp_path / "env")
    python = Path(builder.ensure_directories(tmp_path / "env").env_exe)
    site = next((tmp_path / "env").rglob("site-packages"))
    (site / "borrowed.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport no_network\n")
    (site / "no_network.py").write_text(NO_NETWORK)
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    run(python, "-m", "pip", "install", "-q", *options, target)
    shutil.rmtree(source, ignore_errors=True)

    installed = {path.name for path in (site / "mossae_lab").rglob("*")}
    shipped = [
        *lessons(),
        *ROOT.glob("data/*.npz"),
        *(p for p in ROOT.glob("mossae_lab/**/*.*") if p.suffix != ".pyc"),
    ]
    assert {path.name for path in shipped} <= installed
    chosen = [] if route == "wheel" else ["0"]
    run(python.with_name("mossae-lab"), "run", *chosen, "-p", "n_train", "100")
