"""A spec, checked and turned into the rows to play. Planning changes nothing and calls no model."""

import logging
import math
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from ogive.core.cases import Item
from ogive.core.errors import UsageError
from ogive.core.family import Family, Host
from ogive.core.moves import Json
from ogive.core.player import Player
from ogive.core.plugin_exits import exits_refused
from ogive.core.settings import DEFAULT_MAX_TOKENS, Settings
from ogive.core.study_records import Condition
from ogive.core.text import counted, row_name
from ogive.engine.audit import admit
from ogive.engine.judge_settings import judge_facts, judge_settings
from ogive.engine.plan import RowPlan
from ogive.engine.player_names import check_distinct
from ogive.engine.setting_values import merged
from ogive.engine.stored_defaults import cap_in_study
from ogive.engine.study_spec import Named, StudySpec
from ogive.engine.workers import Workers
from ogive.families.registry import family_label, is_question_file, load_family, split_spec, unversioned
from ogive.players.function import FunctionPlayer
from ogive.players.imported.player import IMPORTED, cannot_be_played
from ogive.players.registry import build_player
from ogive.players.shared_keys import check_shared_key

_MAX_RESERVED_SHARE = 0.25

_log = logging.getLogger(__name__)


@asynccontextmanager
async def local_rows(spec: StudySpec) -> AsyncIterator[Sequence[RowPlan]]:
    """The rows as this machine would play them. The study's folder is not looked at."""
    async with AsyncExitStack() as stack:
        planner = Planner(spec, stack)
        families = [(named, _loaded(named)) for named in spec.families]
        _check_distinct_files(families)
        players = [(named, _player_of(named, spec, planner)) for named in spec.players]
        check_distinct([(player, spec.settings(named)) for named, player in players])
        check_shared_key(merged(spec.defaults, spec.overrides), [player for _, player in players])
        rows = [await planner.row(*player, *family) for family in families for player in players]
        yield list({row.condition.id: row for row in rows}.values())


def _player_of(named: Named, spec: StudySpec, planner: "Planner") -> Player:
    try:
        return planner.player(named, spec.settings(named))
    except UsageError as error:
        if not named.settings.get("grid"):
            raise
        raise UsageError(
            f"In the grid, {row_name(named.name, dict(named.settings['grid']))}: {error} "
            "An axis that suits only some players goes in a grid in their own tables."
        ) from None


def _loaded(family: Named) -> Family:
    with exits_refused(family.name):
        return load_family(family.name)


def _check_distinct_files(families: Sequence[tuple[Named, Family]]) -> None:
    sources: dict[str, str] = {}
    for named, family in families:
        source = unversioned(split_spec(named.name)[0])
        if sources.setdefault(family.name, source) != source and is_question_file(source):
            raise UsageError(f"{sources[family.name]} and {source} have the same name. Rename one.")


class Planner:
    def __init__(self, spec: StudySpec, stack: AsyncExitStack) -> None:
        self._spec = spec
        self._stack = stack
        self._facts: dict[tuple[Family, str | None], Json] = {}
        self._judges: dict[str, Player] = {}
        self._workers = Workers()
        stack.callback(self._workers.close)

    def player(self, named: Named, settings: Settings) -> Player:
        """With no cap given, a player of a stored study keeps the default that it began with."""
        player = self._built(named, settings)
        cap = settings.sampling.max_tokens or cap_in_study(player, self._spec.default_caps)
        cap = cap or _cap_within_budget(player, self._spec.study.budget)
        if cap in (None, player.max_tokens):
            return player
        sampling = replace(settings.sampling, max_tokens=cap)
        return self._built(named, settings.model_copy(update={"sampling": sampling}))

    def _built(self, named: Named, settings: Settings) -> Player:
        if named.name.startswith(IMPORTED) and not self._spec.importing:
            raise cannot_be_played(named.name)
        player = build_player(named.function or named.name, settings, self._spec.study.agents)
        self._stack.push_async_callback(player.close)
        if isinstance(player, FunctionPlayer):
            player.continue_released_row(self._spec.function_rows)
        return player

    async def row(self, named_player: Named, player: Player, named_family: Named, family: Family) -> RowPlan:
        settings = self._spec.settings(named_player, named_family)
        _check_pairing(player, family, settings)
        levels = _checked_levels(named_family.name, family, settings)
        if levels and tuple(sorted(set(levels))) in self._spec.unweighted_levels:
            levels = tuple(sorted(set(levels)))
        judges = {name: self._judge(name, player, settings) for name in family.consultants}
        prepared = family, settings.sandbox
        if prepared not in self._facts:
            with exits_refused(family.name):
                await family.require_admission(Host(settings.sandbox))
                prepare = family.prepare_dry_run if self._spec.dry_run else family.prepare
                self._facts[prepared] = await prepare(Host(settings.sandbox))
        design = family.design
        condition = Condition(
            player=player.name,
            kind=player.kind,
            player_settings=player.identity(),
            max_tokens=player.max_tokens,
            family=family_label(family),
            family_name=unversioned(split_spec(named_family.name)[0]),
            family_version=family.version,
            options=family.options.model_dump(mode="json", exclude_defaults=True),
            facts={**self._facts[prepared], **judge_facts(judges)},
            schedule=settings.schedule or ("sweep" if levels else design.schedule),
            levels=levels,
            minutes=settings.minutes or design.minutes,
            episode_tokens=_episode_tokens(player, family, settings),
            dial=family.dial,
            design=design,
        )
        with exits_refused(family.name):
            catalogue = family.catalogue()
        items = _listed_items(catalogue, condition)
        _check_weights(condition, items)
        row = RowPlan(
            player,
            family,
            settings,
            condition,
            items,
            judges,
            workers=self._workers,
            catalogue=catalogue or (),
        )
        if design.shuffled and (settings.trials or 0) > row.target:
            _log.warning(
                "%s has only %s, so %s gets %s. To ask each again, use --repeats.",
                *(condition.family, counted(len(items or ()), "question")),
                *(player.name, counted(row.target, "trial")),
            )
        if not self._spec.dry_run:
            await admit(family, Host(settings.sandbox), (items or ())[: row.target])
        return row

    def _judge(self, name: str, player: Player, settings: Settings) -> Player:
        if name.startswith("outside/"):
            raise UsageError(f"{name} cannot be a judge. Name a model that ogive can call.")
        if name not in self._judges:
            own = self._spec.study.judges.get(name, {})
            self._judges[name] = self._built(Named(name), judge_settings(name, own, player, settings))
        return self._judges[name]


def _cap_within_budget(player: Player, budget: float | None) -> int | None:
    """A lower default cap, where reserving the model's own limit would leave much of the budget unusable."""
    if budget is None or player.tariff is None or (player.max_tokens or 0) <= DEFAULT_MAX_TOKENS:
        return None
    reserved = player.tariff.worst(0, player.max_tokens or 0)
    return DEFAULT_MAX_TOKENS if reserved > _MAX_RESERVED_SHARE * budget else None


def _episode_tokens(player: Player, family: Family, settings: Settings) -> int | None:
    if not family.design.multi_turn:
        return None
    if player.paid:
        return settings.episode_tokens or family.design.episode_tokens
    return settings.episode_tokens


def _check_pairing(player: Player, family: Family, settings: Settings) -> None:
    if player.kind == "baseline" and not family.has_baselines:
        raise UsageError(f"The family {family.name} has no baseline strategies. Choose another player.")
    if player.kind == "agent" and not family.design.sandboxed:
        raise UsageError(
            f"{player.name} needs a terminal, and the family {family.name} has none. "
            "Choose a family that has one with -f: `ogive families` lists them."
        )
    searches = settings.precision or settings.schedule == "adaptive"
    if searches and not (family.design.curve or settings.bank):
        raise UsageError(
            f"The family {family.name} has no threshold to search for. "
            "Leave out --precision and --schedule adaptive, and set --trials."
        )


def _checked_levels(name: str, family: Family, settings: Settings) -> tuple[float, ...] | None:
    """In rising order. A level that is named more often than the others is played more often."""
    if not settings.levels:
        return None
    try:
        counts = Counter(map(family.dial.check, settings.levels))
    except UsageError as error:
        raise UsageError(f"{name}: {error}") from None
    common_factor = math.gcd(*counts.values())
    return tuple(sorted(counts.elements())[::common_factor])


def _check_weights(condition: Condition, items: Sequence[Item] | None) -> None:
    levels = condition.levels or ()
    if len(set(levels)) == len(levels):
        return
    if condition.schedule != "sweep":
        raise UsageError(
            f"A repeat in --levels gives a level more trials, which the {condition.schedule} schedule "
            "cannot do. Name each level once, or use --schedule sweep."
        )
    if items is not None:
        raise UsageError(
            f"{condition.family} plays a fixed list of cases, so no level can get more trials. "
            "Name each level once in --levels, and use --repeats to play cases again."
        )


def _listed_items(catalogue: Sequence[Item] | None, condition: Condition) -> Sequence[Item] | None:
    if catalogue is None:
        return None
    if condition.schedule != "sweep" and not (condition.design.curve and condition.design.shuffled):
        raise UsageError(f"{condition.family} plays a fixed list of cases. Leave out --schedule.")
    items = [item for item in catalogue if not condition.levels or item.level in condition.levels]
    if not items:
        raise UsageError(f"{condition.family} has no case to play at these levels. Leave out --levels.")
    return items
