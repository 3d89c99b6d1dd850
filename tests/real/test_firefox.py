"""The card's browser tests again, in the system's Firefox."""

import shutil

import pytest

from testkit.browser import firefox
from tests.report.conftest import troubled_card  # noqa: F401
from tests.report.test_browser import *  # noqa: F403

pytestmark = [
    pytest.mark.real,
    pytest.mark.skipif(not (shutil.which("firefox-esr") or shutil.which("firefox")), reason="needs Firefox"),
]


@pytest.fixture(scope="module")
def window():
    with firefox() as browser:
        page = browser.new_page()
        page.set_default_timeout(120_000)
        yield page
