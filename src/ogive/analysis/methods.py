"""How a study was made, in enough detail to repeat it."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ogive.analysis.card_data import Row
from ogive.analysis.study import Study, StudyRow, setting_text
from ogive.core.moves import Json
from ogive.core.number_format import level_text
from ogive.core.transcripts import Outcome
from ogive.families.registry import latest_version, with_version
from ogive.providers.presets import PRESETS

# The other kinds of player are Python objects or people, which no command can name.
_NAMED_KINDS = ("model", "baseline", "agent", "outside")
_SHOWN_APART = ("max_tokens", "version", "schedule")


def repeat_commands(study: Study) -> list[str]:
    """As few commands as play every row again: on the same cases, unless the seed is withheld."""
    families: defaultdict[tuple[tuple[str, ...], str], list[str]] = defaultdict(list)
    for row in study.rows:
        if row.condition.kind in _NAMED_KINDS:
            families[tuple(_flags(row)), row.condition.player].append(_family_argument(row))
    players = defaultdict(list)
    for (flags, player), played in families.items():
        players[flags, tuple(dict.fromkeys(played))].append(player)
    return [
        shlex.join(["ogive", "run", *names, *_each("-f", played), *flags, *_study_flags(study)])
        for (flags, played), names in players.items()
    ]


def unrepeatable(study: Study) -> list[str]:
    """The players that the commands leave out."""
    conditions = (row.condition for row in study.rows)
    return list(dict.fromkeys(each.player for each in conditions if each.kind not in _NAMED_KINDS))


def own_address(row: StudyRow) -> str | None:
    """The address that the player was reached at, unless it is its provider's usual one."""
    preset = PRESETS.get((row.plan.settings.get("model") or row.condition.player).partition("/")[0])
    address: str | None = row.condition.player_settings.get("base_url")
    return None if preset and address == preset.base_url else address


def settings_text(row: StudyRow) -> str:
    """The row's condition beyond its cap, version and schedule, and who answered."""
    # A model is named by its player, unless that is an agent, whose packages would fill the page.
    apart = (*_SHOWN_APART, "agent_packages" if row.condition.kind == "agent" else "model")
    settings = {k: v for k, v in row.condition.distinctions().items() if k not in apart}
    served = {"served_as": row.models, "served_by": row.upstreams}
    settings |= {name: list(seen) for name, seen in served.items() if seen}
    return "; ".join(f"{name.replace('_', ' ')}: {setting_text(value)}" for name, value in settings.items())


def versions_text(row: StudyRow) -> str:
    graders = f", grader {setting_text(list(row.grader_versions))}" if row.grader_versions else ""
    return f"ogive {row.plan.version}, family {row.condition.family_version}{graders}"


def price_text(row: StudyRow) -> str:
    """Dollars per million tokens, and where the figures came from."""
    if not (tariff := row.plan.tariff):
        return "free" if row.condition.kind == "baseline" else "unknown"
    tiers = [f"above {tier['above']:,} tokens, {_rates(tier)}" for tier in tariff.get("tiers", ())]
    return f"{'; '.join([_rates(tariff), *tiers])} (from {tariff['source']})"


def exclusions(row: StudyRow) -> list[tuple[Outcome, str, int]]:
    """How many trials went unscored for each reason, the commonest first."""
    counts = Counter((trial.outcome, trial.reason) for trial in row.trials if not trial.outcome.scored)
    return [(outcome, reason, count) for (outcome, reason), count in counts.most_common()]


def cost_per_trial(row: Row) -> float | None:
    """All that the row spent, over the trials that were scored."""
    cost = row.source.spending.cost_usd
    return cost / row.trials if cost is not None and row.trials else None


def _rates(tariff: Json) -> str:
    names = {"input": "in", "output": "out", "cache_read": "cache read", "cache_write": "cache write"}
    shown = (
        key
        for key in names
        if key in tariff and not (key.startswith("cache") and tariff[key] == tariff["input"])
    )
    return ", ".join(f"${level_text(tariff[key])} {names[key]}" for key in shown)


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
