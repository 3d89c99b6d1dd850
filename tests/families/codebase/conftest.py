import shutil

import pytest

from testkit.packs import TINY


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """A copy of the tiny pack to edit, which has never been set up or admitted."""
    monkeypatch.setenv("OGIVE_PACK_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(TINY, tmp_path / "tiny")
