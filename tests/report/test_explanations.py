"""The page explains itself: findings, terms, cures, and no estimate that looks exact."""

import re
from dataclasses import replace
from html import unescape

import pytest

import ogive
from ogive.analysis.bank.summary import BankSummary
from ogive.core.findings import Estimate, Table
from ogive.report.bank.figures import bank_figures
from ogive.report.card.findings import family_finding
from ogive.report.figure_files import card_figures
from ogive.report.html import card_html
from ogive.report.markup import tag
from ogive.report.page import prose
from ogive.report.terms import TERMS
from testkit.studies import Simulated, card_of, write_study


def marked(words, family=""):
    numbers = re.findall(r'popovertarget="term-(\d+)"', tag("p", prose(words, family)))
    return [TERMS[int(number)].name.split()[0] for number in numbers]


@pytest.mark.parametrize(
    ("words", "family", "terms"),
    [
        ("Its threshold and sharpness, and another threshold.", "", ["Threshold", "Sharpness"]),
        ("Sensitivity d', and criterion", "constraints@1", ["d'", "Criterion"]),
        ("Tool level", "constraints-shell", ["Tool"]),
        ("Score by island", "inventory:size=3", ["Island"]),
        ("Score by island", "inventory.csv", []),
        ("acme/threshold-7b, bank.json, --schedule and `ogive bank`", "", []),
    ],
)
def test_a_term_is_marked_once_and_only_where_it_means_that(words, family, terms):
    assert marked(words, family) == terms


def test_a_familys_options_are_code_too():
    assert "<code>-f digits:operation=add</code>, or <code>-f recall</code>." in tag(
        "p", prose("Try -f digits:operation=add, or -f recall.")
    )


def test_each_section_opens_with_a_finding_and_each_term_has_its_meaning(troubled_card):
    html = card_html(troubled_card)
    assert html.count("<h2>") == html.count('</h2><p class="finding">') == 3
    assert set(re.findall(r'popovertarget="(.*?)"', html)) == set(re.findall(r'id="([^"]*)" popover=', html))


def test_a_finding_claims_only_what_is_resolved(troubled_card):
    family = troubled_card.families[0]
    rows = {row.source.label.removeprefix("simulated/"): row for row in family.rows}

    def finding(*names, **changes):
        labels = {rows[name].source.label for name in names}
        differences = [replace(d, **changes) for d in family.differences if {d.a, d.b} <= labels]
        return family_finding(replace(family, rows=[rows[name] for name in names], differences=differences))

    assert finding("hopeless", "perfect") == (
        "simulated/perfect breaks above level 5.6, and simulated/hopeless breaks below level 2; "
        "the gap in mean score is resolved. "
        "Flagged (model-changed, upstream-changed, server-anomaly, stale-grades): simulated/perfect."
    )
    assert "; the data cannot tell them apart." in finding("hopeless", "perfect", resolved=False)
    assert finding("unplayed") == "No trial has been scored yet."


def test_a_finding_gives_every_duel(tmp_path):
    for old in ("weak", "medium"):
        ogive.run(
            "baseline/strong", "digits", against=f"baseline/{old}", until_decided=True, out=tmp_path, seed="1"
        )
    finding = family_finding(card_of(tmp_path).families[0])
    assert "better than baseline/weak" in finding and "better than baseline/medium" in finding


def test_every_flag_has_a_cure(troubled_card):
    flagged = [caveat for row in troubled_card.rows for caveat in row.caveats if caveat.flagged]
    assert len({caveat.code for caveat in flagged}) >= 8
    assert [caveat.code for caveat in flagged if not caveat.cure] == []


def test_no_estimate_from_two_trials_looks_exact(tmp_path):
    card = card_of(write_study(tmp_path, [Simulated("a", trials=20)]))
    figures = card_figures(card)
    assert "sat-tokens-by-level" not in figures
    chart = figures["sat-where-each-player-breaks"].canvases()[0].svg("")
    assert chart.count('class="dot"') == chart.count('class="spread"') == 10
    table = Table("Means", ("mean",), ((Estimate(3, None, None),), (Estimate(2, 2, 2),)))
    family = replace(card.families[0], blocks=[table])
    assert card_html(replace(card, families=[family])).count("[no interval]") == 2


def test_questions_without_levels_show_their_ids_and_no_level(tmp_path):
    questions = tmp_path / "questions.csv"
    questions.write_text("id,question,answer\nsum,1+1?,2\nproduct,2*3?,6\n")
    ogive.run(lambda prompt: "ANSWER: 2", str(questions), label="twos", out=tmp_path / "study")
    html = unescape((tmp_path / "study" / "card.html").read_text())
    assert "<h1>How " in html and "by level" not in html and "low=0" not in html
    assert 'data-field="item"' in html and 'data-field="level"' not in html and '"product"]' in html


def test_a_banks_picture_says_how_many_items_it_leaves_out():
    def caption(items):
        return bank_figures(BankSummary("", True, items, [4, 6], [0.2, 0.8], []))[0].caption

    assert "leaves out 2 items" in caption(12) and "leaves out" not in caption(10)
