import hashlib

import pytest

from mossae_lab import course
from mossae_lab.course import copy_lessons, find_lesson, lessons

NAME, NEW = "01_lesson.ipynb", "01_lesson-new.ipynb"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "mine"


@pytest.fixture
def release(tmp_path, folder, monkeypatch):
    """Starts a release whose one lesson is ``text``, and returns what the learner then has."""

    def start(text):
        (tmp_path / NAME).write_bytes(text.encode())
        assert copy_lessons(folder) == [folder / NAME]
        return {path.name: path.read_text() for path in folder.glob("*.ipynb")}

    monkeypatch.setattr(course, "lessons_folder", lambda: tmp_path)
    return start


def test_an_untouched_copy_follows_each_release(release, capsys):
    assert release("one") == release("one") == {NAME: "one"} and not capsys.readouterr().out
    assert release("two") == {NAME: "two"} and f"Updated {NAME}" in capsys.readouterr().out
    assert release("three") == {NAME: "three"}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_so_does_one_from_before_the_record(line_end, release, folder, monkeypatch):
    monkeypatch.setattr(course, "FIRST_RELEASE", {hashlib.sha256(b"first\n").hexdigest()})
    folder.mkdir()
    (folder / NAME).write_bytes(b"first" + line_end)
    assert release("two") == {NAME: "two"}


def test_a_new_version_is_offered_once_beside_an_edited_copy(release, folder, capsys):
    release("one")
    (folder / NAME).write_text("my work")
    assert release("one") == {NAME: "my work"}
    assert release("two") == release("two") == {NAME: "my work", NEW: "two"}
    assert capsys.readouterr().out.count(NEW) == 1
    (folder / NEW).unlink()
    assert release("two") == {NAME: "my work"}


def test_an_offer_is_updated_until_it_too_is_edited(release, folder):
    folder.mkdir()
    (folder / NAME).write_text("my work")
    release("one")
    assert release("two") == {NAME: "my work", NEW: "two"}
    (folder / NEW).write_text("more work")
    assert release("three") == {NAME: "my work", NEW: "more work", "01_lesson-new-2.ipynb": "three"}


def test_a_deleted_lesson_comes_back_and_a_damaged_record_loses_nothing(release, folder):
    release("one")
    (folder / NAME).unlink()
    assert release("one") == {NAME: "one"}
    (folder / course.RECORD).write_bytes(b"\xff\x00")
    assert release("two") == {NAME: "one", NEW: "two"}


def test_a_lesson_is_found_by_number_name_or_path():
    second = lessons()[2]
    assert {find_lesson(name) for name in ("2", "02", second.stem, str(second))} == {second}
