"""Whatever a release accepted is still accepted, with the same default. The vectors are never made again."""

import json

import pytest

from testkit import VECTOR_FOLDER
from tests.interface import interface


@pytest.mark.parametrize(
    "release", sorted(VECTOR_FOLDER.glob("interface-*.json")), ids=lambda path: path.stem
)
def test_released_flags_and_arguments_remain(release):
    now = interface()
    for name, taken in json.loads(release.read_text()).items():
        optional = {(each, default) for each, default in taken.items() if default != "required"}
        assert taken.keys() <= now[name].keys(), name
        assert optional <= set(now[name].items()), name
        required = [each for each, default in now[name].items() if default == "required"]
        assert [each for each in required if taken.get(each) != "required"] == [], name
