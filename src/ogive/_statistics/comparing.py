"""`ogive.compare`."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rich.console import Console

from ogive._statistics.for_python import OnRead, for_python
from ogive._statistics.reading import Names, Where, import_options, name_of, texts
from ogive._statistics.result import Result
from ogive.analysis.comparison.compare import compare_sources
from ogive.analysis.comparison.loading import CompareRequest
from ogive.analysis.comparison.results import Comparison
from ogive.analysis.comparison.routing import RoutingOptions
from ogive.analysis.importers.column_layout import Columns
from ogive.analysis.importers.in_memory import sources_of
from ogive.core.arguments import Amount, check_outputs, full_marks, parse_amount
from ogive.core.errors import UsageError
from ogive.core.findings import Estimate, Threshold
from ogive.report.comparison.html import comparisons_html
from ogive.report.comparison.json_and_csv import comparisons_json, pairs_csv
from ogive.report.comparison.terminal import print_comparisons
from ogive.report.files import write_whole
from ogive.report.notebook import embedded_page

_INTERVALS = ("auto", "wald")


@dataclass(frozen=True)
class ComparedPlayer:
    player: str
    family: str | None
    n: int  # Items with a score.
    mean: Estimate | None  # None under an adaptive schedule.
    threshold: Threshold | None


@dataclass(frozen=True)
class ComparedPair:
    a: str
    b: str
    family: str | None
    measure: str
    diff: Estimate  # a minus b.
    p: float | None
    p_holm: float | None
    resolved: bool


class CompareResult(Result):
    def __init__(self, comparisons: Sequence[Comparison], all_pairs: bool) -> None:
        super().__init__([caveat for each in comparisons for caveat in each.caveats])
        self._comparisons, self._all_pairs = comparisons, all_pairs
        self.players: list[ComparedPlayer] = []
        self.pairs: list[ComparedPair] = []
        for each in comparisons:
            family = each.scores.family or None
            self.players += [ComparedPlayer(p.player, family, p.n, p.mean, p.threshold) for p in each.players]
            self.pairs += [
                ComparedPair(p.a, p.b, family, p.measure, p.diff, p.p, p.p_holm, p.resolved)
                for p in each.pairs
            ]

    @property
    def verdict(self) -> str:
        return str(self._json()["verdict"])

    def _json(self) -> dict[str, Any]:
        return comparisons_json(self._comparisons)

    def _print(self, console: Console) -> None:
        print_comparisons(self._comparisons, console, all_pairs=self._all_pairs)

    def _text(self) -> str:
        text = io.StringIO()
        self._print(Console(file=text, force_jupyter=False, force_terminal=False))
        return text.getvalue().strip()

    def _page(self) -> str:
        return comparisons_html(self._comparisons, all_pairs=self._all_pairs)

    def _repr_html_(self) -> str:
        return embedded_page("ogive comparison", self._page(), above=self._read)


def compare_results(
    on_read: OnRead,
    /,
    *sources: Any,
    score: str | None = None,
    cluster: str | None = None,
    by: Names = None,
    interval: Literal["auto", "wald"] = "auto",
    player: str | None = None,
    item: str | None = None,
    players: Names = None,
    where: Where = None,
    pool: bool = False,
    out_of: float | None = None,
    lower_is_better: bool | None = None,
    pass_: Names = None,
    decimal: str | None = None,
    cheap: str | None = None,
    strong: str | None = None,
    cost: str | None = None,
    tolerance: Amount = 0.02,
    all_pairs: bool = False,
    html: str | os.PathLike[str] | None = None,
    csv: str | os.PathLike[str] | None = None,
) -> CompareResult:
    """Say whether players really differ, as `ogive compare` does, with its flags as keywords.

    A source is a path, a Card, a pandas or polars frame, or a list of dicts.

    >>> import ogive
    >>> scores = [{"item": item, "old": item < 10, "new": item < 30} for item in range(40)]
    >>> (pair,) = ogive.compare(scores).pairs
    >>> pair.a, pair.b, pair.diff.value, pair.resolved
    ('old', 'new', -0.5, True)
    """
    groups = list(dict.fromkeys(texts(by)))
    if (cheap or strong) and not (cheap and strong and groups):
        raise UsageError("Routing needs --cheap, --strong and a column to route by, as in --by tier.")
    if interval not in _INTERVALS:
        raise UsageError.unknown("interval", str(interval), _INTERVALS)
    found = sources_of(sources)
    outputs = [Path(path) for path in (html, csv) if path]
    check_outputs((each for each in found if isinstance(each, Path)), outputs)
    player, item, score, cluster, cost = map(name_of, (player, item, score, cluster, cost))
    request = CompareRequest(
        import_options(on_read, where, decimal, pass_),
        Columns(player, item, score, cluster, groups, cost, _player_names(players)),
        full_marks(out_of),
        pool,
        lower_is_better,
        wald=interval == "wald",
    )
    routes = RoutingOptions(name_of(cheap), name_of(strong), parse_amount(tolerance, "--tolerance"))
    comparisons = compare_sources(found, request, routes)
    result = CompareResult(comparisons, all_pairs)
    if html:
        write_whole(Path(html), result._page())
    if csv:
        write_whole(Path(csv), pairs_csv(comparisons))
    return result


def _player_names(given: Names) -> list[str]:
    """One text is a list with commas. In a list of texts, a name may hold commas."""
    names = given.split(",") if isinstance(given, str) else texts(given)
    return [name.strip() for name in names if name.strip()]


compare = for_python("compare", compare_results)
