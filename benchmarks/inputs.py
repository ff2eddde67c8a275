"""Images and photo files, in any number and size."""

from functools import cache

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_images

import mossae_lab as ml

SHAPES = {64: (8, 8), 784: (28, 28), 3072: (32, 32, 3), 12_288: (64, 64, 3)}


@cache
def crops(n, d):
    """``n`` random crops of the clip art with ``d`` features, and 1,000 of other drawings."""
    rng, shape = np.random.default_rng(0), SHAPES[d]

    def cut(data, count):
        mode = "RGB" if len(shape) == 3 else "L"
        drawings = [Image.fromarray(image).convert(mode) for image in data.images]
        rows, margins = rng.integers(len(data), size=count), rng.uniform(0, 20, (count, 4))
        boxes = (margins * (1, 1, -1, -1) + (0, 0, 96, 96)).tolist()
        pairs = zip(rows, boxes, strict=True)
        images = [drawings[row].resize(shape[:2], Image.BILINEAR, box) for row, box in pairs]
        return ml.Dataset(np.stack(images), data.y[rows], data.class_names)

    train, test = ml.load_dataset("clipart").split()
    return cut(train, n), cut(test, 1000)


def write_photos(folder, n, size, suffix):
    """Different crops of two real photos, in a class for each."""
    rng = np.random.default_rng(0)
    photos = [Image.fromarray(photo) for photo in load_sample_images().images]
    for number in range(n):
        left, top = rng.integers(0, (256, 171))
        crop = photos[number % 2].resize(size, box=(left, top, left + 384, top + 256))
        (place := folder / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        crop.save(place / f"{number:05}.{suffix}", quality=90, compress_level=1)
