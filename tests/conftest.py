import pytest

from testkit.packs import scratch_pack_cache


@pytest.fixture(scope="session", autouse=True)
def pack_cache():
    with scratch_pack_cache():
        yield
