"""`ogive.power`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ogive._statistics.for_python import OnRead, for_python
from ogive._statistics.reading import Names, Where, import_options, name_of
from ogive._statistics.result import Result
from ogive.analysis.comparison.loading import CompareRequest
from ogive.analysis.comparison.power import median_pilot_test, plan
from ogive.analysis.importers.column_layout import Columns
from ogive.analysis.importers.in_memory import sources_of
from ogive.analysis.threshold_power import Loss, ThresholdPlan, basis_of, is_search, threshold_plans
from ogive.core.arguments import Amount, full_marks, parse_amount, plain_number, whole_number
from ogive.core.caveats import Caveat
from ogive.core.errors import UsageError
from ogive.report.comparison.power import plan_lines, plans_json
from ogive.report.threshold_power import threshold_plan_lines, threshold_plans_json
from ogive.stats.power import PairedTest

_USUAL_DISCORDANCE = 0.2
_USUAL_ITEMS = (20, 50, 100, 200, 500, 1000, 2000, 5000)
_ASSUMED = Caveat(
    "assumed-discordance",
    f"The players are assumed to disagree on {_USUAL_DISCORDANCE:.0%} of items.",
    "Give --discordance, or a pilot's results.",
)


@dataclass(frozen=True)
class PlannedRow:
    items: int | None  # For scores. None also where no number is enough.
    trials: int | None  # For thresholds, on each side.
    effect: float | None  # None where the items are too few for any.
    power: float


class PowerResult(Result):
    """One answer, or in `rows` a table of them where neither the effect nor the size was given."""

    def __init__(
        self,
        rows: list[PlannedRow],
        json: dict[str, Any],
        lines: Iterable[str],
        caveats: Sequence[Caveat] = (),
    ) -> None:
        super().__init__(caveats)
        self.rows = rows
        self._plans_json, self._lines = json, list(lines)

    @property
    def items(self) -> int | None:
        return self._answer().items

    @property
    def trials(self) -> int | None:
        return self._answer().trials

    @property
    def effect(self) -> float | None:
        return self._answer().effect

    @property
    def power(self) -> float:
        return self._answer().power

    def _answer(self) -> PlannedRow:
        if len(self.rows) > 1:
            raise AttributeError("This result is a table: read its `rows`, or give an effect or a size.")
        return self.rows[0]

    def _json(self) -> dict[str, Any]:
        return self._plans_json

    def _text(self) -> str:
        return "\n".join(self._lines)


def power_results(
    on_read: OnRead,
    /,
    *pilot: Any,
    effect: Amount | None = None,
    items: int | None = None,
    discordance: Amount | None = None,
    trials: int | None = None,
    sharpness: float | None = None,
    log: bool = False,
    threshold: bool = False,
    power: Amount = 0.8,
    alpha: Amount = 0.05,
    pairs: int = 1,
    score: str | None = None,
    cluster: str | None = None,
    player: str | None = None,
    item: str | None = None,
    where: Where = None,
    pool: bool = False,
    out_of: float | None = None,
    pass_: Names = None,
    decimal: str | None = None,
) -> PowerResult:
    """The items or trials needed to find an effect, or the reverse, as `ogive power` gives them.

    Its flags are keywords. A pilot is a path, a Card, a pandas or polars frame, or a list of dicts.

    >>> import ogive
    >>> needed = ogive.power(effect="10%", discordance=0.2).items
    >>> ogive.power(effect=0.1, discordance=0.2, items=needed).power >= 0.8
    True
    """
    false_alarms = _share(alpha, "--alpha", 0.5) / whole_number(pairs, "--pairs")
    wanted = _share(power, "--power", 0.9999)
    items = None if items is None else whole_number(items, "--items")
    trials = None if trials is None else whole_number(trials, "--trials")
    sources = sources_of(pilot) if pilot else []
    studies = [source for source in sources if isinstance(source, Path)]
    reading = import_options(on_read, where, decimal, pass_)

    about_scores = any((score, cluster, player, item, pool, out_of, decimal, reading.pass_words))
    for_scores = about_scores or discordance is not None
    for_thresholds = sharpness is not None or trials or log or threshold
    if for_thresholds and (for_scores or (items and trials)):
        raise UsageError(
            "--sharpness, --trials, --log and --threshold plan for thresholds, and others such as --items, "
            "--discordance and --score for scores. Give one kind."
        )
    if for_thresholds and studies != sources:
        raise UsageError("For thresholds, the pilot is a study. Give its folder or its Card, or --sharpness.")
    if for_thresholds or (not for_scores and studies == sources and is_search(studies, reading.where)):
        loss = None if effect is None else Loss(parse_amount(effect, "--effect"), "%" in str(effect))
        basis = basis_of(studies, reading.where, plain_number(sharpness, "--sharpness"), log=log, loss=loss)
        return _of_thresholds(threshold_plans(basis, trials or items, loss, false_alarms, wanted))

    if sources and discordance is not None:
        raise UsageError("A pilot and --discordance both say how much players disagree. Give one of them.")
    if not sources and (about_scores or reading.where):
        raise UsageError("Options such as --score and --cluster describe a pilot. Name its file too.")
    size = None if effect is None else _share(effect, "--effect")
    if sources:
        columns = Columns(name_of(player), name_of(item), name_of(score), name_of(cluster))
        test = median_pilot_test(sources, CompareRequest(reading, columns, full_marks(out_of), pool))
    else:
        test = _stated_test(discordance, size)
    assumed = not sources and discordance is None
    return _of_scores(replace(test, alpha=false_alarms, power=wanted), items, size, assumed)


def _of_scores(test: PairedTest, items: int | None, effect: float | None, assumed: bool) -> PowerResult:
    plans = [plan(test, count, effect) for count in ([items] if items or effect else _USUAL_ITEMS)]
    rows = [PlannedRow(each.items, None, each.effect, each.power) for each in plans]
    return PowerResult(
        rows, plans_json(plans), plan_lines(plans, assumed=assumed), [_ASSUMED] if assumed else []
    )


def _of_thresholds(plans: Sequence[ThresholdPlan]) -> PowerResult:
    rows = [PlannedRow(None, each.trials, each.effect, each.power) for each in plans]
    return PowerResult(rows, threshold_plans_json(plans), threshold_plan_lines(plans))


def _stated_test(discordance: Amount | None, effect: float | None) -> PairedTest:
    if discordance is None:
        return PairedTest(_USUAL_DISCORDANCE)
    share = _share(discordance, "--discordance")
    if effect and effect > share:
        raise UsageError(
            f"Players who disagree on {share:g} of the items cannot differ by {effect:g}. "
            "Raise --discordance, or lower --effect."
        )
    return PairedTest(share)


def _share(given: Amount, option: str, max_share: float = 1) -> float:
    share = parse_amount(given, option)
    if not 1e-9 <= share <= max_share:
        cure = f"Give a share above 0 and at most {max_share:g}, or add a % sign."
        raise UsageError(f"{option} is {given}. {cure}")
    return share


power = for_python("power", power_results)
