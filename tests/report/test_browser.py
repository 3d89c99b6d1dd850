"""The card in real Chromium."""

from dataclasses import replace
from html import escape
from random import Random
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from ogive.core.findings import Bars, Difference, Estimate, Point, Quantity, Scatter, Table
from ogive.report.html import card_html
from testkit.browser import DESKTOP, PHONE, chromium, layout_faults
from testkit.studies import KEY, Simulated, card_of, crowd, write_study
from tests.report.conftest import HOSTILE

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def window():
    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(120_000)
        yield page


@pytest.fixture
def visit(window, tmp_path):
    """Opens a page from a file. The test fails on any console message, error or request."""
    seen, path = [], tmp_path / "card.html"
    listeners = {
        "console": lambda message: seen.append(message.text),
        "pageerror": lambda error: seen.append(str(error)),
        "request": lambda request: (
            request.url.startswith(("blob:", path.as_uri())) or seen.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        window.on(event, listener)

    def open_page(html):
        path.write_text(html, encoding="utf-8")
        window.set_viewport_size(DESKTOP)
        window.emulate_media(media="screen", color_scheme="light")
        window.goto(path.as_uri())
        return window

    yield open_page
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    assert seen == []


@pytest.fixture(scope="module")
def troubled_html(troubled_card):
    return card_html(troubled_card)


def column(page, number):
    return page.locator(f"#list tbody td:nth-child({number})").all_text_contents()


def test_the_list_filters_and_pages(visit, troubled_html, troubled_card):
    page = visit(troubled_html)
    expect(page.locator("#matches")).to_have_text("1 to 25 of 364 matching.")
    page.click("#next")
    assert column(page, 1)[0] == "26"

    choices = {
        "player": "simulated/capped",
        "family": "sat",
        "outcome": "truncated",
        "low": "4",
        "high": "4.4",
    }
    for name, value in choices.items():
        page.select_option(f"[name={name}]", value)
    trials = troubled_card.rows[0].source.trials
    wanted = [str(t.id) for t in trials if t.outcome == "truncated" and 4 <= t.level <= 4.4]
    assert wanted and column(page, 1) == wanted

    page.click("button[type=reset]")
    expect(page.locator("#matches")).to_contain_text("of 364")


def test_a_number_leads_to_its_trials_and_an_invalid_one_keeps_its_label(visit, troubled_html):
    page = visit(troubled_html)
    page.click("a:text-is('1 invalid')")
    expect(page.locator("#matches")).to_have_text("1 to 1 of 1 matching.")
    assert column(page, 9) == ["The prompt was ambiguous."]

    page.focus("#list button")
    page.keyboard.press("Enter")
    text = page.inner_text("#transcript")
    for part in ("invalid, no score", "prompt 2", "thinking 2", "reply 2", "Verdict before the label", KEY):
        assert part in text
    page.keyboard.press("Escape")
    expect(page.locator("#transcript")).to_be_hidden()
    expect(page.locator("#list button")).to_be_focused()


def test_a_bar_leads_to_its_trials(visit, troubled_html, troubled_card):
    page = visit(troubled_html)
    page.locator(".player a .piece.fault").first.click()
    faults = [t for t in troubled_card.rows[1].source.trials if t.outcome == "fault" and t.level == 4.4]
    expect(page.locator("#matches")).to_contain_text(f"of {len(faults)} matching")
    assert column(page, 1) == [str(trial.id) for trial in faults]


def test_a_models_text_is_never_markup(visit, troubled_html):
    page = visit(troubled_html)
    page.select_option("[name=player]", "simulated/<b>[red]x</b>|")
    page.locator("#list button").first.click()
    shown = HOSTILE.replace("\x1b", "\\x1b")
    assert page.text_content("#transcript .reply pre") == shown
    assert page.text_content("#transcript .reasoning pre") == f"I think {shown}"
    assert f"It said {shown}" in page.text_content(".verdict")
    assert page.evaluate("[window.hacked, document.images.length, document.scripts.length]") == [None, 0, 2]
    assert page.locator("b:text-is('[red]x')").count() == 0


def test_figures_and_the_summary_save(visit, troubled_html):
    page = visit(troubled_html)

    def saved(selector):
        with page.expect_download() as download:
            page.locator(selector).first.click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    name, svg = saved("[data-format=svg]")
    assert name == "sat-where-each-player-breaks.svg"
    assert "pass rate" in ElementTree.fromstring(svg).itertext()
    assert saved("[data-format=png]")[1].startswith(b"\x89PNG")
    assert b"\n| simulated/capped | 3." in saved("[data-file]")[1]


def test_dark_on_screen_but_never_on_paper(visit, troubled_html):
    page = visit(troubled_html)
    paper = "getComputedStyle(document.body).backgroundColor"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) == "rgb(20, 23, 27)"
    page.emulate_media(media="print")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"


def test_links_work_in_a_notebooks_frame(visit, troubled_html):
    page = visit(
        f'<iframe sandbox="allow-scripts" width=1100 height=800 srcdoc="{escape(troubled_html)}"></iframe>'
    )
    frame = page.frame_locator("iframe")
    frame.locator("a:text-is('1 invalid')").press("Enter")
    expect(frame.locator("#matches")).to_have_text("1 to 1 of 1 matching.")


@pytest.mark.parametrize("players", [0, 1, 3, 12, "troubled"])
def test_no_label_overlaps_or_is_cut_off(visit, troubled_html, tmp_path, players):
    if players == "troubled":
        page = visit(troubled_html)
    else:
        simulated = crowd(players, trials=10) or [Simulated("simulated/unplayed", trials=0)]
        page = visit(card_html(card_of(write_study(tmp_path / "study", simulated))))
    assert (page.locator(".chart").count() > 0) == (players != 0)
    for size in (DESKTOP, {"width": 768, "height": 1024}, PHONE):
        page.set_viewport_size(size)
        assert layout_faults(page) == []


def test_whatever_a_family_describes_is_drawn_legibly(visit, troubled_card):
    random = Random(3)

    def name():
        return "".join(random.choices("iW m/-_語0", k=random.choice((1, 8, 70))))

    def estimate(size):
        low, value, high = sorted(random.choice((0, 1, random.uniform(-1, 1))) * size for _ in range(3))
        return Estimate(*(None if random.random() < 0.2 else each for each in (value, low, high)))

    blocks, differences = [], []
    for size in (0, 1e-4, 1, 37, 1e7):
        players = [name() for _ in range(random.choice((1, 3, 14)))]
        points = tuple(Point(player, estimate(size), estimate(size)) for player in players)
        series = {player: (size, 0, random.uniform(-size, size)) for player in players}
        blocks += [
            Scatter(name(), name(), name(), points, diagonal=size == 1),
            Bars(name(), "share" if size == 1 else name(), (name(), name(), name()), series),
            Table(name(), (name(), name()), tuple((player, estimate(size)) for player in players)),
        ]
        differences += [
            Difference(a, name(), Quantity(f"size {size}", estimate(size)), False) for a in players
        ]
    family = troubled_card.families[0]
    family = replace(family, rows=family.rows[:1], blocks=blocks, differences=differences)
    page = visit(card_html(replace(troubled_card, families=[family])))
    assert page.locator(".chart").count() > 15
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        assert layout_faults(page) == []


def test_the_layout_check_sees_faults(visit):
    texts = '<text y="20">one</text><text y="22">two</text><text x="90" y="50">far too long</text>'
    page = visit(f'<svg class="chart" width="100" height="60">{texts}</svg>')
    assert layout_faults(page) == ["overlap: one / two", "cut off: far too long"]
