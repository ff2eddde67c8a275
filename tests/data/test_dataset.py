import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mossae_lab import Dataset

labels = st.lists(st.integers(-1, 3), min_size=1, max_size=40)


def numbered(y, **more):
    return Dataset(np.arange(len(y), dtype=np.uint8).repeat(6).reshape(-1, 2, 3), y, **more)


def rows(data):
    return data.images[:, 0, 0].tolist()


def test_rows_are_float32_between_zero_and_one():
    data = Dataset(np.array([[[0, 51], [102, 255]]], np.uint8))
    np.testing.assert_array_equal(data.X, np.float32([[0, 0.2, 0.4, 1]]), strict=True)


@pytest.mark.parametrize(("black", "white"), [(0, 1), (-1, 1), (0, 255), (0, 4095), (-2, 3)])
def test_every_convention_gives_the_same_bytes(black, white):
    image = np.arange(256, dtype=np.uint8).reshape(1, 16, 16)
    np.testing.assert_array_equal(Dataset(black + image / 255 * (white - black)).images, image)


def test_a_part_keeps_labels_and_names_with_their_images():
    part = numbered([0, 1, -1, 1], class_names="ab", names="wxyz")[[3, 2]]
    assert (rows(part), part.labels.tolist(), part.names) == ([3, 2], ["b", None], ["z", "y"])
    assert part[[]].X.shape == (0, 6)


@given(labels, st.integers(0, 3))
def test_a_split_parts_the_rows_and_trains_on_every_class(y, seed):
    data = numbered(y, class_names="abcdefghij")
    train, test = data.split(seed=seed)
    assert sorted(rows(train) + rows(test)) == rows(data)
    assert set(train.y) == set(y)
    assert max(y) < 0 or set(test.y) == {c for c in y if c >= 0 and y.count(c) > 1}
    assert rows(data.split(seed=seed)[1]) == rows(test)


def test_a_set_without_labels_still_holds_rows_out():
    assert [len(part) for part in numbered([-1] * 20).split()] == [15, 5]


def test_the_first_of_each_class_train():
    train, test = numbered([0, 1, 0, 0, -1, 1, 1]).split(per_class=2, shuffle=False)
    assert (rows(train), rows(test)) == ([0, 1, 2, 4, 5], [3, 6])


def test_the_sets_own_test_rows_never_train():
    data = numbered([0, 1] * 6, is_test=[True] * 4 + [False] * 8)
    assert rows(data.split()[1]) == rows(data.split(per_class=1)[1]) == [0, 1, 2, 3]
    assert rows(data.split(per_class=1, shuffle=False)[0]) == [4, 5]
    assert [len(part) for part in data.split()[0].split()] == [6, 2]


@given(labels, st.integers(0, 45))
def test_a_sample_has_the_size_asked_for(y, n):
    chosen = rows(numbered(y).sample(n))
    assert chosen == sorted(set(chosen))
    assert len(chosen) == min(n, len(y))


def test_a_sample_keeps_proportions_rare_classes_and_scarce_labels():
    assert np.bincount(numbered([0] * 140 + [1] * 20).sample(40).y).tolist() == [35, 5]
    assert set(numbered([0] * 200 + [1]).sample(2).y) == {0, 1}
    assert (numbered([0, 1] * 5 + [-1] * 200).sample(20).y >= 0).sum() == 10


def test_resizing_takes_height_then_width():
    data = Dataset(np.full((2, 40, 20, 3), [255, 0, 0], np.uint8))
    assert data.resized((5, 7)).image_shape == (5, 7, 3)
    assert data.within(10).image_shape == (10, 5, 3)
    assert data.within(40) is data
    assert (data.resized(color=False).images == 76).all()  # 0.299 × 255


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Dataset(np.zeros((2, 3, 3)), [0]), "2 images, but 1 labels"),
        (lambda: Dataset(np.zeros((1, 3, 3)), [2], "ab"), "up to 2"),
        (lambda: Dataset(np.zeros((1, 3, 3)), ["cat"], ["cat"]), "indices"),
        (lambda: Dataset([[[0]], [[np.nan]]]), "Row 1 holds NaN"),
        (lambda: numbered([0]).split(per_class=0), "per_class is 0"),
        (lambda: numbered([0]).split(40), "test_size is 40"),
        (lambda: numbered([0]).resized((0, 4)), "height, width"),
        (lambda: numbered([0]).resized(10**5), "limit of 2,000,000,000"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize(
    ("y", "labels"),
    [([1, -1], ["1", "-1"]), ([0, -1], ["0", None]), (["-1", -1], ["-1", None])],
)
def test_without_class_names_the_labels_follow_the_one_rule(y, labels):
    assert numbered(y).labels.tolist() == labels


def test_the_display_says_how_the_set_was_read():
    data = numbered(
        [0, 0, 1, -1],
        class_names=["ash", "elm"],
        is_test=[0, 1, 0, 0],
        skipped={f"{i}.raw": "not an image" for i in range(5)},
        origin={"labels": "from the folders", "split": "from test/"},
        pixel_range=(0, 4095),
    )
    assert repr(data).split("\n  ")[1:] == [
        "Labels: from the folders",
        "Classes: ash (2), elm (1)",
        "Split: from test/ (1 test images)",
        "Pixels: 0 is black and 4095 is white",
        "Left out: 0.raw, 1.raw, 2.raw and 2 more: not an image",
    ]
    assert "from the folders" not in data.labelled("aabb").describe()
    assert "from test/" not in data.split(0.5)[0].describe()
