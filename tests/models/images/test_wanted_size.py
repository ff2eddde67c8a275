import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.models.images import wanted_size
from mossae_lab.models.images.image_input import FixedFeatures


class Stripes(FixedFeatures):
    """The contrast between neighbouring rows and columns, which a thumbnail has lost."""

    def wanted_side(self):
        return 224

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        assert X.shape[1:] == (160, 200) and len(X) <= 3
        return np.stack([np.abs(np.diff(X / 255, axis=a)).mean(axis=(1, 2)) for a in (1, 2)], 1)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(wanted_size, "PHOTOS_AT_ONCE", 3)
    for name, place in zip(("across", "down"), np.mgrid[:160, :200], strict=True):
        (tmp_path / name).mkdir()
        for i in range(4):
            stripes = (place % 2 * (200 + 10 * i)).astype(np.uint8)
            Image.fromarray(stripes).save(tmp_path / name / f"{i}.png")
    return tmp_path


def test_the_extractor_sees_the_files_detail_however_they_are_given(folder):
    data = ml.load_dataset(folder, size=16)
    files = [folder / name for name in data.names]
    model, index = ml.ImageClassifier(Stripes()).fit(data), ml.ImageIndex(Stripes()).fit(data)
    arrays = np.array([Image.open(file) for file in files])
    for X in (data, folder, files, arrays, [file.read_bytes() for file in files]):
        assert model.predict(X).tolist() == data.labels.tolist()
        np.testing.assert_array_equal(model.transform(X), model.transform(data))
    assert index.search(files[5], 1).names == ["down/1.png"]
    assert index.evaluate(data, k=3, by="distance")["precision"] == 1


def test_a_file_that_has_changed_is_not_taken_for_the_old_one(folder):
    data = ml.load_dataset(folder)
    Image.new("L", (200, 160), 255).save(folder / "down" / "2.png")
    with pytest.raises(ValueError, match=r"2\.png is no longer"):
        ml.ImageClassifier(Stripes()).fit(data)
