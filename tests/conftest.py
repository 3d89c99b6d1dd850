import pytest

from testkit.cli import fast_starts
from testkit.packs import scratch_pack_cache


@pytest.fixture(scope="session", autouse=True)
def pack_cache():
    with scratch_pack_cache():
        yield


@pytest.fixture(scope="session", autouse=True)
def fork_server():
    with fast_starts():
        yield
