import numpy as np
import pytest
from PIL import Image

import mossae_lab as ml
from mossae_lab.data.pixels import find_range


def folder_with_peaks(folder, peaks, dtype):
    for i, peak in enumerate(peaks):
        Image.fromarray(np.linspace(0, peak, 16).astype(dtype).reshape(4, 4)).save(
            folder / f"{i}.tif"
        )
    return folder


@pytest.mark.parametrize(
    ("peaks", "dtype", "white"),
    [
        ((50, 250), np.uint16, 255),
        ((1, 200, 1000), np.uint16, 1023),
        ((200, 4000), np.uint16, 4095),
        ((200, 400, 1400), np.float32, 1400),
        ((200, 400, 1400), np.int32, 4095),
        ((0.25, 0.5), np.float32, 1),
    ],
)
def test_a_folder_has_one_range(tmp_path, peaks, dtype, white):
    data = ml.load_dataset(folder_with_peaks(tmp_path, peaks, dtype))
    assert data.pixel_range == (0, white)
    np.testing.assert_allclose(
        data.images.max(axis=(1, 2)), np.array(peaks) * 255 / white, atol=0.5
    )


def test_bytes_beside_deep_files_and_a_given_range(tmp_path):
    Image.new("L", (4, 4), 77).save(tmp_path / "9.png")
    with pytest.raises(ValueError, match="over 8 bits"):
        ml.load_dataset(tmp_path, pixel_range=(0, 100))
    data = ml.load_dataset(folder_with_peaks(tmp_path, [400], np.uint16), pixel_range=(0, 2000))
    assert data.images.max(axis=(1, 2)).tolist() == [51, 77]
    with pytest.raises(ValueError, match="low < high"):
        ml.load_dataset(tmp_path, pixel_range=(5, 5))


@pytest.mark.parametrize(
    ("values", "kept", "expected"),
    [
        ([0, 1], (0, 4095), (0, 4095)),
        ([0, 5.5], (0, 1400), (0, 1400)),
        ([0, 1500.0], (0, 1400), (0, 1400)),
        ([0.3, 0.9], (-1, 1), (-1, 1)),
        ([0, 0.9], (0, 255), (0, 1)),
        ([0, 200], (0, 1), (0, 255)),
        ([-1, 0.9], (0, 1), (-1, 1)),
        ([-0.0, 0.0], None, (0, 1)),
        ([-7.0, -7.0], None, (-7, 0)),
    ],
)
def test_later_values_keep_the_range_unless_they_follow_another_convention(values, kept, expected):
    assert find_range(np.array(values), kept) == expected


def test_values_far_outside_the_kept_range_are_refused():
    with pytest.raises(ValueError, match="pixel_range="):
        find_range(np.array([0, 60000]), (0, 4095))
