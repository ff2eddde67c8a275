import os

import pytest

from mossae_lab.folders import cache_folder


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_a_new_cache_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv("MOSSAE_CACHE", str(tmp_path / "home/cache"))
    assert cache_folder("archives").parent.stat().st_mode & 0o077 == 0
