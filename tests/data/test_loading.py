import numpy as np
import pytest
from sklearn.datasets import load_digits

import mossae_lab as ml
from mossae_lab.data.loading import BUNDLED


@pytest.mark.parametrize("name", BUNDLED[:4])
def test_no_bundled_image_is_in_both_parts_of_a_split(name):
    train, test = ml.load_dataset(name).split()
    assert set(train.y) == set(test.y) == set(range(len(train.class_names)))
    assert {image.tobytes() for image in train.images}.isdisjoint(
        map(np.ndarray.tobytes, test.images)
    )


def test_digits_are_scikit_learns():
    data, source = ml.load_dataset("digits"), load_digits()
    np.testing.assert_allclose(data.X, source.data / 16, atol=0.51 / 255)
    np.testing.assert_array_equal(data.y, source.target)


def test_one_image_is_a_set_of_one(folder_of):
    data = ml.load_dataset(folder_of("a.png", "b.png") / "b.png", color=True)
    assert (data.names, data.images.shape, data.images.max()) == (["b.png"], (1, 4, 6, 3), 10)


def test_a_folder_named_like_a_set(folder_of, monkeypatch):
    monkeypatch.chdir(folder_of("flowers/1.png", "digits/1.png"))
    assert len(ml.load_dataset("flowers")) == len(ml.load_dataset("./digits")) == 1
    with pytest.warns(UserWarning, match="./digits"):
        assert len(ml.load_dataset("digits")) == 1797


@pytest.mark.parametrize("source", ["fashion", ""])
def test_an_unknown_name_lists_the_known(source):
    with pytest.raises(FileNotFoundError, match="fashion-10k"):
        ml.load_dataset(source)


@pytest.mark.parametrize(
    ("source", "n_train", "n_test", "n_classes"),
    [
        ("{}/mnist", 60_000, 10_000, 10),
        ("{}/usps/usps.h5", 7291, 2007, 10),
        ("{}/coil20/COIL20.mat", 1080, 360, 20),
        ("{}/yale/Yale.mat", 120, 45, 15),
        ("corel:{}/corel1k/image.orig", 750, 250, 10),
        ("{}/eurosat", 1500, 500, 10),
        ("{}/flowers/flower_photos", 376, 124, 5),  # two pairs of sunflowers are copies
        ("{}/caltech256", 843, 280, 10),  # one pair of bikes
        ("{}/cub200/CUB_200_2011", 300, 259, 10),
    ],
)
def test_published_sets(shared_data, source, n_train, n_test, n_classes):
    train, test = ml.load_dataset(source.format(shared_data)).split()
    assert (len(train), len(test), len(test.class_names)) == (n_train, n_test, n_classes)


def test_faces_are_upright(shared_data):
    face = ml.load_dataset(shared_data / "orl" / "ORL.mat").images.mean(axis=0)
    assert np.abs(face - face[:, ::-1]).mean() < np.abs(face - face[::-1]).mean() / 2


def test_usps_as_text_is_usps_as_hdf5(shared_data):
    text = ml.load_dataset(shared_data / "usps" / "zip.test.gz")
    _, test = ml.load_dataset(shared_data / "usps" / "usps.h5").split()
    np.testing.assert_array_equal(text.images, test.images)
    np.testing.assert_array_equal(text.y, test.y)
