import numpy as np
import pytest

import mossae_lab as ml
from mossae_lab.experiments.views import STORED_FASHION, course_views, network_views, stored_rows
from mossae_lab.models.images.cnn import NETWORKS


@pytest.fixture(scope="module")
def bundled():
    return ml.load_dataset("fashion-10k")[:STORED_FASHION], ml.load_dataset("clipart")


def test_the_stored_views_are_of_the_bundled_images(bundled):
    rows = np.concatenate([stored_rows(data.images) for data in bundled])
    assert rows.tolist() == list(range(len(rows))), "Rebuild them: python data/build.py cnn-views"
    assert (stored_rows(255 - bundled[0].images[:3]) == -1).all()


def test_the_stored_views_are_what_the_networks_give(bundled):
    pytest.importorskip("timm")
    for data in bundled:
        some = data[[-1, 0, 300]]
        views = network_views(some)
        for network, columns in zip(NETWORKS, views.columns, strict=True):
            fresh = ml.CNNFeatures(network, device="cpu").transform(some.images)
            assert (np.vecdot(fresh, views.X[:, columns]) > 0.999).all()


def test_each_course_view_tells_digits_apart():
    data = ml.load_dataset("mnist-10k").sample(200)
    views = course_views(data)
    assert views.columns[-1].stop == views.X.shape[1]
    for columns in views.columns:
        X = views.X[:, columns]
        assert ml.KernelELM().fit(X[:150], data.y[:150]).score(X[150:], data.y[150:]) > 0.5
