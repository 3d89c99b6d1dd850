from random import Random

from testkit.browser import DESKTOP, PHONE, chromium, layout_faults
from tests.analysis.running import long_table, text_of

MARKUP = "<img src=x onerror=alert(1)>"


def crowd(count):
    random, names = Random(0), [MARKUP, *(f"maker/{'long-' * (p % 7)}model-{p}" for p in range(1, count))]
    return {
        name: [None if random.random() < 0.02 else int(random.random() < (p + 1) / count) for _ in range(60)]
        for p, name in enumerate(names)
    }


def test_the_page_stays_readable_and_shows_names_as_text(tmp_path):
    with chromium() as browser:
        page = browser.new_page()
        for count, middle in ((3, "Differences"), (51, "Which pairs differ")):
            table = long_table(tmp_path / "t.csv", crowd(count), tier=lambda _, item: item % 2)
            printed = text_of(
                "compare", table, "--html", tmp_path / "page.html", *["--by", "tier"] * (count == 3)
            )
            assert len(printed.splitlines()) < 50 + 2 * count
            page.goto((tmp_path / "page.html").as_uri())
            charts = [chart.get_attribute("aria-label") for chart in page.locator(".broad").all()]
            assert charts == ["Players", middle, "Items by player"]
            assert MARKUP in page.inner_text("table") and not page.locator("img").count()
            for size in (DESKTOP, PHONE):
                page.set_viewport_size(size)
                assert layout_faults(page) == []
