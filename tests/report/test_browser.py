"""The card in real Chromium."""

from dataclasses import replace
from html import escape
from random import Random
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import ogive
from ogive.core.findings import Bars, Difference, Estimate, Point, Quantity, Scatter, Table
from ogive.report.html import card_html
from testkit.banks import World
from testkit.browser import DESKTOP, PHONE, chromium, layout_faults, serious_violations
from testkit.studies import KEY, Simulated, card_of, crowd, troubled, write_study
from tests.analysis.running import long_table, text_of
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

    def open_page(html, address=""):
        path.write_text(html, encoding="utf-8")
        window.set_viewport_size(DESKTOP)
        window.emulate_media(media="screen", color_scheme="light")
        window.goto("about:blank")
        window.goto(path.as_uri() + address)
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

    page.click("#clear")
    expect(page.locator("#matches")).to_contain_text("of 364")


def test_a_number_leads_to_its_trials_and_an_invalid_one_keeps_its_label(visit, troubled_html):
    page = visit(troubled_html)
    page.click("a:text-is('1 invalid')")
    expect(page.locator("#matches")).to_have_text("1 to 1 of 1 matching.")
    assert column(page, 9) == ["The prompt was ambiguous."]

    page.focus("#list td button")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_be_visible()
    text = page.inner_text("#transcript")
    for part in ("invalid, no score", "prompt 2", "thinking 2", "reply 2", "Verdict before the label", KEY):
        assert part in text
    page.keyboard.press("Escape")
    expect(page.locator("#transcript")).to_be_hidden()
    expect(page.locator("#list td button")).to_be_focused()


@pytest.fixture(scope="module")
def small_study(tmp_path_factory):
    """Three players, of whom one met only three levels and one fails in four ways."""
    hopeless = next(each for each in troubled() if each.name.endswith("hopeless"))
    players = [Simulated("a", trials=30), Simulated("b", trials=3), replace(hopeless, name="c", trials=8)]
    return write_study(tmp_path_factory.mktemp("small"), players)


@pytest.fixture(scope="module")
def small_html(small_study):
    return card_html(card_of(small_study))


def test_back_reload_and_a_pasted_link_keep_the_view(visit, small_html):
    page = visit(small_html)
    matches, transcript = page.locator("#matches"), page.locator("#transcript")
    page.locator(".matrix a.quiet").first.click()
    expect(matches).to_contain_text("of 30 matching")
    page.select_option("[name=outcome]", "wrong")
    filtered, trial = matches.text_content(), column(page, 1)[0]
    page.locator("#list td button").first.click()
    expect(transcript).to_contain_text(f"Trial {trial}: a on sat")
    address = page.evaluate("location.hash")

    page.evaluate("history.back()")
    expect(transcript).to_be_hidden()
    expect(matches).to_have_text(filtered)
    page.reload()
    expect(matches).to_have_text(filtered)
    expect(matches).to_be_in_viewport()
    page.evaluate("history.forward()")
    expect(transcript).to_be_visible()
    page.click("#close")
    page.wait_for_function("() => !location.hash.includes('trial=')")
    page.evaluate("history.back()")  # Not to the transcript that was just closed.
    expect(matches).to_contain_text("of 30 matching")
    page.evaluate("history.back()")
    expect(page.locator("h1")).to_be_in_viewport()

    page = visit(small_html, address)
    expect(transcript).to_contain_text(f"Trial {trial}: a on sat")
    page.keyboard.press("Escape")
    page.wait_for_function("() => !location.hash.includes('trial=')")
    expect(matches).to_have_text(filtered)

    page = visit(small_html, "#nowhere?player=nobody&low=x&page=99&trial=999&outcome=constructor&open=%")
    expect(matches).to_have_text("26 to 41 of 41 matching.")


def test_a_link_of_the_first_release_leads_to_its_row_and_its_studys_trial(visit, small_study, tmp_path):
    other = write_study(tmp_path / "other", [Simulated("d", trials=4)])
    page = visit(card_html(card_of(small_study, other)), "#trials?row=3&low=2.4&high=2.8&trial=2")
    expect(page.locator("#transcript-title")).to_contain_text("Trial 2: d on sat")
    page.keyboard.press("Escape")
    expect(page.locator("#matches")).to_be_in_viewport()
    assert column(page, 2) == ["d", "d"]
    page.click("#clear")
    expect(page.locator("#matches")).to_contain_text("of 45 matching")


def test_all_failures_and_only_the_levels_that_a_player_met(visit, small_html):
    page = visit(small_html)
    page.click("a:text-is('all 8 failures')")
    assert set(column(page, 5)) == {"wrong", "unreadable", "refused", "exhausted"}
    page.select_option("[name=player]", "a")
    assert set(column(page, 5)) == {"wrong"}
    page.select_option("[name=outcome]", "")
    page.select_option("[name=high]", "4.4")
    page.select_option("[name=player]", "b")
    assert page.locator("[name=low] option").all_text_contents() == ["any", "2", "2.4", "2.8"]
    assert (page.input_value("[name=high]"), column(page, 4)) == ("2.8", ["2", "2.4", "2.8"])


def test_a_transcript_leads_with_the_reason_the_question_the_reply_and_the_key(visit, tmp_path):
    card = ogive.run("baseline/weak", "inventory", trials=1, seed="1", out=tmp_path / "study")
    page = visit((tmp_path / "study" / "card.html").read_text(), "#trials?trial=1")
    (trial,) = card.trials
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        page.reload()
        expect(page.locator(".lead mark")).to_contain_text("Question: How many devices at site")
        expect(page.locator(".lead mark")).to_be_in_viewport()
    assert trial["reason"] in page.text_content("#passages > :first-child")
    headings = page.locator("#passages h4").all_text_contents()
    assert [each.split(",")[0] for each in headings] == ["Task", "Reply", "Key", "The rest of the record"]
    page.keyboard.press("Escape")
    assert layout_faults(page) == []


def test_the_page_follows_an_invalidation(visit, tmp_path):
    folder = write_study(tmp_path, [Simulated("a", trials=3)])
    page = visit(card_html(card_of(folder)), "#trials?outcome=invalid")
    expect(page.locator("#matches")).to_have_text("No trial matches.")
    text_of("invalidate", folder, 2, "--why", "Ambiguous.")
    page.reload()
    assert column(page, 9) == ["Ambiguous."]


def test_new_content_keeps_the_view_the_place_and_an_open_transcript(visit, small_html, troubled_html):
    page = visit(small_html, "#trials?outcome=failed&trial=2")
    expect(page.locator(".lead")).to_contain_text("prompt 1")
    top = "document.getElementById('trials').getBoundingClientRect().top"
    before = page.evaluate(top)
    page.evaluate("html => ogive.replaceContent(html)", troubled_html)
    expect(page.locator("#transcript")).to_be_visible()
    assert page.evaluate(top) == pytest.approx(before, abs=1)
    assert page.input_value("[name=outcome]") == "failed" and "simulated/capped" in column(page, 2)

    page.evaluate(
        "ogive.fetchTranscript = async ({id}) => ({lead: [['prompt', '', `no. ${id}`]], rest: []}); 0"
    )
    page.evaluate("location.hash = '#trials?trial=7'")
    expect(page.locator(".lead")).to_contain_text("no. 7")
    page.keyboard.press("Escape")
    page.focus("[name=player]")
    page.evaluate("html => ogive.replaceContent(html)", small_html)
    expect(page.locator("[name=player]")).to_be_focused()


def test_everything_works_by_keyboard(visit, small_html):
    page, press = visit(small_html), lambda *keys: [page.keyboard.press(key) for key in keys]
    page.focus(".player .term:text-is('sharpness')")
    press("Enter")
    expect(page.locator(":popover-open")).to_contain_text("How suddenly the pass rate falls")
    press("Escape")
    expect(page.locator(":popover-open")).to_have_count(0)

    page.focus("nav a[href='#trials']")
    press("Enter", "Tab", "ArrowDown")  # The first player.
    expect(page.locator("#matches")).to_have_text("1 to 25 of 30 matching.")
    press(*["Tab"] * 8, "Enter")  # Past the filters, Clear, the table and its term.
    expect(page.locator("#transcript-title")).to_contain_text("Trial 1:")
    press("Shift+Tab", "Enter")
    expect(page.locator("#transcript-title")).to_contain_text("Trial 2:")
    press("Escape")
    expect(page.locator("#list td button").first).to_be_focused()
    page.locator("#next").press("Enter")
    expect(page.locator("#matches")).to_have_text("26 to 30 of 30 matching.")
    expect(page.locator("#next")).to_be_focused()


def test_a_term_and_a_flag_explain_themselves_beside_where_they_stand(visit, troubled_html):
    page = visit(troubled_html)
    page.set_viewport_size(PHONE)
    for selector, words in (
        (".matrix td .term", "passes half the time"),
        (".matrix .flag:text-is('budget-limited')", "What to do: Try --max-tokens 32000"),
    ):
        button, note = page.locator(selector).first, page.locator(":popover-open")
        button.click()
        expect(note).to_contain_text(words)
        expect(note).to_have_css("margin-top", "0px")
        at, box = button.bounding_box(), note.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= PHONE["width"]
        assert 0 <= box["y"] - at["y"] - at["height"] < 10
        page.click("h1")
        expect(note).to_have_count(0)


def test_axe_finds_nothing_serious(visit, small_html):
    page = visit(small_html, "#trials?player=b")
    assert serious_violations(page) == []
    page.emulate_media(color_scheme="dark")
    assert serious_violations(page, ["color-contrast"]) == []
    page.locator("#list td button").first.click()
    assert serious_violations(page) == []
    page.emulate_media(color_scheme="light")
    assert serious_violations(page, ["color-contrast"]) == []
    page.evaluate("document.getElementById('close').textContent = ''")
    assert [rule for rule, _ in serious_violations(page, ["button-name"])] == ["button-name"]


def test_a_banks_page_is_accessible_and_fits_a_phone(visit, tmp_path):
    scores = {f"m{number}": row for number, row in enumerate(World(30).players(12).astype(int).tolist())}
    table = long_table(tmp_path / "results.csv", scores)
    text_of("calibrate", table, "--out", tmp_path / "bank.json", "--html", tmp_path / "bank.html")
    page = visit((tmp_path / "bank.html").read_text())
    assert page.locator(".chart").count() == 2 and serious_violations(page) == []
    page.emulate_media(color_scheme="dark")
    assert serious_violations(page, ["color-contrast"]) == []
    page.set_viewport_size(PHONE)
    assert layout_faults(page) == []


def test_a_bar_leads_to_its_trials(visit, troubled_html, troubled_card):
    page = visit(troubled_html)
    page.locator(".player [data-href] .piece.fault").first.click()
    faults = [t for t in troubled_card.rows[1].source.trials if t.outcome == "fault" and t.level == 4.4]
    expect(page.locator("#matches")).to_contain_text(f"of {len(faults)} matching")
    assert column(page, 1) == [str(trial.id) for trial in faults]


def test_a_models_text_is_never_markup(visit, troubled_html):
    page = visit(troubled_html)
    page.select_option("[name=player]", "simulated/<b>[red]x</b>|")
    page.locator("#list td button").first.click()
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
    assert {"sat: Where each player breaks", "pass rate"} < set(ElementTree.fromstring(svg).itertext())
    assert b'dimmed"' not in svg
    page.select_option("[name=pick]", "simulated/flaky")
    picked = ElementTree.fromstring(saved("[data-format=svg]")[1])
    assert "Picked out: simulated/flaky." in " ".join(picked.itertext())
    assert ".dimmed { opacity" in picked.find("{*}style").text
    groups = {(each.get("data-series"), each.get("class")) for each in picked.iterfind(".//*[@data-series]")}
    assert {("0", "c0 dimmed"), ("1", "c1 picked")} < groups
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
    for _ in range(2):
        frame.locator("#list td button").press("Enter")
        expect(frame.locator(".lead")).to_contain_text("prompt 2")
        frame.locator("#close").press("Enter")
        expect(frame.locator("#transcript")).to_be_hidden()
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
