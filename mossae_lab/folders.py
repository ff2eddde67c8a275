"""Where the package keeps its files."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def _shipped(installed: str, in_checkout: str) -> Path:
    """A wheel holds these folders inside the package; a checkout has them beside it."""
    folder = PACKAGE / installed
    return folder if folder.is_dir() else PACKAGE.parent / in_checkout


def bundled_folder() -> Path:
    """The data sets that ship with the package."""
    return _shipped("bundled", in_checkout="data")


def lessons_folder() -> Path:
    """The lessons that ship with the package."""
    return _shipped("lessons", in_checkout="notebooks")


def cache_folder(purpose: str) -> Path:
    """A folder for files that can be made again: under ``MOSSAE_CACHE``, or the user's cache."""
    from platformdirs import user_cache_dir

    root = Path(os.environ.get("MOSSAE_CACHE") or user_cache_dir("mossae-lab"))
    root.mkdir(0o700, parents=True, exist_ok=True)  # it holds copies of the user's images
    (root / purpose).mkdir(parents=True, exist_ok=True)
    return root / purpose
