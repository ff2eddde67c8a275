"""Writing a file all or nothing."""

import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PAUSES = (0.05, 0.1, 0.2, 0.4)  # seconds between tries, while another program has the file open


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A new file to write, which takes the place of ``path`` only once it is whole."""
    path = Path(path).expanduser().resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    new = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield new
        with new.open("rb+") as file:
            os.fsync(file.fileno())
        if path.is_file():
            shutil.copymode(path, new)
        _replace(new, path)
    finally:
        new.unlink(missing_ok=True)


def _replace(new: Path, path: Path) -> None:
    """Windows cannot replace an open file. A virus scanner soon lets go, but Excel does not."""
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            new.replace(path)
        except PermissionError as error:
            refusal = error
        else:
            return
    raise PermissionError(
        f"Cannot save {path}, which is unchanged. It is read-only, or open in another program "
        f"such as Excel: close it there, and try again."
    ) from refusal
