import gzip
import struct

import pytest

import mossae_lab as ml

IMAGES = struct.pack(">4I", 0x803, 2, 2, 3) + bytes(range(12))
LABELS = struct.pack(">2I", 0x801, 2) + bytes([7, 3])


def test_gzipped_or_not_with_the_split(tmp_path):
    (tmp_path / "t10k-images.idx3-ubyte").write_bytes(IMAGES[:16] + bytes(range(20, 32)))
    (tmp_path / "train-images-idx3-ubyte").write_bytes(IMAGES)
    (tmp_path / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(IMAGES))
    (tmp_path / "train-labels-idx1-ubyte.gz").write_bytes(gzip.compress(LABELS))
    train, test = ml.load_dataset(tmp_path).split()
    assert train.images[1].tolist() == [[6, 7, 8], [9, 10, 11]]
    assert (train.labels.tolist(), test.labels.tolist()) == (["7", "3"], [None, None])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (IMAGES[:-1], "12 bytes that its header promises"),
        (b"<html>", "does not start as an IDX file"),
        (struct.pack(">4I", 0x803, 10**9, 28, 28), "limit of 2,000,000,000"),
        (struct.pack(">4I", 0x803, 1, 1, 1) + b"\0", "1 images, but .* has 2 labels"),
    ],
)
def test_damage_is_named(tmp_path, content, message):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(content)
    (tmp_path / "train-labels-idx1-ubyte").write_bytes(LABELS)
    with pytest.raises(ValueError, match=message):
        ml.load_dataset(tmp_path)


def test_two_sets_in_one_folder_are_not_merged(tmp_path):
    for kind in ("digits", "letters"):
        (tmp_path / f"emnist-{kind}-train-images-idx3-ubyte").write_bytes(IMAGES)
        (tmp_path / f"emnist-{kind}-train-labels-idx1-ubyte").write_bytes(LABELS)
    with pytest.raises(ValueError, match=r"several sets.*digits.*letters"):
        ml.load_dataset(tmp_path)
    data = ml.load_dataset(tmp_path / "emnist-digits-train-images-idx3-ubyte")
    assert data.images[0].tolist() == [[0, 3], [1, 4], [2, 5]]
    assert data.origin == {"labels": "emnist-digits-train-labels-idx1-ubyte", "split": "none"}
