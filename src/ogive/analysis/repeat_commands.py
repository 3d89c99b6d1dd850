"""The commands that would repeat a study."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from ogive.analysis.study import Study, StudyRow
from ogive.core.headers import shell_command
from ogive.core.row_names import setting_text
from ogive.core.sampling import PRIVATE_SETTINGS, Sampling
from ogive.families.registry import is_question_file, latest_version, with_version
from ogive.providers.presets import PRESETS


def repeat_commands(study: Study) -> list[str]:
    """As few commands as play every row again: on the same cases, unless the seed is withheld."""
    families: defaultdict[tuple[tuple[str, ...], str], list[str]] = defaultdict(list)
    in_duels = {condition for duel in study.duels for condition in duel.terms.played}
    for row in study.rows:
        if row.repeatable and row.id not in in_duels:
            families[tuple(_flags(row)), row.condition.played_by].append(_family_argument(row))
    players = defaultdict(list)
    for (flags, player), played in families.items():
        players[flags, tuple(dict.fromkeys(played))].append(player)
    commands = [
        shell_command(["ogive", "run", *names, *_each("-f", played), *flags, *_study_flags(study)])
        for (flags, played), names in players.items()
    ]
    return [*commands, *_duel_commands(study)]


def _duel_commands(study: Study) -> Iterator[str]:
    rows = {row.id: row for row in study.rows if row.repeatable}
    families = defaultdict(list)
    for terms in (duel.terms for duel in study.duels):
        if not all(condition in rows for condition in terms.played):
            continue
        new = rows[terms.new]
        against = ["OLD_STUDY"] if terms.stored_old else _old_side(new, rows[terms.old])
        margin = ["--margin", setting_text(terms.margin)] if terms.margin else []
        flags = *_flags(new), "--against", *against, "--until-decided", *margin
        families[new.condition.played_by, flags].append(_family_argument(new))
    for (player, flags), played in families.items():
        yield shell_command(["ogive", "run", player, *_each("-f", played), *flags, *_study_flags(study)])


def _old_side(new: StudyRow, old: StudyRow) -> list[str]:
    ours, theirs = _single_flags(new), _single_flags(old)
    ours.pop("label", None)  # That flag names the new side alone.
    differing = [name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)]
    settings = [f"{name}={theirs.get(name, '')}" for name in differing]
    return [old.condition.played_by, *_each("--old-setting", settings)]


def _single_flags(row: StudyRow) -> dict[str, str]:
    words = list(_flags(row))
    pairs = zip(words[::2], words[1::2], strict=True)
    return {flag.removeprefix("--"): text for flag, text in pairs if flag not in ("--header", "--meta")}


def own_address(row: StudyRow) -> str | None:
    """The address that the player was reached at, unless it is its provider's usual one."""
    preset = PRESETS.get((row.plan.settings.get("model") or row.condition.played_by).partition("/")[0])
    address: str | None = row.condition.player_settings.get("base_url")
    return None if preset and address == preset.base_url else address


def _family_argument(row: StudyRow) -> str:
    """What the family was loaded by, which need not be its own name, with its options."""
    _, colon, options = row.condition.family.partition(":")
    grader = row.condition.options.get("grader")
    if is_question_file(row.condition.family_name) and grader:  # The label leaves out its folder.
        options = options.replace(f"grader={Path(grader).name}", f"grader={grader}", 1)
    argument = f"{row.condition.family_name}{colon}{options}"
    if row.family and latest_version(row.condition.family_name) > 1:
        return with_version(argument, row.condition.family_version)
    return argument


def _flags(row: StudyRow) -> Iterator[str]:
    settings = {**row.plan.settings, "base_url": own_address(row)}
    if row.condition.kind in ("model", "agent"):
        # A default cap may differ in another release.
        settings["max_tokens"] = row.condition.max_tokens
    else:  # The first release stored these for players that never sent them.
        settings |= {each.name: row.condition.player_settings.get(each.name) for each in fields(Sampling)}
    yield from _each("--header", settings.pop("headers", []))
    yield from _each("--meta", [f"{name}={value}" for name, value in (row.plan.meta or {}).items()])
    for name, value in settings.items():
        if value is not None:
            text = setting_text(value)
            if name in PRIVATE_SETTINGS and text.startswith("@"):
                text = f"@{text}"  # Or it would name a file.
            yield from (f"--{name.replace('_', '-')}", text)


def _study_flags(study: Study) -> Iterator[str]:
    if study.budget_usd is not None:
        yield from ("--budget", setting_text(study.budget_usd))
    if study.seed:
        yield from ("--seed", study.seed)
    yield from ("--out", f"runs/{study.folder.resolve().name}-repeat")


def _each(flag: str, values: Sequence[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]
