import pytest

from testkit.play import case_of, prepared


@pytest.fixture(scope="session")
def clone():
    return prepared("clone@1")


@pytest.fixture(scope="session")
def case(clone):
    """Three behaviours, of which one looks past the path."""
    return case_of(clone, 3)
