"""Settings that the tests, the lessons and the docstring examples share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

# Bars appear or not according to the clock, which a comparison of outputs cannot allow.
os.environ["TQDM_DISABLE"] = "1"
# Tests run in two processes, and BLAS threads that compete for a core are very slow.
for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

collect_ignore = ["tests/released/lessons"]  # papermill runs these, on small parameters

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real image sets that may lie beside the checkout."""
    folder = Path(__file__).parent.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["MOSSAE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _array_api_check(request, monkeypatch):
    """One of scikit-learn's estimator checks skips itself without this variable."""
    if "check_array_api" in request.node.name:
        monkeypatch.setenv("SCIPY_ARRAY_API", "1")


def pytest_configure(config):
    """A bare ``pytest`` leaves out the slow tests."""
    if config.args_source == config.ArgsSource.TESTPATHS and not config.option.markexpr:
        config.option.markexpr = "not slow"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark what a test needs. Keep a notebook's cells, or one lab's tests, in one process."""
    for item in items:
        if needs_an_extra := _calls_importorskip(item):
            item.add_marker("extra")
        if needs_an_extra or {"browser", "shared_data"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("slow")
        lab = getattr(getattr(item, "callspec", None), "params", {}).get("opened")
        if item.path.suffix == ".ipynb" or lab:
            item.add_marker(pytest.mark.xdist_group(lab.__name__ if lab else item.path.stem))
        elif item.path.parent.name not in ("lessons", "released"):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}-{item.path.stem}"))


def _calls_importorskip(item):
    if not isinstance(item, pytest.Function):
        return False
    fixtures = [found[-1].func for found in item._fixtureinfo.name2fixturedefs.values() if found]
    return any("importorskip" in f.__code__.co_names for f in (item.function, *fixtures))


def pytest_collectstart(collector):
    """Trained figures differ in their last digits between processors; text must match exactly."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("application/vnd.plotly.v1+json", "text/html")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With MOSSAE_NO_SKIP set, a test that lacks something fails."""
    return _forbid_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    """So does a whole module."""
    return _forbid_skips((yield))


def _forbid_skips(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("MOSSAE_NO_SKIP"):
        report.outcome = "failed"
    return report
