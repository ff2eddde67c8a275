import pytest

from tests.lessons.browser import jupyterlab


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """JupyterLab on a fresh copy of the lessons."""
    with jupyterlab(tmp_path_factory.mktemp("lessons"), browser=browser) as running:
        yield running
