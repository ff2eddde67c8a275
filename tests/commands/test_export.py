import re

import nbformat
import pytest

from mossae_lab.cli import main
from mossae_lab.course import lessons


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert main(["export", "--out", str(folder)]) == 0
    return folder


def test_it_replaces_its_own_pages_and_nobody_elses(site, tmp_path):
    assert main(["export", "--out", str(site)]) == 0
    (tmp_path / "index.html").write_text("my page")
    assert main(["export", "--out", str(tmp_path)]) == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my page"]


def test_every_page_reads_offline_with_its_pictures_links_and_mathematics(site, browser):
    page = browser.new_context(offline=True).new_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for lesson in lessons():
        page.goto((site / f"{lesson.stem}.html").as_uri())
        widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
        saved = nbformat.writes(nbformat.read(lesson, 4)).count('"image/png"')
        assert len(widths) == saved and all(widths)
        for link in page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))"):
            assert link.startswith("https://") or (site / link).is_file()
        page.locator("p > code").evaluate_all("all => all.forEach(code => code.remove())")
        prose = " ".join(page.locator("main > p").all_inner_texts())
        assert not re.search(
            r"\$|\\[a-z]+", prose + " ".join(page.locator("math").all_text_contents())
        )
    assert page.goto((site / "index.html").as_uri()).ok
    assert page.locator("main h2 a").count() == len(lessons())
    assert all(url.startswith(("file:", "data:")) for url in requests)


def test_every_page_fits_a_phone(site, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    wider = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.innerText)"
    for file in site.iterdir():
        page.goto(file.as_uri())
        page.locator("details").evaluate_all("all => all.forEach(answer => answer.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 390, file.name
        assert page.locator("pre, figure, figcaption, h1, h2").evaluate_all(wider) == []
        assert page.locator("h1").bounding_box()["y"] < 100
    page.close()
