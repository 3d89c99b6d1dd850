import pytest


@pytest.fixture
def backend():
    """tests/real/test_docker.py runs the same tests with another."""
    return "bubblewrap"
