import gc
import time
from concurrent.futures import ThreadPoolExecutor

from ogive.core.python_syntax import parse_python


class Garbage:
    """Collecting it in the middle of a parse lets another thread run."""

    def __init__(self):
        self.cycle = self

    def __del__(self):
        time.sleep(0.001)


def test_threads_may_parse_at_once(request):
    usual = gc.get_threshold()
    request.addfinalizer(lambda: gc.set_threshold(*usual))
    gc.set_threshold(700)

    def parse(depth):
        if depth:
            return parse(depth - 1)
        Garbage()
        return len(parse_python("x = [1, (2, y)]\n" * 1500).body)

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(parse, range(12))) == {1500}
