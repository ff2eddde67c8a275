"""Finding the lessons, and handing them to a learner."""

import hashlib
import itertools
import os
from pathlib import Path

from mossae_lab.data.writing import replacing
from mossae_lab.folders import lessons_folder

# A learner's folder lists the digest of every lesson that it has been given, so that any later
# release knows an untouched copy. The first release kept no such list: these are its lessons.
RECORD = ".mossae-lessons"
FIRST_RELEASE = {
    "cd606f03c4c6cd1505d68f3722e2b798b7b43e759f9265de8b62fe7ff680620a",  # 00
    "44e773be7ecd5fd7c5bccd0e28c98a34344e1939ec46b58ac1a719ec328d3cc3",  # 01
    "54a73e1d532b16b1affacda9957cfcf2bea3a9129ad1f036b257f6ee5cda9ae3",  # 02
    "63bfcd080cf364b093e78dad64b5ac467bdb317a50b33a06f87f8d7a3dc8f75d",  # 03
    "778a97f54936749c89dc14a699fbc0bde703c94f25d432c747b9eba5fbb74ecb",  # 04
    "36e1f243aaf2110836f8c0dbc6686c21880aa20cce12fb6aed5eae38e179580b",  # 05
    "122e0e5b0fbaea5bcce26bb20f3e2329a49f1e375fa53f8d9d814d7fdb7df93d",  # 06
    "b153f7911ee978dc8144cb2cc440553bb6835cdde590167adfc7e512f3ae5c03",  # 07
    "5f4b463c69ff85a41cf05d07241f6ddeeb65eda1275d048a0f6363f6d55cb7c7",  # 08
    "cfff4b4cff671a477fbc428fa07219dd6f72d3f3e2c435c3bcf1bbe4cdef8338",  # 09
    "bd991adc74a1e10a787a403af16f8ff50052a2b5499748c35cea10c043a84f49",  # 10
    "21b2e8528a58a96d3d316e3afcf67fca278fbc0d9789c0f1291b040d616bc7d0",  # 11
}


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


def copy_lessons(folder: str | os.PathLike[str]) -> list[Path]:
    """Put the lessons in ``folder``, or bring them up to date there, and return their paths.

    Only a copy that is byte for byte as some release shipped it is replaced. Beside one that has
    been edited or run, a new version is offered once, as ``NAME-new.ipynb``.
    """
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / RECORD
    given = set(FIRST_RELEASE)
    if record.exists():
        given.update(record.read_text(encoding="ascii", errors="replace").split())
    for lesson in lessons():
        copy, version = folder / lesson.name, digest(lesson)
        place = _place_for(copy, replaceable=given | {version})
        if place == copy or version not in given:
            _hand_over(lesson, place)
        if version not in given:
            with record.open("a", encoding="ascii") as file:
                print(version, file=file)
    return [folder / lesson.name for lesson in lessons()]


def digest(notebook: Path) -> str:
    """SHA-256, whichever line ends Git gave the file."""
    return hashlib.sha256(notebook.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _place_for(copy: Path, replaceable: set[str]) -> Path:
    """The first of NAME, NAME-new, NAME-new-2, … that holds nothing of the learner's."""
    endings = itertools.chain(["", "-new"], (f"-new-{n}" for n in itertools.count(2)))
    places = (copy.with_stem(copy.stem + ending) for ending in endings)
    return next(place for place in places if not place.exists() or digest(place) in replaceable)


def _hand_over(lesson: Path, place: Path) -> None:
    """Write ``lesson`` to ``place`` unless it is there, and tell the learner what has changed."""
    is_update = place.exists()
    if is_update and digest(place) == digest(lesson):
        return
    with replacing(place) as new:
        new.write_bytes(lesson.read_bytes())
    if place.name != lesson.name:
        print(f"Kept your {lesson.name}. The lesson's new version is {place.name}.", flush=True)
    elif is_update:
        print(f"Updated {lesson.name}, which you had not changed.", flush=True)
