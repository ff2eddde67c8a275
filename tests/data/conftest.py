import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml


@pytest.fixture
def folder_of(tmp_path):
    """Makes a folder in which the n-th named file is an image of the grey 10 n."""

    def make(*names, at="photos"):
        for number, name in enumerate(names):
            path = tmp_path / at / name
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (6, 4), 10 * number).save(path, "PNG")
        return tmp_path / at

    return make


@pytest.fixture(scope="session")
def digits():
    return ml.load_dataset("digits")[:30]


@pytest.fixture(scope="session")
def assert_same():
    def check(found, expected):
        np.testing.assert_array_equal(found.images, expected.images)
        assert found.labels.tolist() == expected.labels.tolist()
        assert found.is_test.tolist() == expected.is_test.tolist()

    return check
