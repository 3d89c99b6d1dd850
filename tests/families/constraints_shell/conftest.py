from functools import cache
from itertools import count

import pytest

from testkit.play import case_of, prepared


@pytest.fixture(scope="session")
def shell():
    return prepared("constraints-shell")


@pytest.fixture(scope="session")
def version1():
    return prepared("constraints-shell@1")


@pytest.fixture(scope="session")
def find(shell):
    """The first case of a level with these tags."""

    @cache
    def first(level, family=shell, **tags):
        cases = (case_of(family, level, index) for index in count())
        return next(case for case in cases if tags.items() <= case.tags.items())

    return first
