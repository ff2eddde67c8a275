import pytest

from tests.lessons.browser import CHROMIUM, jupyterlab


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """JupyterLab on a fresh copy of the lessons, and a Chromium to open it in."""
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH, or MOSSAE_CHROMIUM")
    with jupyterlab(tmp_path_factory.mktemp("lessons")) as running:
        yield running
