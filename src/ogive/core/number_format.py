"""Numbers and estimates as a reader sees them, the same in every report."""

import math

from ogive.core.findings import Cell, Estimate, Threshold, nearest_tried, surely_beyond

UNKNOWN = "unknown"
_MAX_DECIMALS = 6


def number_text(value: float | None, *, share: bool = False) -> str:
    """A lone number: whole ones exactly, and others to three figures."""
    if value is None or not math.isfinite(value):
        return UNKNOWN
    return "".join(estimate_parts(Estimate(value, None, None), share=share))


def level_text(level: float) -> str:
    return f"{level:,.6g}"


def tokens_text(count: float | None) -> str:
    """A count in little room, as in 12.3k."""
    if count is None:
        return UNKNOWN
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= size * 0.9995:
            return f"{count / size:.3g}{suffix}"
    return f"{count:.0f}"


def dollars_text(usd: float | None) -> str:
    if usd is None:
        return UNKNOWN
    if usd == 0:
        return "$0"
    return f"${usd:,.{max(2, _decimals_for(usd, 2))}f}" if usd >= 1e-5 else "under $0.00001"


def estimate_text(
    estimate: Estimate, *, share: bool = False, tried: tuple[float, float] | None = None
) -> str:
    """As in `3.39 [3.21, 3.57]`, or `above 5.6` given the lowest and highest level `tried`."""
    return " ".join(filter(None, estimate_parts(estimate, share=share, tried=tried)))


def estimate_parts(
    estimate: Estimate, *, share: bool = False, tried: tuple[float, float] | None = None
) -> tuple[str, str]:
    """The value and the interval apart. The interval is empty where it would add nothing."""
    scale, unit = (100, "%") if share else (1, "")
    value, low, high = (
        None if part is None or not math.isfinite(part) else part * scale
        for part in (estimate.value, estimate.low, estimate.high)
    )
    decimals = _decimals(value, low, high, share=share)

    def shown(number: float | None, otherwise: str = "") -> str:
        return otherwise if number is None else f"{number:z,.{decimals}f}{unit}"

    floor, ceiling = (f"<{level_text(tried[0])}", f">{level_text(tried[1])}") if tried else ("…", "…")
    interval = "" if low is None and high is None else f"[{shown(low, floor)}, {shown(high, ceiling)}]"
    if isinstance(estimate, Threshold) and estimate.beyond:
        return _beyond(estimate, tried, interval)
    if value is not None:
        return shown(value), interval or (f"[{floor}, {ceiling}]" if tried else "")
    if isinstance(estimate, Threshold) and low is not None and high is not None:
        return f"between {shown(low)} and {shown(high)}", ""
    if low is not None and high is None:
        return f"at least {shown(low)}", ""
    if high is not None and low is None:
        return f"at most {shown(high)}", ""
    return UNKNOWN, interval


def cell_text(cell: Cell, *, share: bool = False) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, Estimate):
        return estimate_text(cell, share=share)
    return cell if isinstance(cell, str) else number_text(cell, share=share)


def _beyond(threshold: Threshold, tried: tuple[float, float] | None, interval: str) -> tuple[str, str]:
    """A threshold past the levels tried, which is only "likely" so while its interval reaches into them."""
    if tried is None:
        return f"{threshold.beyond} the levels tried", interval
    side = f"{threshold.beyond} {level_text(nearest_tried(threshold, tried))}"
    return (side, "") if surely_beyond(threshold, tried) else (f"likely {side}", interval)


def _decimals(value: float | None, low: float | None, high: float | None, *, share: bool) -> int:
    """Enough for the leading figures, to keep the interval's ends apart, and to hide no difference from 0."""
    known = [number for number in (value, low, high) if number is not None]
    if all(abs(number - round(number)) < 1e-9 for number in known):
        return 0
    size = max(map(abs, known))
    needs = [_decimals_for(size, 2 if share or size < 1 else 3)]
    if low is not None and high is not None and high > low:
        needs.append(_decimals_for(high - low, 1))
    # A share's interval may well end at 0 or 100%, but a value shown so must be so.
    gaps = [value, None if value is None else 100 - abs(value)] if share else known
    needs += [min(_decimals_for(gap * 2, 1), needs[0] + 2) for gap in gaps if gap and abs(gap) > 1e-9]
    return max(needs)


def _decimals_for(size: float, figures: int) -> int:
    return min(max(figures - 1 - math.floor(math.log10(abs(size))), 0), _MAX_DECIMALS)
