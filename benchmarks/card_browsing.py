"""How fast a card of 10,000 trials opens and filters in Chromium."""

import os
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.card import write
from ogive.report.html import write_card
from testkit.browser import DESKTOP, chromium
from testkit.studies import card_of

TRIALS, CHARACTERS, REPEATS = 10_000, 10_000, 5
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_OPENED = f"async () => {{ await {_PAINTED}; return performance.now(); }}"
_FILTER = f"""async ([name, place]) => {{
  const menu = document.querySelector(`#filters [name=${{name}}]`), start = performance.now();
  menu.selectedIndex = place;
  menu.dispatchEvent(new Event("change", {{ bubbles: true }}));
  await {_PAINTED};
  return performance.now() - start;
}}"""
_CHANGES = [("outcome", 1), ("low", 3), ("player", 2), ("player", 0), ("low", 0), ("outcome", 0)]


def browser_cpu(session) -> float:
    """Milliseconds, over all of the browser's processes."""
    return 1000 * sum(each["cpuTime"] for each in session.send("SystemInfo.getProcessInfo")["processInfo"])


def measure(path: Path) -> tuple[list[tuple[float, float]], list[tuple[float, float]]]:
    """The clock and CPU times of each opening, and of each change of a filter."""
    openings, filterings = [], []
    with chromium() as browser:
        session, page = browser.new_browser_cdp_session(), browser.new_page(viewport=DESKTOP)
        page.set_default_timeout(120_000)
        time.sleep(3)  # The browser's own start is no part of it.
        for _ in range(REPEATS):
            page.goto("about:blank")
            before = browser_cpu(session)
            page.goto(f"{path.as_uri()}#trials")
            openings.append((page.evaluate(_OPENED), browser_cpu(session) - before))
        shown = page.text_content("#matches")
        assert f"of {TRIALS:,} matching" in shown
        for change in _CHANGES * REPEATS:
            before = browser_cpu(session)
            filterings.append((page.evaluate(_FILTER, change), browser_cpu(session) - before))
            shown, earlier = page.text_content("#matches"), shown
            assert shown != earlier
    return openings, filterings


def main() -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "card.html"
        write(Path(folder), TRIALS, CHARACTERS)
        write_card(card_of(Path(folder)), path)
        size = path.stat().st_size / 1e6
        openings, filterings = measure(path)
    print("## The card in a browser\n")
    print(f"A card of {TRIALS:,} trials ({size:.1f} MB) in headless Chromium with no GPU, until painted.")
    print("Each cell has the median and the worst. CPU time adds up all of the browser's processes.")
    load = os.getloadavg()[1]
    print(f"The load average was about {load:.0f}: above the number of cores, it slows the clock.\n")
    print("| Step | Repeats | Target | Clock | CPU |\n|---|---:|---|---:|---:|")
    for step, target, times in (("Open", "2,000", openings), ("Change a filter", "200", filterings)):
        cells = [f"{median(each):,.0f} ms, {max(each):,.0f} ms" for each in zip(*times, strict=True)]
        print(f"| {step} | {len(times)} | under {target} ms | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
