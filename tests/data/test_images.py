import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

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
    for bits in (8, 10, 12, 14, 16):
        deep = Image.fromarray((GREY / 255 * (2**bits - 1)).round().astype(np.uint16))
        np.testing.assert_array_equal(read_image(encoded(deep, format)), GREY)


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


@pytest.mark.parametrize("order", ["<u2", ">u2"])
def test_sixteen_bits_with_white_as_zero(order):
    file = io.BytesIO()
    values = (65535 - GREY.astype(int) * 257).astype(order)
    tifffile.imwrite(file, values, photometric="miniswhite", byteorder=order[0])
    np.testing.assert_array_equal(read_image(file.getvalue()), GREY)


@pytest.mark.parametrize("options", [{}, {"byteorder": ">"}, {"compression": "zlib"}])
def test_twelve_bits_of_colour(options):
    colour, file = np.dstack([GREY, GREY[::-1], 255 - GREY]), io.BytesIO()
    tifffile.imwrite(file, (colour / 255 * 4095).round().astype(np.uint16), **options)
    np.testing.assert_array_equal(read_image(file.getvalue()), colour)


@pytest.mark.parametrize(("ink", "paper"), [(255, 0), (0, 255), (128, 255)])
@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_a_drawing_on_transparency_shows(mode, ink, paper):
    image = Image.new("L", (8, 8), ink).convert(mode)
    image.putalpha(Image.fromarray(np.eye(8, dtype=np.uint8) * 255))
    shown = read_image(encoded(image, "PNG"), color=False)
    np.testing.assert_array_equal(shown, np.where(np.eye(8), ink, paper))


@pytest.mark.parametrize("profile", [b"junk", ImageCms.createProfile("sRGB")])
def test_cmyk_with_a_profile_that_does_not_fit(profile):
    profile = profile if isinstance(profile, bytes) else ImageCms.ImageCmsProfile(profile).tobytes()
    file = encoded(Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "JPEG", icc_profile=profile)
    assert read_image(file)[0, 0].tolist() == [0, 255, 255]


def test_a_jpeg_past_pillows_limit_is_read_small(monkeypatch):
    file = encoded(Image.fromarray(GREY), "JPEG")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    monkeypatch.setattr(limits, "MAX_IMAGE_PIXELS", 1000)
    np.testing.assert_allclose(read_image(file, (8, 12))[2::4, 2::4], GREY[::32, ::32], atol=4)
    assert Image.MAX_IMAGE_PIXELS == 1000
    monkeypatch.setattr(limits, "MAX_JPEG_PIXELS", 6000)
    with pytest.raises(ValueError, match="6,000 for a JPEG"):
        read_image(file, (8, 12))


def test_a_sixteen_bit_colour_png():
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">2I5B", 1, 1, 16, 2, 0, 0, 0))
    body = chunk(b"IDAT", zlib.compress(struct.pack(">B3H", 0, 1023, 401, 0)))
    file = b"\x89PNG\r\n\x1a\n" + header + body + chunk(b"IEND", b"")
    assert read_image(file).tolist() == [[[255, 100, 0]]]
