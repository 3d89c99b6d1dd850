from dataclasses import replace

import pytest

from ogive.analysis.card import CardData
from ogive.core.findings import Difference, Estimate, Quantity


@pytest.fixture
def said(troubled_card):
    """The summary of three players, A, B and C, who differ as given on each of some families."""

    def summarise(*gaps, families=("sat",), share=False):
        family, row = troubled_card.families[0], troubled_card.rows[3]
        names = dict.fromkeys(name for gap in gaps for name in gap[0])
        rows = [replace(row, caveats=(), source=replace(row.source, label=name)) for name in names]
        differences = [Difference(*pair, Quantity("score", Estimate(*e), share), ok) for pair, e, ok in gaps]
        cards = [replace(family, family=name, rows=rows, differences=differences) for name in families]
        return CardData([], cards).summary

    return summarise


def test_the_higher_player_comes_first(said):
    found = said(("AB", (-0.12, -0.2, -0.04), True), share=True)
    assert found == {"Who differs": ["On sat, B is higher than A in score, by 12 [4, 20] percentage points."]}


def test_a_one_sided_difference_keeps_its_side(said):
    found = said(("AB", (None, None, -1.5), True))
    assert found["Who differs"] == ["On sat, B is higher than A in score, by at least 1.50."]


def test_an_unresolved_difference_is_not_claimed_even_if_its_interval_misses_zero(said):
    found = said(("AB", (1, 0.1, 2), False))
    assert "Who differs" not in found
    assert found["Not resolved"] == ["On sat, the data cannot tell A from B in score."]
    assert "--trials" in found["What to run next"][0]


def test_an_order_is_given_once_and_only_when_every_pair_is_resolved(said):
    gaps = [("AB", (-1, -2, -0.5), True), ("AC", (1, 0.5, 2), True)]
    found = said(*gaps, ("BC", (2, 1, 3), True), families=("sat", "arithmetic"))
    assert found["Who differs"] == ["On sat and arithmetic, every pair differs in score: B > A > C."]
    assert said(*gaps, ("BC", (2, -1, 3), False))["Who differs"] == ["On sat, 2 of 3 pairs differ in score."]


def test_every_flag_is_named_with_what_to_run_next(troubled_card):
    found = troubled_card.summary
    flags = {flag for row in troubled_card.rows for flag in row.flags}
    assert len(flags) == 9
    assert all(f"({flag})" in " ".join(found["Flagged"]) for flag in flags)
    for step in ("--max-tokens for simulated/capped", "-f sat-size", "ogive regrade", "resume"):
        assert step in " ".join(found["What to run next"])
