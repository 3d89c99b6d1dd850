"""The commands that would repeat a study."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ogive.analysis.study import Study, StudyRow, setting_text
from ogive.families.registry import latest_version, with_version
from ogive.providers.presets import PRESETS


def repeat_commands(study: Study) -> list[str]:
    """As few commands as play every row again: on the same cases, unless the seed is withheld."""
    families: defaultdict[tuple[tuple[str, ...], str], list[str]] = defaultdict(list)
    for row in study.rows:
        if row.repeatable:
            families[tuple(_flags(row)), row.condition.player].append(_family_argument(row))
    players = defaultdict(list)
    for (flags, player), played in families.items():
        players[flags, tuple(dict.fromkeys(played))].append(player)
    return [
        shlex.join(["ogive", "run", *names, *_each("-f", played), *flags, *_study_flags(study)])
        for (flags, played), names in players.items()
    ]


def own_address(row: StudyRow) -> str | None:
    """The address that the player was reached at, unless it is its provider's usual one."""
    preset = PRESETS.get((row.plan.settings.get("model") or row.condition.player).partition("/")[0])
    address: str | None = row.condition.player_settings.get("base_url")
    return None if preset and address == preset.base_url else address


def _family_argument(row: StudyRow) -> str:
    """What the family was loaded by, which need not be its own name, with its options."""
    _, colon, options = row.condition.family.partition(":")
    argument = f"{row.condition.family_name}{colon}{options}"
    if row.family and latest_version(row.condition.family_name) > 1:
        return with_version(argument, row.condition.family_version)
    return argument


def _flags(row: StudyRow) -> Iterator[str]:
    for name, value in {**row.plan.settings, "base_url": own_address(row)}.items():
        if value is not None:
            yield from (f"--{name.replace('_', '-')}", setting_text(value))


def _study_flags(study: Study) -> Iterator[str]:
    if study.budget_usd is not None:
        yield from ("--budget", setting_text(study.budget_usd))
    if study.seed:
        yield from ("--seed", study.seed)
    yield from ("--out", f"runs/{study.folder.resolve().name}-repeat")


def _each(flag: str, values: Sequence[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]
