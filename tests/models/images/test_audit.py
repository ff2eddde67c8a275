import io

import numpy as np
import pytest
from PIL import Image
from skimage import data as photos
from sklearn.datasets import make_blobs

import mossae_lab as ml
from mossae_lab.models.images.audit import ODD, audit_features


def blank_set(y):
    """Tiny images that all differ, for features that are made up."""
    return ml.Dataset(np.random.default_rng(0).integers(256, size=(len(y), 4, 4), dtype="u1"), y)


@pytest.mark.parametrize("n", [200, 1500])
def test_flipped_labels_lead_and_are_corrected(n):
    X, truth = make_blobs(n, 300, centers=5, cluster_std=10, random_state=0)
    y = truth.copy()
    y[:10], y[10:20] = (y[:10] + 1) % 5, -1
    table = audit_features(blank_set(y), X)
    assert list(table) == ["file", "label", "suggested", "label_doubt", "oddness", "copy_of"]
    assert np.flatnonzero(table["label_doubt"] > 0.5).tolist() == list(range(10))
    assert table["suggested"].tolist() == [str(c) for c in truth]
    assert table["label"][10] is None and table["label_doubt"][10:20].isna().all()


def test_strangers_are_odd_even_where_they_resemble_each_other():
    X, y = make_blobs([100, 100, 12], 300, random_state=0)
    table = audit_features(blank_set(y % 2), X)
    assert table["oddness"][y == 2].min() > max(table["oddness"][y < 2].max(), ODD)


@pytest.mark.parametrize("y", [[0], [-1, -1], [0, 1], [0, 0, 1]])
def test_tiny_sets_get_no_doubt_that_they_cannot_support(y):
    table = audit_features(blank_set(y), np.ones((len(y), 3)))
    assert np.isfinite(table["oddness"]).all() and table["copy_of"].tolist() == [None] * len(y)
    assert np.isnan(table["label_doubt"].iloc[-1])


def test_copies_in_a_folder_point_to_the_first_file(tmp_path, monkeypatch):
    monkeypatch.setenv("MOSSAE_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "photos").mkdir()
    astronaut, camera = Image.fromarray(photos.astronaut()), Image.fromarray(photos.camera())
    camera.save(rough := io.BytesIO(), "JPEG", quality=15)
    files = {
        "a": (astronaut, None),
        "b": (camera, None),
        "c": (astronaut.resize((150, 150)), "a.png"),
        "d": (astronaut.crop((40, 10, 480, 470)), "a.png"),
        "e": (Image.open(rough), "b.png"),
        "f": (camera, "b.png"),
        "g": (astronaut.crop((100, 0, 356, 256)), None),
        "h": (Image.fromarray(photos.coins()), None),
    }
    for name, (image, _) in files.items():
        image.save(folder / f"{name}.png")
    assert ml.audit(folder)["copy_of"].tolist() == [original for _, original in files.values()]


def test_small_images_are_copies_only_if_equal():
    data = ml.load_dataset("digits")[[*range(300), 7]]
    assert audit_features(data, data.X)["copy_of"].tolist() == [None] * 300 + ["7"]
