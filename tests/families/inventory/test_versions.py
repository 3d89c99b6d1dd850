"""What version 2 changes: trimmed results and plainer wordings, over the same questions and keys."""

import json

import pytest

from ogive.families.inventory.netbox import schema
from ogive.families.inventory.netbox.tools import list_call, use_tool
from ogive.families.inventory.netbox.trimming import TrimmedApi
from ogive.families.inventory.templates import TEMPLATES, as_in_version1, recognise
from ogive.families.inventory.templates.version1 import WORDINGS
from testkit.play import case_of, play_baseline, prepared
from tests.families.inventory import estate


def page(api, kind, fields=(), **paging):
    return use_tool(api, *list_call(kind, {}, list(fields), **paging))


def leaves(value, path=()):
    if isinstance(value, list):
        value = dict(enumerate(value))
    if not isinstance(value, dict):
        return {path: value}
    return {at: leaf for name, inner in value.items() for at, leaf in leaves(inner, (*path, name)).items()}


@pytest.mark.parametrize("kind", schema.RESOURCES)
def test_trimming_keeps_every_value_in_its_place_and_drops_only_boilerplate(kind):
    whole, trimmed = (page(api, kind, limit=9)["results"] for api in (estate.api(), TrimmedApi(estate.api())))
    before = {at[:-1] if at[-1] == "value" else at: leaf for at, leaf in leaves(whole).items()}
    after = leaves(trimmed)
    assert after.items() < before.items() and "http" not in json.dumps(trimmed)
    lost = {at[1] for at in before.keys() - after.keys() if len(at) == 2 and before[at]}
    assert lost <= {"url", "display", "_occupied", "_depth"}
    assert [
        at for at in before if at[-1] in ("id", "name") and "cable" not in at[2:] and at not in after
    ] == []


def test_a_field_that_is_asked_for_is_given_and_next_is_an_offset():
    api = TrimmedApi(estate.api())
    first = page(api, schema.SITE, ["url", "description", "status"], limit=2, offset=3)
    assert first["next"] == 5 and first["results"][0].keys() == {"url", "description", "status"}
    assert page(api, schema.SITE, offset=5)["next"] is None


def test_each_earlier_wording_has_the_same_blanks_and_plan():
    reworded = [template for template in TEMPLATES if template.name in WORDINGS]
    assert len(reworded) == len(WORDINGS)
    for template in reworded:
        values = {blank: f"a {blank}" for blank in template.blanks}
        earlier, found = recognise(as_in_version1(template.fill(values)))
        assert earlier.wording != template.wording
        # The order of the blanks decides which values a seed draws.
        assert (earlier.solve, earlier.blanks, found) == (template.solve, template.blanks, values)


def test_version_1_has_the_same_keys_and_whole_results_and_a_pass_has_a_reason():
    released = prepared(f"inventory@1:estate={estate.SEED}")
    old, new = case_of(released, 1, 0, estate.SEED), estate.cases([1], 1)[0]
    assert (old.key, old.world) == (new.key, new.world)
    for family, case in ((released, old), (estate.family(), new)):
        transcript, verdict = play_baseline(family, case, "strong")
        assert ('"previous"' in transcript.turns[0].observation.results[0]) is (family is released)
        assert verdict.outcome == "pass" and case.key["reference"] in verdict.reason
