"""One image file to an array, as a viewer shows it on white."""

import io
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, JpegImagePlugin, TiffImagePlugin

from mossae_lab.data import limits
from mossae_lab.data.pixels import Size, fit, height_and_width, to_uint8

Image.preinit()  # or opening a PNG would import every plug-in
pillow_heif.register_heif_opener()
# Pillow opens 16-bit WhiteIsZero TIFFs in only one of the two byte orders.
TiffImagePlugin.OPEN_INFO.setdefault((b"MM", 0, (1,), 1, (16,), ()), ("I;16B", "I;16B"))

# Pillow knows more formats, but some of those run other programs.
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "PPM", "AVIF", "HEIF", "JPEG2000")
SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".avif", ".heic", ".heif", ".hif", ".jp2"),
}

Source = str | PathLike[str] | bytes | bytearray | memoryview | np.ndarray | Image.Image
ToBytes = Callable[[np.ndarray], np.ndarray]

_lifting_the_limit = threading.Lock()


def read_image(source: Source, size: Size | None = None, color: bool | None = None) -> np.ndarray:
    """A path, a file's bytes or an array as an upright uint8 image, (h, w) or (h, w, 3).

    ``size`` is (height, width). With ``None``, the size or the colour stays as it is.
    """
    size = None if size is None else height_and_width(size)
    try:
        return decode(source, size, color)
    except Exception as error:  # Pillow's decoders raise many kinds
        raise unreadable(source, error) from error


def decode(
    source: Source, size: tuple[int, int] | None, color: bool | None, to_bytes: ToBytes = to_uint8
) -> np.ndarray:
    """``read_image``, with Pillow's own errors. ``to_bytes`` scales pixels of over 8 bits."""
    return fit(open_upright(source, size, to_bytes), size, color)


def open_upright(source: Source, size: tuple[int, int] | None, to_bytes: ToBytes) -> Image.Image:
    """The image in 8-bit grey or RGB. A JPEG may come smaller, though not under ``size``."""
    if isinstance(source, np.ndarray):
        if source.ndim < 2 or source.shape[2:] not in ((), (1,), (3,), (4,)):
            raise ValueError(f"an image is (h, w) or (h, w, 3), but this is {source.shape}.")
        values = source[..., 0] if source.shape[2:] == (1,) else source
        source = Image.fromarray(values if values.dtype == np.uint8 else to_bytes(values))
    if isinstance(source, Image.Image):
        return _in_8_bits(ImageOps.exif_transpose(source), _is_inverted(source), to_bytes)
    with _open(source) as image:
        if size is not None:
            # A JPEG decodes at a half, a quarter or an eighth of its size for much less work.
            image.draft(None, size if _is_on_its_side(image) else size[::-1])
        if image.width * image.height > limits.MAX_IMAGE_PIXELS:
            raise Image.DecompressionBombError
        is_deep_color = re.search(r"'RGB[AX]?;16[BLN]'", str(image.tile[:1]))
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        if is_deep_color:
            values = np.array(image)
            values[..., :3] = to_bytes(values[..., :3] * np.uint16(256) + _low_bytes(source))
            image = Image.fromarray(values)
        return _in_8_bits(image, _is_inverted(image), to_bytes)


def upright_size(source: Source) -> tuple[int, ...]:
    """Height and width, from the header."""
    if isinstance(source, np.ndarray | Image.Image):
        return np.asarray(source).shape[:2]
    with _open(source) as image:
        return image.size if _is_on_its_side(image) else image.size[::-1]


def is_image(path: Path) -> bool:
    """Whether a file starts as an image does, whatever its name."""
    try:
        upright_size(path)
    except Exception as error:  # Pillow's plug-ins raise many kinds
        return isinstance(error, Image.DecompressionBombError)
    return True


def reason(error: Exception) -> str:
    """Why a file could not be read, in the user's words."""
    if isinstance(error, Image.UnidentifiedImageError | SyntaxError):
        return "it is not an image in a known format, such as JPEG, PNG, TIFF or HEIC."
    if isinstance(error, Image.DecompressionBombError):
        return (
            f"it is past the limit of {limits.MAX_IMAGE_PIXELS:,} pixels "
            f"({limits.MAX_JPEG_PIXELS:,} for a JPEG that is read smaller). Shrink it first."
        )
    return str(error)


def unreadable(source: Source, error: Exception) -> Exception:
    """The error to raise where an image that the user named cannot be read."""
    name = source if isinstance(source, str | PathLike) else "the image"
    kind = FileNotFoundError if isinstance(error, FileNotFoundError) else ValueError
    return kind(f"Cannot read {name}: {reason(error)}")


@contextmanager
def _open(source: Any) -> Iterator[Any]:
    is_path = isinstance(source, str | PathLike)
    with Path(source).open("rb") if is_path else io.BytesIO(source) as file:
        is_jpeg = file.read(3) == b"\xff\xd8\xff"
        file.seek(0)
        image = _open_jpeg(file) if is_jpeg else Image.open(file, "r", FORMATS)
        limit = limits.MAX_JPEG_PIXELS if is_jpeg else limits.MAX_IMAGE_PIXELS
        if image.width * image.height > limit:
            raise Image.DecompressionBombError
        yield image


def _open_jpeg(file: IO[bytes]) -> Image.Image:
    """Pillow's own limit would refuse a phone's 200 megapixels, which are never decoded in full."""
    with _lifting_the_limit:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return JpegImagePlugin.JpegImageFile(file)
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _is_on_its_side(image: Image.Image) -> bool:
    # Pillow reports a TIFF's size as already turned, and would decode a whole PNG to look for EXIF.
    if image.format == "TIFF" or "exif" not in image.info:
        return False
    return image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)


def _is_inverted(image: Image.Image) -> bool:
    """Whether a TIFF says that zero is white."""
    return getattr(image, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation) == 0


def _low_bytes(source: Source) -> np.ndarray:
    """Of 16-bit colour Pillow keeps the high bytes. In the other byte order it keeps the low."""

    def swapped(mode: str) -> str:
        return mode[:-1] + ("L" if mode.endswith("B") else "B")

    with _open(source) as image:
        image.tile = [
            tile._replace(args=swapped(a) if isinstance(a, str) else (swapped(a[0]), *a[1:]))
            for tile in image.tile
            for a in [tile.args]
        ]
        return np.asarray(ImageOps.exif_transpose(image))[..., :3]


def _in_8_bits(image: Image.Image, is_inverted: bool, to_bytes: ToBytes) -> Image.Image:
    """Any of Pillow's modes as 8-bit grey or RGB."""
    if image.mode.startswith(("I", "F")):
        grey = to_bytes(np.asarray(image))
        return Image.fromarray(255 - grey if is_inverted else grey)  # Pillow inverts only 8 bits
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        with suppress(ImageCms.PyCMSError):  # viewers also ignore a profile that does not fit
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")  # type: ignore[return-value]
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = _on_background(image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)


def _on_background(image: Image.Image) -> Image.Image:
    """On white, unless that would hide the drawing; then on black."""
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    drawn = sum(image.getchannel("A").histogram()[32:])
    if drawn < 0.98 * image.width * image.height:
        visible = sum(on_white.convert("L").histogram()[:240])
        if visible < 0.02 * drawn:
            return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image)
    return on_white
