"""Finding the lessons, and handing them to a learner."""

import contextlib
from pathlib import Path

from mossae_lab.folders import lessons_folder


def lessons() -> list[Path]:
    """The lessons that ship with the package, in order."""
    return sorted(lessons_folder().glob("[0-9][0-9]_*.ipynb"))


def find_lesson(name: str) -> Path:
    """A notebook by its path, or a shipped lesson by its number or name."""
    if Path(name).is_file():
        return Path(name)
    for lesson in lessons():
        if name in (lesson.name, lesson.stem) or name.zfill(2) == lesson.name[:2]:
            return lesson
    known = ", ".join(lesson.stem for lesson in lessons())
    raise ValueError(f"{name!r} is neither a file nor a lesson. The lessons are {known}.")


def copy_lessons(folder: Path) -> list[Path]:
    """Put each lesson in ``folder``, unless a file of its name is there already."""
    folder.mkdir(parents=True, exist_ok=True)
    for lesson in lessons():
        with contextlib.suppress(FileExistsError), (folder / lesson.name).open("xb") as copy:
            copy.write(lesson.read_bytes())
    return [folder / lesson.name for lesson in lessons()]
