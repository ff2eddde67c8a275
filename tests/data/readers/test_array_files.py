import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse

import mossae_lab as ml


def by_columns(images):
    """Rows as MATLAB's ``image(:)'`` gives them."""
    return np.array([image.T.ravel() for image in images], float)


def write_mat_73(path, **arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in arrays.items():
            file[name] = values.T


def write_mat_5(path, **arrays):
    scipy.io.savemat(path, arrays)


@pytest.mark.parametrize("write", [write_mat_5, write_mat_73])
@pytest.mark.parametrize(
    "arrays",
    [
        lambda d: {"X": by_columns(d.images) / 255, "Y": d.y[:, None].astype(float)},
        lambda d: {"fea": by_columns(d.images), "gnd": d.y[None]},
        lambda d: {"X": by_columns(d.images).T, "Y": np.eye(10)[d.y].T},
        lambda d: {"images": np.moveaxis(d.images, 0, -1), "labels": d.y[:, None]},
    ],
)
def test_matlab_images_are_upright(tmp_path, digits, assert_same, write, arrays):
    write(tmp_path / "set.mat", **arrays(digits))
    assert_same(ml.load_dataset(tmp_path / "set.mat"), digits)


def test_matlab_sparse_pixels_and_cells_of_words(tmp_path, digits, assert_same):
    words = np.array(["cat", "horse"] * 15, object)
    write_mat_5(
        tmp_path / "set.mat", fea=scipy.sparse.csc_array(by_columns(digits.images)), gnd=words
    )
    assert_same(ml.load_dataset(tmp_path / "set.mat"), digits.labelled(words))


def test_matlab_73_cells_of_words(tmp_path, digits, assert_same):
    write_mat_73(tmp_path / "set.mat", X=by_columns(digits.images))
    with h5py.File(tmp_path / "set.mat", "a") as file:
        for word in ("cat", "émeu"):
            file[f"#refs#/{word}"] = np.array([[ord(letter)] for letter in word], np.uint16)
            file[f"#refs#/{word}"].attrs["MATLAB_class"] = np.bytes_("char")
        cells = [[file["#refs#/cat"].ref, file["#refs#/émeu"].ref] * 15]
        file.create_dataset("Y", data=cells, dtype=h5py.ref_dtype)
    assert_same(ml.load_dataset(tmp_path / "set.mat"), digits.labelled(["cat", "émeu"] * 15))


def test_oblong_images_need_their_shape_but_rows_do_not(tmp_path, digits):
    path, images = tmp_path / "set.mat", digits.images[:, :6]
    write_mat_5(path, X=by_columns(images), Y=digits.y % 2 * 2 - 1)
    np.testing.assert_array_equal(ml.load_dataset(path, image_shape=(6, 8)).images, images)
    data = ml.load_dataset(path)
    assert data.split()[0].X.shape == (22, 48)
    assert data.labels[:2].tolist() == ["-1", "1"]
    with pytest.raises(ValueError, match="image_shape"):
        _ = data.images
    with pytest.raises(ValueError, match="has 49 pixels, but a row has 48"):
        ml.load_dataset(path, image_shape=(7, 7))


@pytest.mark.parametrize(
    "arrays",
    [
        lambda d: {"X": d.X, "y": d.y},
        lambda d: {"arr_0": d.images[:, None], "arr_1": d.y.astype(str)},
        lambda d: {"data": d.images[..., None], "target": 9 - d.y, "classes": list("9876543210")},
    ],
)
def test_npz(tmp_path, digits, assert_same, arrays):
    np.savez(tmp_path / "set.npz", **arrays(digits))
    assert_same(ml.load_dataset(tmp_path / "set.npz"), digits)


@pytest.mark.parametrize("names", [("{}/data", "{}/target"), ("x_{}", "y_{}"), ("{}_set_x", "{}Y")])
def test_hdf5_keeps_its_split(tmp_path, digits, assert_same, names):
    with h5py.File(tmp_path / "set.h5", "w") as file:
        for part, data in {"test": digits[20:], "train": digits[:20]}.items():
            file[names[0].format(part)], file[names[1].format(part)] = data.X, data.y
    expected = ml.Dataset(digits.images, digits.y, is_test=np.arange(30) >= 20)
    assert_same(ml.load_dataset(tmp_path / "set.h5"), expected)


def test_refusals(tmp_path, digits):
    np.savez(tmp_path / "names.npz", a=digits.X, b=digits.y)
    np.savez(tmp_path / "counts.npz", X=digits.X, y=digits.y[:7])
    np.savez(tmp_path / "pickle.npz", X=np.array([{}]))
    with h5py.File(tmp_path / "huge.h5", "w") as file:
        file.create_dataset("X", (10**6, 10**4), "u1", chunks=True)
    write_mat_5(tmp_path / "cut.mat", X=digits.X)
    (tmp_path / "cut.mat").write_bytes((tmp_path / "cut.mat").read_bytes()[:900])
    (tmp_path / "text.h5").write_text("hello")
    for name, message in {
        "names.npz": r"arrays \['a', 'b'\]",
        "counts.npz": "7 labels",
        "pickle.npz": "Object arrays",
        "huge.h5": "limit of 2,000,000,000",
        "cut.mat": "damaged",
        "text.h5": "damaged",
    }.items():
        with pytest.raises(ValueError, match=f"{name}.*{message}"):
            ml.load_dataset(tmp_path / name)


def write_npz(path, **arrays):
    np.savez(path, **arrays)


def loaded(tmp_path, write, arrays, **options):
    path = tmp_path / ("set.npz" if write is write_npz else "set.mat")
    write(path, **arrays)
    return ml.load_dataset(path, **options)


def test_colour_rows_in_either_order(tmp_path):
    images = ml.load_dataset("clipart")[::60].resized((32, 32), True).images
    planes, mixed = (a.reshape(len(a), -1) for a in (images.transpose(0, 3, 1, 2), images))
    for write, arrays, shape in [
        (write_npz, {"data": planes}, (3, 32, 32)),
        (write_npz, {"data": planes}, (32, 32, 3)),
        (write_npz, {"data": mixed}, (32, 32, 3)),
        (write_mat_5, {"data": planes}, (3, 32, 32)),
        (write_mat_5, {"data": planes, "batch_label": "testing batch 1 of 1"}, None),
        (write_mat_5, {"data": by_columns(images)}, (32, 32, 3)),
    ]:
        data = loaded(tmp_path, write, arrays, image_shape=shape)
        np.testing.assert_array_equal(data.images, images)


def test_an_array_that_may_matter_is_asked_about(tmp_path, digits, assert_same):
    X, y = digits.images, digits.y
    fine = {"X": X, "fine_labels": y, "ids": np.arange(30)}
    four = {"arr_0": X[:20], "arr_1": y[:20], "arr_2": X[20:], "arr_3": y[20:]}
    for arrays, name in [
        (fine, "fine_labels"),
        (four, "arr_2"),
        ({"X": X, "species": y.astype(str)}, "species"),
        ({"X": X, "y": y, "labels": y % 2}, "Both 'y' and 'labels'"),
        ({"X": X, "data": X[::-1]}, "Both 'X' and 'data'"),
        ({"X": X, "y_test": y}, "y_test"),
    ]:
        with pytest.raises(ValueError, match=f"{name}.*labels="):
            loaded(tmp_path, write_npz, arrays)
    assert_same(data := loaded(tmp_path, write_npz, fine, labels="fine_labels"), digits)
    assert (list(data.skipped), data.origin["labels"]) == (["ids"], "the array fine_labels")
    assert loaded(tmp_path, write_npz, fine, labels="none").class_names == []
    data = loaded(tmp_path, write_npz, four, images="arr_0,arr_2", labels="arr_1,arr_3")
    assert_same(data, ml.Dataset(X, y, is_test=np.arange(30) >= 20))


@pytest.mark.parametrize("scales", [(None, 1 / 255), (1.0, 1 / 255), (1 / 255, None), (16, 16)])
def test_parts_in_different_units_come_on_one_scale(tmp_path, digits, scales):
    parts = digits.images[:20], digits.images[20:] // 8
    train, test = (
        p if s is None else p.astype(int) * s for p, s in zip(parts, scales, strict=True)
    )
    data = loaded(tmp_path, write_npz, {"x_train": train, "x_test": test})
    np.testing.assert_allclose(data.images.astype(int), np.concatenate(parts), atol=1)


@pytest.mark.parametrize("labels", [lambda y: y, lambda y: y + 1, lambda y: np.eye(10)[y]])
def test_matlab_class_names(tmp_path, digits, labels):
    names = np.array(list("abcdefghij"), object)
    arrays = {"X": by_columns(digits.images), "Y": labels(digits.y), "class_names": names}
    assert loaded(tmp_path, write_mat_5, arrays).labels.tolist() == names[digits.y].tolist()
    short = loaded(tmp_path, write_mat_5, arrays | {"class_names": names[:3]})
    assert list(short.skipped) == ["class_names"]


def test_unrelated_things_are_listed(tmp_path, digits, assert_same):
    extras = {
        "note": "made in 2020",
        "info": {"by": "me"},
        "bag": np.array([{}, np.eye(2)], object),
    }
    arrays = {"X": by_columns(digits.images), "Y": digits.y}
    assert_same(data := loaded(tmp_path, write_mat_5, arrays | extras), digits)
    assert list(data.skipped) == ["note", "info/by", "bag"]
    assert_same(data := loaded(tmp_path, write_npz, arrays | extras | {"X": digits.X}), digits)
    assert list(data.skipped) == list(extras)


def test_matlab_73_sparse_pixels(tmp_path, digits, assert_same):
    matrix = scipy.sparse.csc_array(by_columns(digits.images))
    write_mat_73(tmp_path / "set.mat", Y=digits.y)
    with h5py.File(tmp_path / "set.mat", "a") as file:
        file["X/data"], file["X/ir"], file["X/jc"] = matrix.data, matrix.indices, matrix.indptr
        file["X"].attrs["MATLAB_sparse"] = 30
    assert_same(ml.load_dataset(tmp_path / "set.mat"), digits)
