"""Real Chromium, with no way to the network."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 760}
# The first has the same engine without the windows and menus, which take most of the others' time.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

# Text that leaves its chart or meets other text, and whatever pushes the page wider than the window.
_LAYOUT_FAULTS = """() => {
  const faults = [];
  for (const chart of document.querySelectorAll(".chart")) {
    const frame = chart.getBoundingClientRect();
    if (!frame.width) continue;
    const texts = [...chart.querySelectorAll("text")].map((t) => [t.textContent, t.getBoundingClientRect()]);
    texts.forEach(([words, a], index) => {
      const spill = Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top,
        a.bottom - frame.bottom);
      if (words && spill > 1) faults.push(`cut off: ${words}`);
      if (words && a.height < 10) faults.push(`too small: ${words}`);
      for (const [others, b] of texts.slice(index + 1)) {
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 0.5 && down > 1.5) faults.push(`overlap: ${words} / ${others}`);
      }
    });
  }
  for (const cell of document.querySelectorAll("td, th, dd, dt, h1, h2, h3")) {
    if (cell.scrollWidth > cell.clientWidth + 1) faults.push(`spills: ${cell.textContent}`);
  }
  for (const box of innerWidth < 500 ? document.querySelectorAll(".scroll") : []) {
    if (box.scrollWidth > box.clientWidth + 1) faults.push(`scrolls sideways: ${box.ariaLabel}`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults;
}"""


@contextmanager
def chromium(loopback=False):
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    with sync_playwright() as playwright:
        rules = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1" if loopback else "MAP * ~NOTFOUND"
        quiet = ["--disable-gpu", "--disable-quic", f"--host-resolver-rules={rules}"]
        browser = playwright.chromium.launch(executable_path=program, args=quiet)
        try:
            yield browser
        finally:
            browser.close()


def serious_violations(page, rules=None):
    """What axe finds serious or critical, as the rule and the first element that breaks it."""
    from axe_playwright_python.sync_playwright import Axe

    options = {"resultTypes": ["violations"], **({"runOnly": rules} if rules else {})}
    violations = Axe().run(page, options=options).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"][:200]) for each in serious]


def layout_faults(page):
    return page.evaluate(_LAYOUT_FAULTS)
