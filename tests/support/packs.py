"""A pack that needs no network, and a place for packs that is not the user's cache."""

import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

TINY = Path(__file__).parents[1] / "codebase" / "tiny"


@contextmanager
def scratch_pack_cache():
    with TemporaryDirectory() as folder, patch.dict(os.environ, OGIVE_PACK_CACHE=folder):
        yield
