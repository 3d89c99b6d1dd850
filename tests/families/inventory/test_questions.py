"""Generated questions: their strata, their reference answers, and what baselines make of them."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import pytest

from ogive.core.errors import UsageError
from ogive.core.family import say
from ogive.families.inventory.defects import DEFECTS
from ogive.families.inventory.estate.generate import MAX_ISLANDS, MAX_SIZE, generate_history
from ogive.families.inventory.islands import find_islands
from ogive.families.inventory.lint import lint
from ogive.families.inventory.netbox.embedded import EmbeddedNetBox
from ogive.families.inventory.question_sampler import QuestionSampler
from ogive.families.inventory.questions import read_prompt
from ogive.families.inventory.strata import DOMAIN_MIX, QUESTIONS_PER_TIER, TYPE_MIX, Tier
from ogive.families.inventory.templates import TEMPLATES, recognise
from testkit.inventory_measures import best_constant, imbalance
from testkit.inventory_oracle import Oracle
from testkit.play import case_of, play, play_baseline, prepared
from tests.families.inventory import estate


def test_every_domain_has_templates_in_every_tier():
    assert len({template.name for template in TEMPLATES}) == len(TEMPLATES) >= 45
    assert {(it.domain, it.tier) for it in TEMPLATES} == {
        (domain, tier) for domain in DOMAIN_MIX for tier in Tier
    }


def test_each_wording_is_told_from_the_others():
    for template in TEMPLATES:
        values = {blank: f"a {blank} (1)" for blank in template.blanks}
        assert recognise(template.fill(values)) == (template, values)


@pytest.mark.parametrize("tier", [1, 2, 3])
def test_a_tier_is_balanced_from_its_beginning(tier):
    cases = estate.cases([tier])
    assert imbalance(cases)["answer_type"] == imbalance(cases)["island"] == 0
    assert imbalance(cases)["domain"] <= 1
    for length in range(1, QUESTIONS_PER_TIER):
        types = Counter(case.tags["answer_type"] for case in cases[:length])
        assert all(
            abs(types[kind] - share * length / QUESTIONS_PER_TIER) < 1.01 for kind, share in TYPE_MIX.items()
        )
        assert abs(2 * sum(case.tags["island"] == "A" for case in cases[:length]) - length) <= 1


def test_references_agree_with_a_second_derivation_and_keep_the_rules():
    source, oracle = estate.family().source(), Oracle(estate.history())
    seed = estate.family().estate_seed(estate.SEED)
    questions = [
        source.question(seed, tier, place) for tier in Tier for place in range(2 * QUESTIONS_PER_TIER)
    ]
    assert len({question.template for question in questions}) > 0.9 * len(TEMPLATES)
    assert lint(questions) == []
    for question in questions:
        assert oracle.answer(question.text) == (question.answer.value, question.answer.defect), question.name


def test_every_defect_is_in_an_estate_and_most_objects_are_sound():
    oracle = Oracle(estate.history())
    kinds = ("device", "virtualmachine", "cable", "rack", "ipaddress", "prefix", "vlan", "cluster", "circuit")
    found = [
        oracle.defects(thing)
        for thing in oracle.things
        if thing.record.kind.endswith(kinds) and thing.record.kind != "dcim.devicetype"
    ]
    assert set().union(*found) == set(DEFECTS)
    assert sum(map(bool, found)) < len(found) / 5


def test_the_strong_baseline_is_right_within_budget_and_the_others_fall_off():
    def verdicts(strength, tier):
        return [play_baseline(estate.family(), case, strength)[1] for case in estate.cases([tier])]

    for tier in (1, 2, 3, 4):
        assert all(it.score == 1 and it.measures["within_budget"] for it in verdicts("strong", tier))
    weak, medium = (
        [fmean(it.score for it in verdicts(strength, tier)) for tier in (1, 2, 3)]
        for strength in ("weak", "medium")
    )
    assert weak[0] > weak[1] > weak[2]
    # Its first two tiers are two questions apart on average, so one estate can tie them.
    assert medium[0] >= medium[1] > medium[2]


def test_a_constant_answer_earns_little():
    assert 0.1 < best_constant(estate.cases()) <= 0.25


@pytest.mark.parametrize("tier", [1, 2, 3])
def test_no_answer_comes_twice_in_a_tier(tier):
    for kind in ("count", "value", "list", "explanation"):
        keys = [case.key for case in estate.cases([tier]) if case.tags["answer_type"] == kind]
        names = [name for key in keys for name in key["entities"] or [key["answer"]]]
        assert len(names) == len(set(names)) > 0


def test_the_unfiltered_total_fails_and_is_named():
    filtered_counts = [case for case in estate.cases() if isinstance(case.key["unfiltered"], int)]
    assert len(filtered_counts) > 10
    for case in filtered_counts:
        verdict = play(estate.family(), case, say(f"ANSWER: {case.key['unfiltered']}"))[1]
        assert (verdict.outcome, verdict.score, verdict.measures["gave_unfiltered"]) == ("wrong", 0, True)


def test_an_absence_is_asked_just_as_a_list_is():
    assert read_prompt(estate.first("absence").brief.prompt)[1] == "list"


def test_questions_do_not_depend_on_order_or_threads_and_go_on_in_a_fresh_estate():
    family = prepared("inventory")
    with ThreadPoolExecutor(4) as pool:
        cases = list(pool.map(lambda index: case_of(family, 1, index, estate.SEED), [7, 3, 0, 10**12]))
    assert cases[:3] == [estate.cases([1])[index] for index in (7, 3, 0)]
    assert cases[3].world != cases[0].world


def test_a_small_inventory_says_when_it_runs_out():
    kept = [event for event in estate.history() if event["kind"] in ("tenancy.tenantgroup", "tenancy.tenant")]
    api = EmbeddedNetBox(
        [*kept, {"action": "create", "kind": "dcim.device", "id": 1, "data": {"name": "a", "tenant": 1}}]
    )
    with pytest.raises(UsageError, match=r"only \d+ distinct simple questions?\. Ask for fewer"):
        QuestionSampler(api, find_islands(api, 2), Tier.SIMPLE, 0).question(QUESTIONS_PER_TIER)


def test_the_largest_estate_can_be_generated():
    sites = Counter(
        event["data"]["tenant"]
        for event in generate_history(0, MAX_SIZE, MAX_ISLANDS)
        if event["kind"] == "dcim.site"
    )
    assert len(sites) == MAX_ISLANDS and min(sites.values()) == 5 * MAX_SIZE
