"""A public card shows what is listed, and nothing else that a user gave."""

import base64
import gzip
import json
import re
from dataclasses import dataclass, fields, replace

import pytest

from ogive.analysis.bank.row_scores import BankScore
from ogive.analysis.bank.summary import BankSummary
from ogive.analysis.card import build_card
from ogive.analysis.public.card import public_card
from ogive.analysis.public.placeholders import Placeholders
from ogive.analysis.study import Study, StudyRow
from ogive.core.cases import Dial
from ogive.core.caveats import Caveat
from ogive.core.duel_records import Deal, DuelTerms, StoredDuel
from ogive.core.family import Design
from ogive.core.findings import Estimate, Findings, Quantity, Section, Table
from ogive.core.row_names import text_mark
from ogive.core.study_records import Condition, Spending
from ogive.core.transcripts import Trial
from ogive.families.plugins import installed_plugins
from ogive.families.sat import Sat
from ogive.report.figure_files import card_figures
from ogive.report.html import card_html
from ogive.report.json import card_json
from ogive.store.records import StoredPlan
from testkit import ROOT
from testkit.markers import markers_in, text_fields
from tests.report.conftest import PRIVATE_FIELDS, SHOWN_FIELDS
from tests.report.test_sharing import command


def test_every_field_that_can_hold_text_is_either_shown_or_planted():
    """List a new one in conftest.py. To be shown, it must be listed in analysis/public too."""
    assert text_fields() == PRIVATE_FIELDS | SHOWN_FIELDS


def test_the_search_finds_a_marker_however_it_is_encoded():
    packed = base64.b64encode(gzip.compress(b"a zq7packed one")).decode()
    page = f'<a href="%7Aq7quoted">&#122;q7escaped "\\u007aq7json" ZQ7UPPER data:;base64,{packed}"'
    assert markers_in(page) == {"zq7packed", "zq7quoted", "zq7escaped", "zq7json", "zq7upper"}


def test_no_public_output_holds_a_marker(marked, tmp_path):
    page = tmp_path / "page.html"
    outputs = [command("report", *marked.folders, "--public", "--out", page, "--json"), page.read_text()]
    outputs += [
        command("report", *marked.folders[:4], "--public", "--out", page, *form)
        for form in ([], ["--markdown"])
    ]
    outputs += [f"{name} {figure}" for name, figure in saved_figures(marked.public)]
    assert set().union(*map(markers_in, outputs)) == set()

    expected = """seed out address query variable header field fieldvalue system template first home weights
        served fault warning why reply reasoning file promptcolumn code id1 stratum group1 question bank
        family optionvalue task key url questions pack plant later fact host notice anomaly tagdomain"""
    private = markers_in(card_html(marked.private))
    assert {"777123", *(f"zq7{name}" for name in expected.split())} - private == set()


def saved_figures(card):
    return [(name, figure.canvases()[0].svg(figure.title)) for name, figure in card_figures(card).items()]


def test_no_hash_lets_a_reader_check_a_guess(marked):
    rows = [row.source for row in marked.private.rows]
    hashes = {row.id for row in rows if markers_in(repr(row.condition))}
    hashes |= {text_mark(value) for row in rows for value in row.condition.player_settings.values()}
    hashes |= {row.condition.player_settings.get("code") for row in rows}
    hashes |= {row.condition.facts.get("bank") for row in rows}
    shown = card_html(marked.public, public=True) + json.dumps(card_json(marked.public))
    assert [each for each in hashes if each and each in shown] == []


def test_names_are_shown_and_rows_stay_apart(marked):
    shown = json.dumps(card_json(marked.public))
    names = ["-model", "-label", "-effort", "-step", "-date", "-terse", "-long", "-family", "dial", "_right"]
    assert [name for name in names if f"shown{name}" not in shown] == []
    rows = card_json(marked.public)["rows"]
    assert len({(row["label"], row["family"]) for row in rows}) == len(marked.private.rows)
    assert re.fullmatch(r"shown-label \[shown-terse, template=PRIVATE-\d+\]", rows[0]["label"])
    assert any(re.fullmatch(r"inventory:estate=PRIVATE-\d+", row["family"]) for row in rows)


def numbers_of(value):
    if isinstance(value, dict):
        return [number for name in value if name != "settings" for number in numbers_of(value[name])]
    if isinstance(value, list):
        return [number for each in value for number in numbers_of(each)]
    return [] if isinstance(value, str) else [value]


def test_a_public_card_has_the_private_ones_results(marked, troubled_card):
    for private, public in ((marked.private, marked.public), (troubled_card, public_card(troubled_card))):
        assert numbers_of(card_json(public)) == pytest.approx(numbers_of(card_json(private)))
        assert [row.flags for row in public.rows] == [row.flags for row in private.rows]
    assert [each.verdict for each in marked.public.decisions] == [marked.private.decisions[0].verdict]


def test_a_field_that_is_added_later_is_private(marked):
    @dataclass(frozen=True)
    class LaterStudy(Study):
        owner: str = ""

    study = LaterStudy(**vars(marked.private.studies[1]), owner="zq7owner")
    assert public_card(build_card([study])).studies[0].owner == ""


class Talkative(Sat):
    name = "talk"
    dial = Dial("size", 1, 9)
    summary = "zq7summary"

    def measure(self, played):
        headline = Quantity("zq7headline", Estimate(0.5, 0.25, 0.75))
        note = Caveat("zq7", "zq7note", flagged=True)
        return Findings(headline, {"count": 3, "quote": ["zq7quote"]}, caveats=[note])

    def section(self, players):
        return Section(
            tuple(Table(name, ("a",), ((1,),), private=name != "totals") for name in ("zq7", "totals"))
        )


def test_a_familys_own_words_are_shown_only_if_it_is_listed(troubled_card, tmp_path, monkeypatch, request):
    study = troubled_card.studies[0]
    row = replace(study.rows[0], family=Talkative(Sat.Options()))
    listed = public_card(build_card([replace(study, rows=[row])]))
    assert [block.title for block in listed.families[0].blocks] == ["totals"]
    assert listed.rows[0].measures == {"count": 3}

    entry_points = tmp_path / "talk-1.dist-info" / "entry_points.txt"
    entry_points.parent.mkdir()
    entry_points.write_text(f"[ogive.families]\ntalk = {__name__}:Talkative")
    entry_points.with_name("METADATA").write_text("Name: talk\nVersion: 1")
    monkeypatch.syspath_prepend(tmp_path)
    installed_plugins.cache_clear()
    request.addfinalizer(installed_plugins.cache_clear)
    row = replace(row, condition=replace(row.condition, family="talk", family_name="talk"))
    plugin = public_card(build_card([replace(study, rows=[row])]))
    assert not plugin.families[0].blocks and plugin.rows[0].headline.estimate.value == 0.5
    assert markers_in(card_html(plugin, public=True) + json.dumps(card_json(plugin))) == set()
    flags = {flag for row in (*plugin.rows, *troubled_card.rows) for flag in row.flags}
    manual = (ROOT / "docs" / "card.md").read_text()
    assert "family-note" in flags and [flag for flag in flags if f"`{flag}`" not in manual] == []


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("openrouter/maker/model-1.5:free", "openrouter/maker/model-1.5:free"),
        ("compatible//srv/my models/a.gguf", "compatible/PRIVATE-1"),
        ("/srv/a.gguf", "PRIVATE-1"),
        ("inspect/hf/~/a", "inspect/hf/PRIVATE-1"),
        ("compatible/../a", "compatible/PRIVATE-1"),
        ("compatible/C:\\models\\a", "compatible/PRIVATE-1"),
        ("compatible/base:lora=/srv/a", "compatible/base:lora=PRIVATE-1"),
        ("imported/batch from ~/work/a", "imported/batch from PRIVATE-1"),
        ("outside/one / two", "outside/one / two"),
        ("compatible/s3://bucket/a", "compatible/PRIVATE-1"),
        ("compatible/work/client/model", "compatible/PRIVATE-1"),
        ("work/client/model", "PRIVATE-1"),
        ("compatible/client/a.gguf", "compatible/PRIVATE-1"),
        ("inspect/hf/client/checkpoint-500", "inspect/hf/PRIVATE-1"),
        ("compatible/work/client/../a", "compatible/PRIVATE-1"),
        ("compatible/a.gguf", "compatible/a.gguf"),
        ("inspect/hf/maker/model", "inspect/hf/maker/model"),
        ("ollama/hf.co/maker/model:Q4", "ollama/hf.co/maker/model:Q4"),
        ("compatible/accounts/fireworks/models/a", "compatible/accounts/fireworks/models/a"),
    ],
)
def test_a_name_is_shown_up_to_a_path(name, shown):
    assert Placeholders().name(name) == shown


@pytest.mark.parametrize(
    ("record", "count"),
    [
        *[(Study, 9), (StudyRow, 17), (Condition, 15), (StoredPlan, 6), (Trial, 19), (Design, 15), (Dial, 5)],
        *[(Spending, 4), (StoredDuel, 4), (DuelTerms, 12), (Deal, 5), (BankScore, 4), (BankSummary, 6)],
    ],
)
def test_someone_has_decided_on_each_field_of_a_study(record, count):
    """A new field has its default on a public card. If a result rests on it, list it in analysis/public."""
    assert len(fields(record)) == count
