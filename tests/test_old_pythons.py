"""What the oldest supported Python gets wrong must stay out of the source."""

import re
from pathlib import Path

import ogive

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    # Before 3.11.5, as on Debian 12, (?:ab?c)*+a fails to match "aca", so right answers become unreadable.
    assert POSSESSIVE_GROUP.search("(?:ab?c)*+a")
    found = [
        f"{path.name}: {line.strip()}"
        for path in Path(ogive.__file__).parent.rglob("*.py")
        for line in path.read_text().splitlines()
        if POSSESSIVE_GROUP.search(line)
    ]
    assert found == [], "Write (?>(?:...)*) in place of (?:...)*+"
