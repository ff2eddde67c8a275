import io

import numpy as np
import pytest
from PIL import Image

from mossae_lab.data import limits
from mossae_lab.data.images import read_image, upright_size

# No turn or flip of these six squares looks like another.
GREY = np.array([[0, 50, 100], [150, 200, 250]], np.uint8).repeat(32, 0).repeat(32, 1)


def encoded(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


@pytest.mark.parametrize("format", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits_are_scaled(format):
    for grey in (GREY, GREY // 50):
        deep = Image.fromarray(grey.astype(np.uint16) * 257)
        np.testing.assert_array_equal(read_image(encoded(deep, format)), grey)


def test_floats_are_scaled():
    floats = Image.fromarray(GREY / np.float32(255))
    np.testing.assert_array_equal(read_image(encoded(floats, "TIFF")), GREY)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, GREY[:, ::-1]), (3, GREY[::-1, ::-1]), (6, np.rot90(GREY)), (8, np.rot90(GREY, -1))],
    ids=["mirrored", "inverted", "right", "left"],
)
def test_a_turned_photo_comes_upright(tmp_path, format, orientation, stored):
    exif = Image.Exif()
    exif[274] = orientation
    path = tmp_path / "photo"
    Image.fromarray(stored).convert("RGB").save(path, format, exif=exif.tobytes())
    assert upright_size(path) == GREY.shape
    for size in (None, (16, 24)):
        image = read_image(path, size, color=False)
        step = len(image) // 2
        centres = image[step // 2 :: step, step // 2 :: step]
        np.testing.assert_allclose(centres, GREY[::32, ::32], atol=4)


def palette(**info):
    image = Image.new("P", (4, 4), 1)
    image.putpalette([0, 0, 0, 10, 200, 30])
    image.info.update(info)
    return image


@pytest.mark.parametrize(
    ("image", "format", "shown"),
    [
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG", [255, 255, 255]),
        (Image.new("RGBA", (4, 4), (255, 0, 0, 51)), "PNG", [255, 204, 204]),
        (Image.new("LA", (4, 4), (0, 51)), "PNG", [204, 204, 204]),
        (Image.new("CMYK", (4, 4), (255, 0, 0, 0)), "JPEG", [0, 255, 255]),
        (Image.new("1", (4, 4), 1), "BMP", [255, 255, 255]),
        (palette(), "PNG", [10, 200, 30]),
        (palette(transparency=1), "GIF", [255, 255, 255]),
    ],
)
def test_every_mode_is_as_a_viewer_shows_it_on_white(image, format, shown):
    assert read_image(encoded(image, format), 2, color=True)[0, 0].tolist() == shown


def test_an_array_is_read_like_its_file():
    from_file = read_image(encoded(Image.fromarray(GREY), "PNG"), (5, 9), True)
    np.testing.assert_array_equal(read_image(GREY / 255, (5, 9), True), from_file)


def test_unreadable_and_oversized_files_say_why(monkeypatch):
    whole = encoded(Image.fromarray(GREY), "JPEG")
    with pytest.raises(ValueError, match="not an image"):
        read_image(b"hello")
    with pytest.raises(ValueError, match="truncated"):
        read_image(whole[:-40])
    monkeypatch.setattr(limits, "MAX_IMAGE_PIXELS", 6000)
    with pytest.raises(ValueError, match="limit of 6,000 pixels"):
        read_image(whole[:-40])  # refused before the damage is reached
