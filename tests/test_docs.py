"""The docs agree with the package. pytest runs their examples by itself."""

import re
from pathlib import Path

import nbformat
import pytest

import mossae_lab as ml
from mossae_lab.course import lessons

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "data/README.md"]


def text(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]+)", text(page))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page_and_the_reference_every_name():
    readme, reference = text(ROOT / "README.md"), text(ROOT / "docs/reference.md")
    assert [p.name for p in ROOT.glob("docs/*.md") if f"docs/{p.name}" not in readme] == []
    assert [name for name in ml.__all__ if f"`{name}`" not in reference] == []


def test_the_first_lesson_has_the_same_notation():
    table = re.search(r"\| Symbol .*?\n\n", text(ROOT / "docs/notation.md"), re.S)[0].strip()
    assert any(table in cell.source for cell in nbformat.read(lessons()[0], 4).cells)
