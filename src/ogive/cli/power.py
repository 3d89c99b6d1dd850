"""`ogive power`: the items needed for an effect, and the reverse."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ogive.cli import table_options as options
from ogive.cli.output import JsonFlag, print_json
from ogive.core.errors import UsageError
from ogive.core.text import printable

if TYPE_CHECKING:
    from ogive.analysis.threshold_power import ThresholdPlan
    from ogive.stats.power import PairedTest

_USUAL_DISCORDANCE = 0.2
_USUAL_ITEMS = (20, 50, 100, 200, 500, 1000, 2000, 5000)


def power(
    pilot: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PILOT", help="Results to take the disagreement or sharpness from."),
    ] = None,
    effect: Annotated[
        str | None, typer.Option(metavar="D", help="The difference, or a threshold's loss, as in 0.05 or 5%.")
    ] = None,
    items: Annotated[
        int | None, typer.Option("--items", "-n", metavar="N", min=1, max=10**9, help="Shared items.")
    ] = None,
    discordance: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Items on which the players disagree. [default: 0.2]")
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10**9, help="For thresholds: the trials on each side."),
    ] = None,
    sharpness: Annotated[
        float | None, typer.Option(metavar="S", help="For thresholds: the players' sharpness, as on a card.")
    ] = None,
    log: Annotated[
        bool, typer.Option("--log", help="--sharpness is on a logarithmic dial. An --effect in % implies it.")
    ] = False,
    threshold: Annotated[
        bool, typer.Option("--threshold", help="Answer for thresholds, though the pilot is a sweep.")
    ] = False,
    power: Annotated[str, typer.Option(metavar="P", help="The chance of finding the difference.")] = "0.8",
    alpha: Annotated[str, typer.Option(metavar="A", help="The chance of a false alarm.")] = "0.05",
    pairs: Annotated[
        int, typer.Option(metavar="K", min=1, max=10**6, help="How many pairs will be tested.")
    ] = 1,
    score: options.Score = None,
    cluster: options.Cluster = None,
    player: options.Player = None,
    item: options.Item = None,
    where: options.Where = None,
    pool: options.Pool = False,
    out_of: options.OutOf = None,
    pass_words: options.PassWords = None,
    decimal: options.Decimal = None,
    json: JsonFlag = False,
) -> None:
    """The items needed to find an --effect, or the effect that so many --items can find.

    With --sharpness, or an adaptive study as the pilot, it answers for thresholds and --trials.
    """
    from ogive.analysis.comparison.loading import CompareRequest
    from ogive.analysis.comparison.power import median_pilot_test, plan
    from ogive.analysis.importers.column_layout import Columns
    from ogive.analysis.threshold_power import Loss, basis_of, is_search, threshold_plans
    from ogive.report.comparison.power import plan_lines, plans_json

    false_alarms, wanted = _share(alpha, "--alpha", 0.5) / pairs, _share(power, "--power", 0.9999)
    for_scores = discordance or score or cluster or player or item or pool or out_of or decimal or pass_words
    for_thresholds = sharpness is not None or trials or log or threshold
    if for_thresholds and (for_scores or (items and trials)):
        raise UsageError(
            "--sharpness, --trials, --log and --threshold plan for thresholds, and flags such as --items, "
            "--discordance and --score for scores. Give one kind."
        )
    if for_thresholds or (not for_scores and is_search(pilot or (), where or ())):
        loss = None if effect is None else Loss(options.parse_amount(effect, "--effect"), "%" in effect)
        basis = basis_of(pilot or (), where or (), sharpness, log=log, loss=loss)
        _print_thresholds(threshold_plans(basis, trials or items, loss, false_alarms, wanted), json=json)
        return
    if pilot and discordance:
        raise UsageError("A pilot and --discordance both say how much players disagree. Give one of them.")
    if not pilot and (score or cluster or player or item or where or pool or out_of or decimal or pass_words):
        raise UsageError("Flags such as --score and --cluster describe a pilot. Name its file too.")
    size = None if effect is None else _share(effect, "--effect")
    if pilot:
        columns = Columns(player, item, score, cluster)
        request = CompareRequest(
            options.import_options(where, decimal, pass_words, json=json),
            columns,
            options.full_marks(out_of),
            pool,
        )
        test = median_pilot_test(pilot, request)
    else:
        test = _assumed(discordance, size)
    test = replace(test, alpha=false_alarms, power=wanted)
    plans = [plan(test, count, size) for count in ([items] if items or size else _USUAL_ITEMS)]
    if json:
        print_json(plans_json(plans))
    else:
        print("\n".join(plan_lines(plans, assumed=not (pilot or discordance))))


def _print_thresholds(plans: "list[ThresholdPlan]", *, json: bool) -> None:
    from ogive.report.threshold_power import threshold_plan_lines, threshold_plans_json

    if json:
        print_json(threshold_plans_json(plans))
    else:
        print(printable("\n".join(threshold_plan_lines(plans))))


def _assumed(discordance: str | None, effect: float | None) -> "PairedTest":
    from ogive.stats.power import PairedTest

    if discordance is None:
        return PairedTest(_USUAL_DISCORDANCE)
    share = _share(discordance, "--discordance")
    if effect and effect > share:
        raise UsageError(
            f"Players who disagree on {share:g} of the items cannot differ by {effect:g}. "
            "Raise --discordance, or lower --effect."
        )
    return PairedTest(share)


def _share(text: str, option: str, max_share: float = 1) -> float:
    share = options.parse_amount(text, option)
    if not 1e-9 <= share <= max_share:
        cure = f"Give a share above 0 and at most {max_share:g}, or add a % sign."
        raise UsageError(f"{option} is {text}. {cure}")
    return share
