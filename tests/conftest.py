import pytest
from playwright.sync_api import sync_playwright

from tests.lessons.browser import CHROMIUM


@pytest.fixture(scope="session")
def browser():
    """One Chromium for all tests: a thread can run only one Playwright at a time."""
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH, or MOSSAE_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)
