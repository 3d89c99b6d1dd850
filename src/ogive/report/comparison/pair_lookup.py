"""Any two players' gap, verdict and differing items, as data that the page's script shows."""

from urllib.parse import urlencode

from markupsafe import Markup

from ogive.analysis.comparison.item_map import differing_scores
from ogive.analysis.comparison.results import Comparison, Pair
from ogive.core.text import printable
from ogive.report.comparison.amounts import difference_text, p_text
from ogive.report.markup import embedded_json, tag

_MAX_SCORES = 2_000_000
# The script puts the players' names for {a} and {b}.
_VERDICTS = {
    "ahead": "Resolved: {a} is ahead of {b}.",
    "lower": "Resolved: {b} is lower than {a}, which is better.",
    "corrected": "Not resolved. It would be alone, but not after Holm's correction for the number of pairs.",
    "open": "Not resolved: the gap may be noise. That does not show that they are equal.",
    "untested": "These data allow no test of this pair.",
}


def pair_lookup(comparison: Comparison, number: int) -> Markup | None:
    """`number` counts the page's comparisons, from 1."""
    if not comparison.pairs:
        return None
    names = [each.player for each in comparison.ranked]
    places = {name: place for place, name in enumerate(names)}
    items, scores = differing_scores(comparison)
    data: dict[str, object] = {
        "players": list(map(printable, names)),
        "verdicts": _VERDICTS,
        "pairs": [_pair(pair.higher_first(), places) for pair in comparison.pairs],
    }
    if len(items) * len(names) <= _MAX_SCORES:
        values = {score for own in scores for score in own}
        pass_fail = comparison.scores.bounded and not comparison.scores.lower_is_better
        data |= {
            "items": list(map(printable, items)),
            "scores": scores,
            "passFail": pass_fail and values <= {0, 1, None},
        }
    options = [tag("option", name, value=name) for name in names]
    menus = [
        tag("label", tag("span", label), tag("select", options, name=name))
        for label, name in zip(("One player", "The other"), _settings(number), strict=True)
    ]
    return tag(
        "div",
        tag("h3", "Look up a pair"),
        tag("div", menus, class_="controls filters"),
        tag("div", class_="answer", role="status"),
        tag("div", class_="answer"),
        tag("script", embedded_json(data), type="application/json"),
        id=f"pair-{number}",
        class_="lookup",
        hidden=True,
        data_needs_script=True,
    )


def _settings(number: int) -> tuple[str, str]:
    suffix = str(number) if number > 1 else ""
    return f"a{suffix}", f"b{suffix}"


def pair_address(number: int, a: str, b: str) -> str:
    names = zip(_settings(number), (printable(a), printable(b)), strict=True)
    return f"#pair-{number}?{urlencode(dict(names))}"


def _pair(pair: Pair, places: dict[str, int]) -> tuple[object, ...]:
    p, holm = p_text(pair.p, significant=pair.significant), p_text(pair.p_holm, significant=pair.resolved)
    return places[pair.a], places[pair.b], printable(difference_text(pair)), _verdict(pair), p, holm, pair.n


def _verdict(pair: Pair) -> str:
    if pair.p is None:
        return "untested"
    if pair.resolved:
        return "lower" if pair.lower_is_better else "ahead"
    return "corrected" if pair.lost_to_correction else "open"
