"""Packs that need no network, and a place for packs that is not the user's cache."""

import asyncio
import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest

from ogive.core.family import Host
from ogive.engine.audit import audit
from ogive.engine.case_sampling import draws
from ogive.families.terminal import bash
from testkit.play import case_of, prepared

TINY = Path(__file__).parent / "data" / "tiny"
CALCULATOR = TINY.with_name("calculator")  # To plant bugs in.


@contextmanager
def scratch_pack_cache():
    packages = str(Path(pytest.__file__).parents[1])
    with (
        TemporaryDirectory() as folder,
        patch.dict(os.environ, OGIVE_PACK_CACHE=folder, OGIVE_TEST_PACKAGES=packages),
    ):
        yield


def audited(pack):
    family = prepared(f"codebase:pack={pack}")

    async def subjects():
        return [subject async for subject in audit(family, Host(), draws(family, "test", None, None))]

    return asyncio.run(subjects())[0]


def opened(pack):
    """The prepared family, and the pack's case."""
    family = prepared(f"codebase:pack={pack}")
    return family, case_of(family, 1, family.catalogue()[0].index)


def typing(*commands):
    for command in commands:
        yield bash(command)


def append(file, text):
    file.write_text(file.read_text() + text)
