import gc

import pytest

from testkit.cli import fast_starts
from testkit.packs import scratch_pack_cache


def pytest_sessionstart():
    gc.set_threshold(50_000)


def pytest_collection_finish():
    # The imports leave millions of objects, which every full collection would search in vain.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def pack_cache():
    with scratch_pack_cache():
        yield


@pytest.fixture(scope="session", autouse=True)
def fast_ogive():
    with fast_starts() as program:
        yield program
