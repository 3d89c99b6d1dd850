"""The live and public cards in real Chromium. One `ogive view` watches a folder that each test fills."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from ogive.report.html import card_html
from testkit.browser import DESKTOP, chromium, layout_faults, serious_violations
from testkit.live import ask, files_in, settled, staged_run, state, viewer
from testkit.markers import markers_in
from testkit.studies import KEY, SEED, Simulated
from tests.report.conftest import HOSTILE

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium(loopback=True) as launched:
        yield launched


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live") / "study"
    with viewer(folder) as server:
        server.folder = folder
        yield server


@pytest.fixture
def folder(served):
    shutil.rmtree(served.folder, ignore_errors=True)
    return served.folder


@pytest.fixture
def page(browser):
    """The test fails on any error of the script, and on any request beyond loopback."""
    with browser.new_page(viewport=DESKTOP) as opened:
        opened.set_default_timeout(120_000)
        seen = []
        opened.on("pageerror", lambda error: seen.append(str(error)))
        local = ("http://127.0.0.1:", "file:", "blob:")
        opened.on("request", lambda request: request.url.startswith(local) or seen.append(request.url))
        yield opened
    assert seen == []


def interval_width(page):
    low, high = re.findall(r"[\d.]+", page.locator(".matrix .range").inner_text())
    return float(high) - float(low)


def test_the_page_follows_a_run_from_before_it_starts_until_it_ends(page, served, folder):
    page.goto(served.url)
    expect(page.locator("h1")).to_have_text("Waiting for a study")
    assert not folder.exists()
    with staged_run(folder, budget=5) as run:
        run.play(20)
        slow = run.begin()
        expect(page.locator("#in-flight")).to_have_text("1")
        expect(page.locator("#run-state")).to_have_text("Running")
        expect(page.locator("#open-trials")).to_contain_text(re.compile(r"Trial 21, for \d+ (s|min)"))
        wide, spent = interval_width(page), page.locator("#spend").inner_text()

        run.play(60)
        run.fault()
        run.fail(slow, HOSTILE)
        expect(page.locator("#failed-calls")).to_contain_text("<script>window.hacked")
        assert page.locator("#scored").inner_text() == "80" and page.locator("#faults").inner_text() == "1"
        assert interval_width(page) < wide * 0.75
        cost = run.store.spending().cost_usd
        assert page.locator("#spend").inner_text() == f"${cost:.2f} of $5.00" != spent
        assert page.locator("meter").evaluate("meter => meter.value / meter.max") == pytest.approx(cost / 5)
        assert page.locator("#latest a").all_inner_texts() == [f"Trial {n}" for n in range(82, 77, -1)]
        assert page.evaluate("window.hacked") is None

        page.get_by_role("link", name="Trial 81").press("Enter")
        expect(page.locator("#passages")).to_contain_text("reply 79")
        page.keyboard.press("Escape")
        assert serious_violations(page) == []
        page.set_viewport_size({"width": 390, "height": 800})
        assert layout_faults(page) == []
    expect(page.locator("#run-state")).to_have_text("Not running")
    expect(page.locator("#open-trials h3")).to_have_text("Left unfinished")


def test_an_update_keeps_the_readers_place(page, served, folder):
    def top(selector):
        return page.locator(selector).evaluate("node => node.getBoundingClientRect().top")

    def land(count):
        run.play(count)
        expect(page.locator("#scored")).to_have_text(str(run.played))

    with staged_run(folder) as run:
        run.play(30)
        settled(served.url)
        page.goto(served.url)
        page.select_option("#filters [name=outcome]", "pass")
        page.focus("#filters [name=outcome]")
        page.locator("#list").evaluate("list => scrollBy(0, list.getBoundingClientRect().top - 200)")
        place, height = top("#list"), top("#list") - top("#live")
        for _ in range(6):
            run.begin()
        land(10)
        assert top("#list") - top("#live") != height and top("#list") == pytest.approx(place, abs=1)
        assert page.evaluate("document.activeElement.name") == "outcome"
        assert set(page.locator("#list td.outcome").all_inner_texts()) == {"pass"}

        page.get_by_role("button", name="Open trial 1", exact=True).click()
        reasoning = page.locator("#passages details.reasoning")
        reasoning.locator("summary").click()
        land(1)
        expect(page.locator("#transcript-title")).to_contain_text("Trial 1:")
        assert reasoning.get_attribute("open") is None
        page.keyboard.press("Escape")

        page.locator("#methods code").select_text()
        run.play(1)
        expect(page.locator("#live-note")).to_contain_text("until nothing is selected")
        assert page.evaluate("String(getSelection())") == SEED
        page.evaluate("getSelection().removeAllRanges()")
        land(0)

        page.click("#pause")
        run.play(1)
        settled(served.url)
        expect(page.locator("#live-note")).to_contain_text("paused")
        assert page.locator("#scored").inner_text() == str(run.played - 1)
        page.click("#pause")
        land(0)


def test_a_transcript_is_fetched_when_it_is_opened_and_nothing_is_written(page, served, folder, tmp_path):
    reply = f"{'x' * 40_000} the middle {'x' * 40_000}"  # A card in one file would cut it.
    with staged_run(tmp_path / "running") as run:
        run.play(2, Simulated("simulated/live", move=lambda number: {"text": reply}))
        run.copy_as_if_killed(folder)
    before = files_in(folder)
    settled(served.url)
    assert KEY not in ask(served.url).text
    page.goto(f"{served.url}#trials?trial=2")
    page.locator("#passages .reply .more").click()
    expect(page.locator("#passages")).to_contain_text("the middle")
    expect(page.locator("#passages")).to_contain_text(KEY)
    expect(page.locator("#run-state")).to_have_text("Not running")
    assert ask(f"{served.url}trials/3").status == 404
    assert files_in(folder) == before


def test_a_reader_holds_up_no_checkpoint_and_causes_no_needless_rebuild(page, served, folder):
    with staged_run(folder) as run:
        run.play(5)
        page.goto(served.url)
        expect(page.locator("#scored")).to_have_text("5")
        page.goto("about:blank")
        version = settled(served.url)["version"]
        assert settled(served.url)["version"] == version
        run.play(5)
        with closing(sqlite3.connect(folder / "study.sqlite", timeout=0)) as database:
            assert database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)
        run.play(1)
        page.wait_for_timeout(1200)
        assert f'data-version="{version}"' in ask(f"{served.url}page").text  # Nobody has asked.
        assert settled(served.url)["version"] == version + 1
    assert not (folder / "study.sqlite-wal").exists()


def test_damage_is_said_on_the_page(page, served, folder):
    folder.mkdir()
    (folder / "study.sqlite").write_text("not a database" * 100)
    page.goto(served.url)
    expect(page.locator("#live-note")).to_contain_text("is damaged")
    assert "is damaged" in state(served.url)["problem"]


def test_only_a_reader_with_the_address_is_answered(page, served, folder):
    with staged_run(folder) as run:
        run.play(1)
    settled(served.url)
    address = urlsplit(served.url)
    root = f"http://{address.netloc}"
    assert address.hostname == "127.0.0.1" and SEED in ask(served.url, Host="localhost:9").text
    refusals = [
        *[(403, ask(served.url, Host=host)) for host in ("site.example", "127.0.0.1.site.example:80", "")],
        (403, ask(served.url, Origin="https://site.example")),
        *[(405, ask(served.url, method)) for method in ("POST", "PUT", "DELETE", "OPTIONS")],
        *[(404, ask(root + path)) for path in ("/", "/page", "/trials/1", f"{address.path[:-2]}/", "/%ff/")],
        *[(404, ask(served.url + path)) for path in ("study.sqlite", "../study.sqlite", f"trials/{10**30}")],
    ]
    assert [answer.status for _, answer in refusals] == [status for status, _ in refusals]
    assert not any(SEED in answer.text or address.path in answer.text for _, answer in refusals)
    assert ask(served.url[:-1]).headers["Location"] == address.path
    assert "Set-Cookie" not in ask(served.url).headers

    # Even a page that knows the address can neither read it nor frame it.
    page.goto("about:blank")
    read = "url => fetch(url).then(response => response.text(), () => 'refused')"
    assert page.evaluate(read, served.url) == "refused"
    page.set_content(f'<iframe src="{served.url}"></iframe>')
    assert page.frames[1].url != served.url


def test_a_public_page_shows_and_saves_no_marker(page, marked, tmp_path):
    path = tmp_path / "public.html"
    path.write_text(card_html(marked.public, public=True), encoding="utf-8")
    page.goto(f"{path.as_uri()}#trials?trial=1")
    expect(page.locator("#matches")).to_contain_text("matching")
    assert not page.locator("#transcript").is_visible()
    outputs = [page.content(), page.title()]
    outputs += page.evaluate("Promise.all(all('figure[data-name]').map((each) => standalone(each).text()))")
    for button in (page.locator("[data-file]"), page.locator("[data-format=svg]").first):
        with page.expect_download() as saving:
            button.click()
        outputs += [saving.value.suggested_filename, Path(saving.value.path()).read_bytes()]
    assert len(outputs) > 20 and "shown-label" in outputs[0]
    assert set().union(*map(markers_in, outputs)) == set()
