import gc
from contextlib import ExitStack

import pytest

from testkit.cli import fast_starts
from testkit.packs import scratch_pack_cache


def pytest_configure(config):
    # One server for all the workers, which inherit its address.
    if not hasattr(config, "workerinput") and not config.option.collectonly:
        stack = ExitStack()
        stack.enter_context(fast_starts())
        config.add_cleanup(stack.close)


def pytest_sessionstart():
    gc.set_threshold(50_000)


def pytest_collection_finish():
    # The imports leave millions of objects, which every full collection would search in vain.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def pack_cache():
    with scratch_pack_cache():
        yield
