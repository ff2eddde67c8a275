"""The stated limits on input. Each is checked before the memory is taken."""

MAX_IMAGE_PIXELS = 80_000_000
MAX_JPEG_PIXELS = 250_000_000  # a JPEG can be decoded at an eighth of its size
MAX_SET_BYTES = 2_000_000_000
MAX_TABLE_BYTES = 500_000_000
MAX_FILES = 500_000
MAX_UNPACKED_BYTES = 20_000_000_000


def refuse_past(limit: int, found: float, what: str, advice: str) -> None:
    """Raise an error that names the limit, if ``found`` is past it."""
    if found > limit:
        raise ValueError(f"{found:,.0f} {what} is past the limit of {limit:,}. {advice}")


def check_set_bytes(found: float, advice: str = "Use fewer or smaller images.") -> None:
    """Refuse pixels that would take too much memory."""
    refuse_past(MAX_SET_BYTES, found, "bytes of pixels", advice)


def check_file_count(found: int, place: object) -> None:
    """Refuse a folder or an archive with too many files."""
    if found > MAX_FILES:
        raise ValueError(f"{place} is past the limit of {MAX_FILES:,} files. Load a part of it.")
