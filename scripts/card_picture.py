"""Photograph the top of a card: python -m scripts.card_picture CARD.html PICTURE.png"""

import sys
from pathlib import Path

from testkit.browser import DESKTOP, chromium

MARGIN = 16


def photograph(card: Path, picture: Path) -> None:
    """From the title down to the end of the first figure."""
    with chromium() as browser:
        page = browser.new_page(viewport=DESKTOP, device_scale_factor=1.5)
        page.goto(card.resolve().as_uri())
        body, figures = (page.locator(part).first.bounding_box() for part in ("body", ".figures figure"))
        height = figures["y"] + figures["height"] + MARGIN
        clip = {"x": body["x"], "y": 0, "width": body["width"], "height": height}
        page.screenshot(path=picture, full_page=True, clip=clip)


if __name__ == "__main__":
    photograph(*map(Path, sys.argv[1:]))
