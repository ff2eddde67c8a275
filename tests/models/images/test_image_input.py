import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.preprocessing import FunctionTransformer

import mossae_lab as ml
from mossae_lab.models.images.image_input import as_dataset

DIGITS = ml.load_dataset("digits")[:40]
PIXELS = FunctionTransformer(lambda images: images.reshape(len(images), -1))


def saved(folder, images):
    folder.mkdir(exist_ok=True)
    files = [folder / f"{i}.png" for i in range(len(images))]
    for file, image in zip(files, images, strict=True):
        Image.fromarray(image).save(file)
    return files


@pytest.mark.parametrize("shape", [None, (8, 8)])
def test_every_form_gives_the_same_images(tmp_path, shape):
    images = DIGITS.images[:3]
    files = saved(tmp_path, images)
    texts = [str(file) for file in files]
    forms = [files, iter(files), pd.Series(files, [7, 8, 9]), pd.Series(texts), np.array(texts)]
    forms += [
        images[..., None],
        images[:, None],
        images / 255,
        images.tolist(),
        pd.Series([*images]),
    ]
    forms += [[files[0].read_bytes(), Image.open(files[1]), images[2] / 255], tmp_path]
    for X in forms:
        np.testing.assert_array_equal(as_dataset(X, shape).images, images)


def test_one_image_is_one_and_wrong_rows_are_refused():
    image = np.zeros((28, 28), np.uint8)
    for X in (image, image[..., None], image.ravel(), np.zeros((40, 30, 3)), [np.zeros((50, 64))]):
        assert as_dataset(X, (28, 28)).images.shape == (1, 28, 28)
    rows = ml.load_dataset("digits").X
    for X in (rows[:50], rows[:64], rows[:1], rows[0], rows, (rows[:50] * 255).astype(np.uint8)):
        with pytest.raises(ValueError, match="rows of 64 values"):
            as_dataset(X, (28, 28))


def test_a_bad_file_in_a_list_shifts_no_label(tmp_path):
    files = saved(tmp_path, DIGITS.images[:4])
    assert ml.ImageClassifier(PIXELS).fit(files, list("abab")).predict(files[1]).tolist() == ["b"]
    files[2].write_text("hello")
    with pytest.raises(ValueError, match=r"2\.png"):
        ml.ImageClassifier(PIXELS).fit(files, list("abab"))


def test_a_model_keeps_its_pixel_range(tmp_path):
    deep = np.array([200, 220, 3000, 3200], np.uint16)[:, None, None] * np.ones((6, 6), np.uint16)
    saved(tmp_path / "all", deep)
    files, data = saved(tmp_path / "dim", deep[:1]), ml.load_dataset(tmp_path / "all")
    model = ml.ImageClassifier(PIXELS).fit(data, ["dim", "dim", "bright", "bright"])
    index = ml.ImageIndex(PIXELS).fit(data)
    alone = ml.load_dataset(tmp_path / "dim"), ml.Dataset(deep[:1])
    for X in (files[0], files[0].read_bytes(), deep[0], deep[0] * 1.0, data.X[0], *alone):
        np.testing.assert_array_equal(model.transform(X), model.transform(data[0]))
        assert index.search(X).distances[0] == 0


def test_score_never_mixes_numbers_with_names():
    named = DIGITS.labelled(np.array(list("jihgfedcba"))[DIGITS.y])
    by_name, by_number = (ml.ImageClassifier(PIXELS).fit(named, y) for y in (None, named.y))
    assert by_name.score(named.images, named.labels) == by_number.score(named.images, named.y) == 1
    for score in (lambda: by_name.score(named.images, named.y), lambda: by_number.score(named)):
        with pytest.raises(ValueError, match="numbers and the other names"):
            score()
    assert ml.ImageClassifier(PIXELS).fit(DIGITS).score(DIGITS.images, DIGITS.y) == 1
