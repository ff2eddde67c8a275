"""The lessons on a folder of colour photos: ``--photos FOLDER``, or else crops of two photos."""

import tempfile
from pathlib import Path

from benchmarks.bench_lessons import course_lines
from benchmarks.inputs import write_photos
from tests.lessons.browser import jupyterlab


def rows(options):
    with tempfile.TemporaryDirectory() as folder, jupyterlab(Path(folder)) as server:
        if not (photos := options.photos):
            write_photos(photos := Path(folder) / "photos", 500, (384, 256), "jpg")
        yield from course_lines(server, options, dataset=str(photos.resolve()))
