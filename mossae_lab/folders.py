"""Where the package keeps its files."""

import os
from importlib.resources import files
from pathlib import Path


def bundled_folder() -> Path:
    """The data sets that ship with the package."""
    return Path(str(files("mossae_lab.bundled")))


def lessons_folder() -> Path:
    """The lessons that ship with the package."""
    return Path(str(files("mossae_lab.lessons")))


def cache_folder(purpose: str) -> Path:
    """A folder for files that can be made again: under ``MOSSAE_CACHE``, or the user's cache."""
    from platformdirs import user_cache_dir

    folder = Path(os.environ.get("MOSSAE_CACHE") or user_cache_dir("mossae-lab")) / purpose
    folder.mkdir(parents=True, exist_ok=True)
    return folder
