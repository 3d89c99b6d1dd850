"""From a number to its evidence, in the system's Firefox."""

import shutil
import socket
from html import escape

import pytest

import ogive
from ogive.report.html import card_html
from testkit.live import staged_run, viewer
from testkit.studies import Simulated, card_of, write_study
from tests.analysis.running import text_of

pytestmark = [pytest.mark.real, pytest.mark.timeout(900)]

ENTER, ESCAPE = "\ue007", "\ue00c"


class Reader:
    """A browser, driven by CSS selectors."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, path, address=""):
        self.driver.get("about:blank")
        self.driver.get(path.as_uri() + address)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return self.driver.execute_script(script, selector)

    def choose(self, name, value):
        self.find(f"[name={name}] [value='{value}']").click()

    def until(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 60).until(lambda _: condition())

    def sees(self, selector, words):
        self.until(lambda: words in "".join(self.texts(selector)))

    def sees_no(self, selector):
        self.until(lambda: not self.texts(selector))


@pytest.fixture(scope="module")
def reader():
    webdriver = pytest.importorskip("selenium.webdriver", reason="`make test-real` installs Selenium.")
    from selenium.webdriver.remote.client_config import ClientConfig

    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not program:
        pytest.skip("This needs Firefox. On Debian: apt-get install firefox-esr")
    if not driver:
        pytest.skip("This needs geckodriver on the PATH. Debian has none; conda-forge and Mozilla do.")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    with socket.socket() as refusing:  # As its proxy, so that nothing of Firefox's own reaches the network.
        refusing.bind(("127.0.0.1", 0))
        options.set_preference("network.proxy.type", 1)
        for scheme in ("http", "ssl"):
            options.set_preference(f"network.proxy.{scheme}", "127.0.0.1")
            options.set_preference(f"network.proxy.{scheme}_port", refusing.getsockname()[1])
        service = webdriver.FirefoxService(driver)
        service.start()
        # On a busy machine Firefox takes longer to start than the usual client waits.
        patient = ClientConfig(service.service_url, timeout=600)
        try:
            with webdriver.Remote(service.service_url, options=options, client_config=patient) as firefox:
                yield Reader(firefox)
        finally:
            service.stop()


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write_study(folder, [Simulated("a", trials=30), Simulated("b", trials=3)])
    text_of("report", folder)
    return folder / "card.html"


def test_back_reload_and_a_pasted_link_keep_the_view(reader, page):
    reader.open(page)
    reader.find(".matrix a.quiet").click()
    reader.sees("#matches", "of 30 matching")
    reader.choose("outcome", "failed")
    (filtered,) = reader.texts("#matches")
    assert set(reader.texts("#list td.outcome")) == {"wrong"}
    reader.find("#list td button").send_keys(ENTER)
    reader.sees("dialog[open]", "prompt ")
    address = reader.driver.execute_script("return location.hash")
    reader.driver.back()
    reader.sees_no("dialog[open]")
    reader.driver.refresh()
    reader.sees("#matches", filtered)

    reader.open(page, address)
    reader.sees("dialog[open]", "prompt ")
    reader.find("#close").send_keys(ESCAPE)
    reader.until(lambda: "trial=" not in reader.driver.current_url)
    reader.sees("#matches", filtered)


def test_the_level_menu_follows_the_player_and_a_term_explains_itself(reader, page):
    reader.open(page)
    reader.choose("player", "b")
    assert reader.texts("[name=low] option") == ["any", "2", "2.4", "2.8"]
    reader.find(".matrix thead .term").send_keys(ENTER)
    reader.sees(":popover-open", "passes half the time")


def test_an_inventory_transcript_leads_with_its_question_and_follows_an_invalidation(reader, tmp_path):
    ogive.run("baseline/weak", "inventory", trials=1, seed="1", out=tmp_path)
    reader.open(tmp_path / "card.html", "#trials?trial=1")
    reader.sees(".lead mark", "Question: How many devices at site")
    assert [each.split(",")[0] for each in reader.texts(".lead h4")] == ["Task", "Reply", "Key"]
    text_of("invalidate", tmp_path, 1, "--why", "Ambiguous.")
    reader.driver.refresh()
    reader.sees("dialog[open] .verdict", "invalid, no score. Ambiguous.")


def test_it_works_in_a_notebooks_frame(reader, page, tmp_path):
    notebook, html = tmp_path / "notebook.html", escape(card_html(card_of(page.parent)))
    notebook.write_text(f'<iframe sandbox="allow-scripts" width=1000 height=600 srcdoc="{html}"></iframe>')
    reader.open(notebook)
    reader.driver.switch_to.frame(0)
    reader.find(".matrix a.quiet").send_keys(ENTER)
    reader.sees("#matches", "of 30 matching")
    reader.find("#list td button").send_keys(ENTER)
    reader.sees("dialog[open]", "prompt 0")
    reader.driver.switch_to.default_content()


def test_the_live_page_follows_a_run_and_keeps_the_readers_place(reader, tmp_path):
    folder = tmp_path / "study"
    with viewer(folder) as server:
        reader.driver.get(server.url)
        reader.sees("h1", "Waiting for a study")
        with staged_run(folder, budget=5) as run:
            run.play(20)
            run.begin()
            reader.sees("#in-flight", "1")
            reader.sees("#run-state", "Running")
            reader.sees("#spend", "of $5.00")
            reader.choose("outcome", "pass")
            reader.find("#list td button").send_keys(ENTER)
            reader.sees("dialog[open]", "reply 0")
            run.play(10)
            reader.sees("#scored", "30")
            reader.sees("dialog[open]", "reply 0")
            assert set(reader.texts("#list td.outcome")) == {"pass"}
        reader.sees("#run-state", "Not running")
    reader.sees("#run-state", "Not connected")
