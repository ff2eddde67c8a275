"""The package as a whole: its layers, what importing it costs, and its floors."""

import ast
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

import mossae_lab as ml

ROOT = Path(__file__).parent.parent
LAYERS = {
    "maths": 0,
    "data": 1,
    "models": 1,
    "baselines": 1,
    "experiments": 2,
    "sorting": 2,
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


def test_public_names_that_draw_nothing_load_no_drawing_library_and_no_torch():
    program = (
        "import sys, mossae_lab as ml\n"
        "labs = {'Lab', 'slider', 'choice', 'tick'}\n"
        "plots = {'code_map', 'sensitivity_curves', 'save_figure'}\n"
        "[getattr(ml, name) for name in set(ml.__all__) - labs - plots]\n"
        "print({'plotly', 'ipywidgets', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
    assert "SparseAutoencoder" in ml.__all__


def test_every_floor_is_tested_and_nothing_is_capped():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (ROOT / ".ci/oldest.txt").read_text(encoding="utf-8").splitlines()
    oldest = dict(line.split("==") for line in lines if not line.startswith("#"))
    for needed in map(Requirement, project["dependencies"]):
        (floor,) = (bound for bound in needed.specifier if bound.operator != "!=")
        assert floor.operator == ">=", needed
        assert Version(floor.version) == Version(oldest[needed.name]), needed


def test_every_subpackage_is_listed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    folders = {path.parent.relative_to(ROOT) for path in ROOT.glob("mossae_lab/**/*.py")}
    assert {".".join(f.parts) for f in folders} <= set(settings["tool"]["setuptools"]["packages"])
