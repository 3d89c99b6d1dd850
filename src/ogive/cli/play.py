"""`ogive play`: play one case yourself."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from ogive.cli import options
from ogive.cli.output import JsonFlag, print_json, tell
from ogive.core.text import printable

if TYPE_CHECKING:
    from ogive.core.cases import Case
    from ogive.core.family import Family, Host
    from ogive.core.transcripts import Verdict

_MANY_MOVES = "\nType one move at a time. Ctrl-D ends the episode and has it graded. Ctrl-C abandons it."


def play(
    family: options.FamilySpec,
    level: options.Level = None,
    seed: options.Seed = None,
    minutes: options.Minutes = None,
    sandbox: options.Sandbox = None,
    json: JsonFlag = False,
) -> None:
    """Play one case yourself, seeing what a model would see. Nothing is stored."""
    import asyncio
    import secrets

    from ogive.core.family import Host
    from ogive.core.settings import Settings, validated
    from ogive.engine.case_sampling import as_levels, draws
    from ogive.families.registry import load_family

    settings = validated(Settings, {"minutes": minutes, "sandbox": sandbox}, "setting")
    chosen, host = load_family(family), Host(settings.sandbox)
    asyncio.run(chosen.prepare(host))
    secret = seed or secrets.token_hex(8)
    (draw,) = draws(chosen, secret, as_levels(level), 1).values()
    case = chosen.generate(draw)
    show = tell if json else _print
    verdict = asyncio.run(_play(chosen, case, host, settings.minutes, show))
    if json:
        print_json({"case": case.identify(draw), "level": draw.level, **vars(verdict)})
    else:
        score = "" if verdict.score is None else f" (score {verdict.score:.3g})"
        show(f"\nOutcome: {verdict.outcome}{score}. {verdict.reason}")
    if not seed:
        tell(f"To play this case again, add --seed {secret}")


async def _play(
    family: "Family", case: "Case", host: "Host", minutes: float | None, show: Callable[[str], None]
) -> "Verdict":
    from ogive.engine.episode import Limits, open_episode, play_out
    from ogive.engine.grading import judge
    from ogive.players.person import Person

    multi_turn, limits = family.design.multi_turn, Limits.of(family, minutes)
    show(limits.stated_in(case.brief, family).prompt)
    how = family.typing_help(case.brief)
    if how:
        show(f"\n{how}")
    if sys.stdin.isatty():
        tell(_MANY_MOVES if multi_turn else "\nType your answer on one line.")
    async with open_episode(family, case, host, limits) as episode:
        await play_out(episode, Person(case.brief, family.read_typed, show, multi_turn))
        if episode.turns and episode.turns[-1].observation.as_text():
            show(episode.turns[-1].observation.as_text())
        if family.design.sandboxed:
            tell("\nGrading...")
    return judge(family, case, episode.transcript())


def _print(text: str) -> None:
    print(printable(text), flush=True)
