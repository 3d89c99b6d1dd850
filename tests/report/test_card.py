"""The card's forms other than the page: JSON, the terminal, Markdown and picture files."""

import io
import json
import re
import struct
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from rich.console import Console

from ogive.analysis.level_bins import level_bins
from ogive.core.findings import Difference, Estimate, Quantity
from ogive.core.transcripts import Outcome
from ogive.report.figure_files import card_figures, save_figures
from ogive.report.html import card_html
from ogive.report.json import card_json
from ogive.report.markdown import card_markdown
from ogive.report.terminal import print_card


def printed(card, width=80):
    text = io.StringIO()
    print_card(card, Console(file=text, width=width))
    return text.getvalue()


def test_json_has_the_promised_shape(troubled_card):
    found = card_json(troubled_card)
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    rows = {row["player"].removeprefix("simulated/"): row for row in found["rows"]}
    capped = rows["capped"]
    assert list(capped["outcomes"]) == list(Outcome)
    assert (capped["trials"], capped["outcomes"]["invalid"], capped["max_tokens"]) == (59, 1, 8000)
    assert capped["threshold"]["low"] < capped["threshold"]["value"] < capped["untruncated"]["low"]
    assert (
        sum(level["outcomes"]["truncated"] for level in capped["levels"]) == capped["outcomes"]["truncated"]
    )
    assert rows["perfect"]["threshold"] == {"value": None, "low": 5.6, "high": None, "beyond": "above"}
    assert (rows["unplayed"]["threshold"], rows["unplayed"]["sharpness"]) == (None, None)
    assert {"family", "a", "b", "measure", "diff", "resolved", "p", "threshold_diff"} < set(
        found["differences"][0]
    )


def test_the_terminal_card_reads_as_promised(troubled_card):
    text = printed(troubled_card)
    assert re.search(r"simulated/capped  breaks at 3\.\d\d \[\d\.\d\d, \d\.\d\d\]\n", text)
    assert re.search(r"\n    truncated( +\d+){5,}\n    mean tokens( +[\d.k]+){5,}\n", text)
    for part in (
        "breaks above 5.6",
        "breaks below 2",
        "no scored trials",
        "token cap   8,000",
        "--max-tokens",
    ):
        assert part in text
    assert "simulated/<b>[red]x</b>|" in text
    assert all(flag in text for row in troubled_card.rows for flag in row.flags)


@pytest.mark.parametrize("width", [60, 80, 120])
def test_the_terminal_card_fits(troubled_card, width):
    for line in printed(troubled_card, width).splitlines():
        assert len(line) <= width and line == line.rstrip()


@pytest.mark.parametrize("most", [1, 4, 10])
def test_pooling_levels_loses_no_trial(troubled_card, most):
    for row in troubled_card.rows:
        bins = level_bins(row.source, most)
        assert len(bins) == min(most, len(row.levels))
        for outcome in Outcome:
            assert sum(each.outcomes.get(outcome, 0) for each in bins) == row.outcomes[outcome]


def test_a_difference_without_bounds_does_not_look_exact(troubled_card):
    gap = Difference("a", "b", Quantity("threshold", Estimate(1.01, None, None)), resolved=False)
    family = replace(troubled_card.families[0], rows=troubled_card.families[0].rows[:1], differences=[gap])
    assert "1.01, with no bounds" in card_html(replace(troubled_card, families=[family]))


def test_markdown_keeps_names_as_text(troubled_card):
    table = [line for line in card_markdown(troubled_card).splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in table} == {3}
    assert table[-1].startswith(r"| simulated/\<b>[red]x\</b>\| |")


def test_figures_save_as_svg_and_png(troubled_card, tmp_path):
    figures = card_figures(troubled_card)
    assert {"sat-tokens-by-level", "sat-cost-and-threshold", "sat-how-the-interval-narrowed"} < set(figures)
    name = "sat-differences-in-mean-score"
    save_figures({name: figures[name]}, tmp_path)
    svg = ElementTree.parse(tmp_path / f"{name}.svg").getroot()
    size = struct.unpack(">II", (tmp_path / f"{name}.png").read_bytes()[16:24])
    assert size == (3 * int(svg.get("width")), 3 * int(svg.get("height")))
    assert {"sat: Differences in mean score", "difference in mean score, in percentage points"} < set(
        svg.itertext()
    )


def test_only_the_page_refits_a_curve(troubled_card):
    family = troubled_card.families[0]
    row = replace(family.rows[0], fit=replace(family.rows[0].fit))
    card = replace(troubled_card, families=[replace(family, rows=[row], differences=[])])
    card_json(card), printed(card), card_markdown(card)
    assert "narrowing" not in vars(row.fit)
    card_html(card)
    assert "narrowing" in vars(row.fit)
