from pathlib import Path

import pytest

from mossae_lab.data import writing
from mossae_lab.data.writing import replacing


@pytest.fixture
def locked_for(monkeypatch, tmp_path):
    """A table that, as on Windows, cannot be replaced for so many tries."""

    def lock(tries):
        def replace(new, path):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return real(new, path)

        real, refusals = Path.replace, iter(range(tries))
        monkeypatch.setattr(Path, "replace", replace)
        monkeypatch.setattr(writing, "PAUSES", (0, 0))
        (tmp_path / "labels.csv").write_text("old")
        return tmp_path / "labels.csv"

    return lock


def test_a_brief_lock_is_waited_out(locked_for):
    with replacing(table := locked_for(2)) as new:
        new.write_text("new")
    assert table.read_text() == "new"


def test_a_lasting_lock_is_named_and_leaves_the_folder_as_it_was(locked_for):
    table = locked_for(1000)
    with pytest.raises(PermissionError, match="labels.csv.*Excel: close"), replacing(table) as new:
        new.write_text("new")
    assert table.read_text() == "old" and list(table.parent.iterdir()) == [table]
