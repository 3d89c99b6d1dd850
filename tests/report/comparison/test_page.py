import re
from random import Random

from testkit.browser import DESKTOP, PHONE, chromium, layout_faults, serious_violations
from tests.analysis.running import json_of, long_table, text_of

MARKUP = "<img src=x onerror=alert(1)>"


def crowd(count):
    random, names = Random(0), [MARKUP, *(f"maker/{'long-' * (p % 7)}model-{p}" for p in range(1, count))]
    return {
        name: [None if random.random() < 0.02 else int(random.random() < (p + 1) / count) for _ in range(60)]
        for p, name in enumerate(names)
    }


def look_up_a_pair(page, scores, pairs):
    weak, _, strong = scores
    page.select_option("[name=a]", weak)
    page.select_option("[name=b]", strong)
    page.reload()
    (pair,) = [each for each in pairs if {each["a"], each["b"]} == {weak, strong}]
    low, value, high = sorted(abs(end) * 100 for end in pair["diff"].values())
    text = page.inner_text(".lookup")
    assert f"Resolved: {strong} is ahead of {weak}." in text
    assert f"{strong} minus {weak} is {value:.1f} points [{low:.1f}, {high:.1f}]" in text
    page.locator(".differing button").press("Enter")
    won = [item for item, both in enumerate(zip(scores[weak], scores[strong], strict=True)) if both == (0, 1)]
    listed = page.locator(".items li").all_text_contents()
    assert sorted(int(re.sub(r"\D", "", item)) for item in listed) == won
    page.go_back()
    assert page.input_value("[name=b]") != strong


def test_it_says_when_fewer_players_change_a_verdict(tmp_path):
    scores = {
        "a": [1] * 7 + [0] * 13,
        "b": [0] * 20,
        "c": [1] * 20,
        "d": [1, 1, 1] + [0] * 17,
        "e": [0] * 19 + [1],
    }
    table = long_table(tmp_path / "t.csv", scores)
    said = " ".join(text_of("compare", table, "--players", "a,b", "--html", tmp_path / "page.html").split())
    assert "--players changes the verdict on a over b" in said and "among all 5 players" in said
    assert "changes the verdict on a over b" in (tmp_path / "page.html").read_text()
    assert "changes the verdict" not in text_of("compare", table, "--players", "c,b")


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
            if count == 3:
                look_up_a_pair(page, crowd(count), json_of("compare", table)["pairs"])
                assert serious_violations(page) == []
                page.emulate_media(color_scheme="dark")
                assert serious_violations(page, ["color-contrast"]) == []
            for size in (DESKTOP, PHONE):
                page.set_viewport_size(size)
                assert layout_faults(page) == []
