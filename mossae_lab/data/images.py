"""One image file to an array, as a viewer shows it on white."""

import io
from os import PathLike
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps

from mossae_lab.data import limits
from mossae_lab.data.pixels import Size, fit, height_and_width, to_uint8

Image.preinit()  # or opening a PNG would import every plug-in
pillow_heif.register_heif_opener()

# Pillow knows more formats, but some of those run other programs.
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "PPM", "AVIF", "HEIF", "JPEG2000")
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".avif", ".heic", ".heif", ".hif", ".jp2"),
}

Source = str | PathLike[str] | bytes | bytearray | memoryview


def read_image(
    source: Source | np.ndarray | Image.Image, size: Size | None = None, color: bool | None = None
) -> np.ndarray:
    """A path, a file's bytes or an array as an upright uint8 image, (h, w) or (h, w, 3).

    ``size`` is (height, width). With ``None``, the size or the colour stays as it is.
    """
    size = None if size is None else height_and_width(size)
    if isinstance(source, np.ndarray):
        if source.ndim < 2 or source.shape[2:] not in ((), (3,), (4,)):
            raise ValueError(f"An image is (h, w) or (h, w, 3), but this is {source.shape}.")
        source = Image.fromarray(to_uint8(source))
    if isinstance(source, Image.Image):
        return fit(_on_white(ImageOps.exif_transpose(source)), size, color)
    try:
        return decode(source, size, color)
    except FileNotFoundError:
        raise
    except Exception as error:  # Pillow's decoders raise many kinds
        name = source if isinstance(source, str | PathLike) else "the image"
        raise ValueError(f"Cannot read {name}: {reason(error)}") from error


def decode(source: Source, size: tuple[int, int] | None, color: bool | None) -> np.ndarray:
    """``read_image`` for a file, with Pillow's own errors."""
    with _open(source) as image:
        if size is not None:
            # A JPEG decodes at a half, a quarter or an eighth of its size for much less work.
            image.draft(None, size if _is_on_its_side(image) else size[::-1])
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        return fit(_on_white(image), size, color)


def upright_size(path: Path) -> tuple[int, int]:
    """Height and width, from the header."""
    with _open(path) as image:
        return image.size if _is_on_its_side(image) else image.size[::-1]


def is_image(path: Path) -> bool:
    """Whether a file starts as an image does, whatever its name."""
    try:
        _open(path).close()
    except Image.DecompressionBombError:
        return True
    except Exception:  # Pillow's plug-ins raise many kinds
        return False
    return True


def reason(error: Exception) -> str:
    """Why a file could not be read, in the user's words."""
    if isinstance(error, Image.UnidentifiedImageError):
        return "it is not an image in a known format, such as JPEG, PNG, TIFF or HEIC."
    if isinstance(error, Image.DecompressionBombError):
        return f"it is past the limit of {limits.MAX_IMAGE_PIXELS:,} pixels. Shrink it first."
    return str(error)


def _open(source: Source) -> Image.Image:
    file = source if isinstance(source, str | PathLike) else io.BytesIO(source)
    image = Image.open(file, formats=FORMATS)
    if image.width * image.height > limits.MAX_IMAGE_PIXELS:
        image.close()
        raise Image.DecompressionBombError
    return image


def _is_on_its_side(image: Image.Image) -> bool:
    # Pillow reports a TIFF's size as already turned, and would decode a whole PNG to look for EXIF.
    if image.format == "TIFF" or "exif" not in image.info:
        return False
    return image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)


def _on_white(image: Image.Image) -> Image.Image:
    """Any of Pillow's modes as 8-bit grey or RGB."""
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image, np.float32)
        is_16_bit = image.mode.startswith("I;16") or (image.mode, image.format) == ("I", "PPM")
        return Image.fromarray(to_uint8(values / (2**16 - 1) if is_16_bit else values))
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        srgb = ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")  # type: ignore[return-value]
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)
