import numpy as np
import pytest

import mossae_lab as ml
from mossae_lab.experiments import tokens


@pytest.fixture(scope="module")
def clipart():
    return ml.load_dataset("clipart")


def test_the_mark_is_on_the_first_class_alone_and_the_unseen_images_never_train(clipart):
    marked, clean, stamped = tokens.shortcut_sets(clipart)
    before = clipart[[clipart.names.index(name) for name in marked.names]]
    changed = marked.images != before.images
    np.testing.assert_array_equal(changed.any(axis=(1, 2, 3)), marked.y == 0)
    assert not changed[:, :76].any() and not changed[:, :, :57].any()
    assert clean.names == stamped.names and not set(clean.names) & set(marked.names)
    assert (clean.y > 0).all() and (clean.images != stamped.images).any(axis=(1, 2, 3)).all()


def test_whatever_the_lesson_asks_for_by_default_is_stored(clipart, monkeypatch):
    monkeypatch.delattr(tokens, "ViTFeatures")
    parts = tokens.patch_tokens(*tokens.shortcut_sets(clipart))
    assert [part.shape for part in parts] == [(n, 10, 10, 128) for n in (562, 60, 60)]
    assert tokens.layer_features(ml.load_dataset("fashion-10k")[:400]).shape == (400, 7 * 384)
