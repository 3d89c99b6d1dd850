"""Fingerprints of each family's cases. `python -m tests.families.golden` records those of a new version."""

import json

from ogive.core.json_encoding import fingerprint
from ogive.engine.case_sampling import draws
from ogive.families.registry import BUILT_IN, family_class
from testkit import VECTOR_FOLDER
from testkit.packs import TINY, scratch_pack_cache
from testkit.play import prepared

FILE = VECTOR_FOLDER / "golden.json"
SPECS = {name: name for name in BUILT_IN} | {"codebase": f"codebase:pack={TINY}"}
SPECS |= {
    f"{name}@{earlier.version}": f"{name}@{earlier.version}"
    for name in BUILT_IN
    for earlier in family_class(name).earlier_versions
}
SPECS["codebase@1"] += f":pack={TINY}"


def golden_cases(family):
    """Two cases from the easier half of the dial, where they are quick to make."""
    levels = None if family.catalogue() else family.dial.spread(4)[:2]
    return {draw: family.generate(draw) for draw in draws(family, "golden", levels, 2).values()}


def fingerprints(cases):
    return [[fingerprint(part) for part in (case.brief, case.world, case.key)] for case in cases.values()]


def recorded():
    return json.loads(FILE.read_text())


if __name__ == "__main__":
    known = recorded()
    for spec in SPECS.values():
        with scratch_pack_cache():
            family = prepared(spec)
        known.setdefault(f"{family.name} {family.version}", fingerprints(golden_cases(family)))
    FILE.write_text(json.dumps(known, indent=1) + "\n")
