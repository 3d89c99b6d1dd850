"""How much room text takes, judged without a font and erring wide."""

import re
from functools import lru_cache

SIZE = 12
LINE = 15

# Widths in ems, of Helvetica and the fonts that share its metrics.
_EMS = {
    **dict.fromkeys("abcdeghknopqsuvxyz0123456789$_?#–", 0.56),
    **dict.fromkeys("fijltI .,:;!|/\\[]'′", 0.28),
    **dict.fromkeys('r-()*"{}', 0.36),
    **dict.fromkeys("+<=>−~^", 0.59),
    **dict.fromkeys("ABCDEFGHJKLNOPQRSTUVXYZw&", 0.75),
}
_PIECES = re.compile(r"[^ /,:-]*[/,:-]* *")


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    return SIZE * 1.04 * sum(_EMS.get(letter, 1.0) for letter in text)


def wrapped(text: str, width: float) -> list[str]:
    """Lines that fit, broken between words or the parts of a name where that is possible."""
    lines = [""]
    for piece in _PIECES.findall(" ".join(text.split())):
        for part in [piece] if text_width(piece) <= width else piece:
            if lines[-1] and text_width((lines[-1] + part).rstrip()) > width:
                lines.append("")
            lines[-1] += part
    return [line.strip() for line in lines]
