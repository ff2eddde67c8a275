"""``mossae-lab sort``, in a fresh process with empty caches, from ten labels.

``--only phone`` or ``--only many`` runs one part. In the second, a stand-in takes the place of
DINOv2's forward pass, unless ``--only many dino`` asks for the real one (half an hour).
``--photos FOLDER`` gives the pictures for the first; by default they are drawings on photos.
"""

import io
import os
import tempfile
import time
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from benchmarks.harness import Line, duration, in_fresh_process, megabytes

PHONE = (4032, 3024)
ORIENTATION = 0x0112


def scenes(size):
    """Endless pictures: a drawing from the clip art, on a crop of a real photo."""
    from sklearn.datasets import load_sample_images

    import mossae_lab as ml

    rng, drawings = np.random.default_rng(0), ml.load_dataset("clipart").images
    photos = [Image.fromarray(photo) for photo in load_sample_images().images]
    while True:
        left, top, x, y = rng.integers(0, (440, 277, size[0] // 4, size[1] // 4)).tolist()
        scene = photos[rng.integers(2)].crop((left, top, left + 200, top + 150)).resize(size, 0)
        drawing = Image.fromarray(drawings[rng.integers(len(drawings))])
        scene.paste(drawing.resize((size[0] * 3 // 4, size[1] * 3 // 4), 0), (x, y))
        yield scene


def write_phone_photos(folder, n, source):
    """JPEGs of 12 megapixels, with a sensor's grain. Each is saved in all eight orientations."""
    pictures = scenes((384, 288))
    if source:
        files = sorted(source.rglob("*.jpg"))
        pictures = (Image.open(file).convert("RGB") for file in files[:: len(files) * 8 // n])
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 20, (*PHONE[::-1], 3), np.uint8))
    for start, picture in zip(range(0, n, 8), pictures, strict=False):
        photo = ImageChops.add(picture.resize(PHONE, Image.Resampling.BILINEAR), grain)
        photo.save(jpeg := io.BytesIO(), "JPEG", quality=90)
        for turn in range(8):
            (exif := Image.Exif())[ORIENTATION] = turn + 1
            header = b"\xff\xd8\xff\xe1" + (len(exif.tobytes()) + 2).to_bytes(2) + exif.tobytes()
            (folder / f"{start + turn}.jpg").write_bytes(header + jpeg.getvalue()[2:])


def write_small_photos(folder, n):
    for number, scene in zip(range(n), scenes((224, 168)), strict=False):
        scene.save(folder / f"{number}.jpg")


@cache
def _projection():
    return np.random.default_rng(0).normal(size=(14 * 14 * 3, 3 * 384)).astype("f4")


def stand_in(reading, images, side, folder):
    """Rows as wide as DINOv2's, of three unit vectors, at almost no cost."""
    pixels = images[:, ::12, ::12].reshape(len(images), -1).astype("f4")
    rows = ((pixels - pixels.mean(1, keepdims=True)) @ _projection()).reshape(len(images), 3, -1)
    return (rows / np.linalg.norm(rows, axis=2, keepdims=True)).reshape(len(images), -1)


def _sort(root, real):
    os.environ["MOSSAE_CACHE"] = str(root / "cache")
    from mossae_lab.cli import main

    if not real:
        from mossae_lab.models.images import vit

        vit._run_batch = stand_in
    with redirect_stdout(io.StringIO()):
        assert main(["sort", str(root / "photos"), "--out", str(root / "out")]) == 0
    return time.process_time(), megabytes()


def sort(work, goal, root, real=True):
    """The time runs from the start of the process to its end."""
    labels = "".join(f"{8 * i}.jpg,class {i % 5}\n" for i in range(10))
    (root / "photos/labels.csv").write_text(f"file,label\n{labels}")
    start = time.perf_counter()
    cpu, peak = in_fresh_process(_sort, root, real)
    seconds = time.perf_counter() - start
    n = len(list(root.glob("photos/*.jpg")))
    assert len(list(root.glob("out/*/*.jpg"))) == n
    times = {"Time": duration(seconds), "CPU time": duration(cpu), "An image": duration(cpu / n)}
    return Line({"Work": work, **times, "Peak memory": f"{peak:,.0f} MB", "Goal": goal})


def rows(options):
    from mossae_lab.models.images.vit_weights import weights_file

    weights_file()  # the download is not timed
    parts = options.only or ["phone", "many"]
    if "phone" in parts:
        with tempfile.TemporaryDirectory() as name:
            (photos := Path(name, "photos")).mkdir()
            write_phone_photos(photos, 1000, options.photos)
            mean = np.mean([file.stat().st_size for file in photos.iterdir()]) / 1e6
            yield sort(f"1,000 phone photos of {mean:.1f} MB", "45 s", Path(name))
            yield sort("The same, again", "5 s", Path(name))
    real = "dino" in parts
    for n in (5000, 50_000) if "many" in parts else ():
        with tempfile.TemporaryDirectory() as name:
            (photos := Path(name, "photos")).mkdir()
            write_small_photos(photos, n)
            work = f"{n:,} small photos" + ("" if real else ", with a stand-in for DINOv2")
            yield sort(work, "2 GB; linear time", Path(name), real)
