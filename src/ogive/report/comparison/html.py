"""Comparisons as one page that needs no network."""

from collections.abc import Iterator, Sequence
from functools import partial

from markupsafe import Markup

from ogive.analysis.comparison.results import Comparison
from ogive.core.text import counted
from ogive.report.charts.canvas import Figure
from ogive.report.charts.forest_plot import ForestRow, forest
from ogive.report.comparison import amounts, heatmaps, sentences, tables
from ogive.report.comparison.pair_lookup import pair_lookup
from ogive.report.markup import tag
from ogive.report.page import document, facts_html, figure_html, finding_html, notes_html, prose, table_html

_MAX_IN_PAIR_MAP = 100


def comparisons_html(comparisons: Sequence[Comparison], *, all_pairs: bool = False) -> str:
    players = {player for each in comparisons for player in each.scores.players}
    title = f"Comparison of {counted(len(players), 'player')}"
    sections = [_section(each, number, all_pairs) for number, each in enumerate(comparisons, 1)]
    legend = prose("Brackets hold 95% intervals. Press a dotted word for what it means.")
    header = tag("header", tag("h1", title), tag("p", legend, class_="soft"))
    return document(title, header, tag("main", sections), scripts=["pairs.js"])


def _section(comparison: Comparison, number: int, all_pairs: bool) -> Markup:
    scores = comparison.scores
    all_tables = tables.all_tables(comparison, all_pairs=all_pairs)
    topic = scores.family or sentences.heading(comparison)
    facts = list(sentences.item_facts(comparison))
    return tag(
        "section",
        tag("h2", sentences.heading(comparison)),
        finding_html(sentences.verdict(comparison), scores.family),
        notes_html([caveat.text for caveat in comparison.caveats]),
        pair_lookup(comparison, number),
        (tag("div", figure_html(each, topic), class_="figures") for each in _figures(comparison, number)),
        [tag("h3", "The items"), tag("div", facts_html(facts), class_="prose")] if facts else None,
        (
            table_html(t.title, t.columns, t.rows, numeric=t.numeric, caption=t.caption, topic=topic)
            for t in all_tables
        ),
        id=f"comparison-{number}",
    )


def _figures(comparison: Comparison, number: int) -> Iterator[Figure]:
    players = list(_player_entries(comparison))
    if players:
        label, share = amounts.ranking_unit(comparison)
        caption = "With 95% intervals. Two that overlap may still differ: the test of the pair decides."
        draw = partial(forest, entries=players, label=label, share=share, log=comparison.log)
        yield Figure("Players", caption, draw, wide=True)
    if len(comparison.players) <= tables.FEW_PLAYERS:
        for measure in comparison.measures:
            yield from _differences(comparison, measure)
    elif len(comparison.players) <= _MAX_IN_PAIR_MAP and len(comparison.measures) == 1:
        caption = "Each row's player against those ranked below it, after Holm's correction."
        yield Figure(
            "Which pairs differ", caption, partial(heatmaps.draw_pairs, comparison, number), wide=True
        )
    if comparison.on == "score":
        caption = "An item that is the same from top to bottom says nothing about these players."
        yield Figure("Items by player", caption, partial(heatmaps.draw_items, comparison), wide=True)


def _player_entries(comparison: Comparison) -> Iterator[ForestRow]:
    for each in comparison.ranked:
        if comparison.on == "threshold" and each.threshold:
            yield ForestRow(each.player, each.threshold, tables.threshold_text(each), tried=each.tried)
        elif each.mean and each.n:
            yield ForestRow(each.player, each.mean, tables.mean_text(comparison, each))


def _differences(comparison: Comparison, measure: str) -> Iterator[Figure]:
    pairs = [pair for *_, pair in comparison.ranked_pairs if pair.measure == measure and pair.p is not None]
    entries = [
        ForestRow(f"{p.a} − {p.b}", p.diff, amounts.gap_text(p.diff, points=p.share), hollow=not p.resolved)
        for p in pairs
    ]
    if entries:
        label = f"difference in {measure}"
        caption = (
            "With 95% intervals. A filled mark is resolved after Holm's correction; a hollow one is not."
        )
        draw = partial(forest, entries=entries, label=label, share=pairs[0].share, zero=True)
        yield Figure(
            "Differences" if len(comparison.measures) == 1 else f"Differences in {measure}",
            caption,
            draw,
            wide=True,
        )
