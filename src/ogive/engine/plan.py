"""A spec, checked and turned into the rows to play. Planning changes nothing and calls no model."""

import asyncio
import logging
import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ogive.core.bank_file import BankRecord
from ogive.core.cases import Case, Draw, Item
from ogive.core.duel_records import DuelPlan
from ogive.core.errors import UsageError
from ogive.core.family import Family, Host
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.player import Player
from ogive.core.plugin_exits import exits_refused
from ogive.core.settings import DEFAULT_MAX_TOKENS, Settings, validated
from ogive.core.study_records import Condition
from ogive.core.text import counted, row_name
from ogive.core.transcripts import Transcript
from ogive.engine.audit import admit
from ogive.engine.item_chooser import ItemChooser
from ogive.engine.player_names import check_distinct
from ogive.engine.setting_values import merged
from ogive.engine.stored_defaults import cap_in_study
from ogive.engine.study_spec import Named, StudySpec
from ogive.engine.trial import TrialContext, TrialJob, TrialRecorder, play_trial
from ogive.families.registry import family_label, is_question_file, load_family, split_spec, unversioned
from ogive.players.function import FunctionPlayer
from ogive.players.imported.player import IMPORTED, cannot_be_played
from ogive.players.registry import build_player
from ogive.players.shared_keys import check_shared_key
from ogive.players.unsent_settings import check_sent, without_unsent

# With --precision alone, a row may take this many times the family's usual trials.
_PRECISION_ALLOWANCE = 10
# Threads take turns with the event loop, so more would only delay it.
_GENERATING_THREADS = 2
_MAX_RESERVED_SHARE = 0.25

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RowPlan:
    player: Player
    family: Family
    settings: Settings
    condition: Condition
    items: Sequence[Item] | None  # The cases to play, if the family lists them.
    judges: Mapping[str, Player]
    # For generating alone, so that grading and a world's answers never queue behind it.
    threads: Executor | None = field(default=None, kw_only=True)
    family_stamp: str = field(default="", kw_only=True)  # A hash of a plugin's code, values and files.
    catalogue: Sequence[Item] = field(default=(), kw_only=True)  # `items`, and those at other levels.
    chooser: Callable[[str], ItemChooser] | None = field(default=None, kw_only=True)  # Given the seed.
    bank: BankRecord | None = field(default=None, kw_only=True)
    usual_trials: int | None = field(default=None, kw_only=True)  # A chooser's, where the user set none.

    @property
    def target(self) -> int:
        """The most scored trials to play."""
        repeats, allowance = self.settings.repeats, _PRECISION_ALLOWANCE if self.settings.precision else 1
        wanted = self.settings.trials or self.family.design.trials * repeats * allowance
        if self.items is None:
            return wanted
        whole_list = len(self.items) * repeats
        if self.chooser:
            return min(self.settings.trials or self.usual_trials or whole_list, whole_list)
        if self.condition.schedule != "sweep":
            return min(wanted, whole_list)
        if self.family.design.shuffled:
            return min(self.settings.trials or whole_list, whole_list)
        return self.settings.trials or whole_list

    @cached_property
    def largest_case(self) -> Case:
        """A case like the largest that the row could meet."""
        family = self.family
        if self.items:
            level, index = self.items[0].level, self.items[0].index
        else:
            usual = family.design.levels if self.condition.schedule == "sweep" else None
            level, index = max(self.condition.levels or usual or [family.dial.snap(family.dial.high)]), 0
        return self._specimen(level, index)

    @cached_property
    def offers_tools(self) -> bool:
        """Judged by an easy case, since a hard one can take long to generate."""
        if not self.family.design.multi_turn:
            return False
        if self.items:
            return bool(self.largest_case.brief.tools)
        return bool(self._specimen(self.family.dial.snap(self.family.dial.low), 0).brief.tools)

    def _specimen(self, level: float, index: int) -> Case:
        family = self.family
        with exits_refused(family.name):
            return family.generate(Draw.of("specimen", family.name, family.seed_version, level, index))

    async def generate(self, draw: Draw) -> Case:
        return await asyncio.get_running_loop().run_in_executor(self.threads, self.family.generate, draw)

    async def play(self, recorder: TrialRecorder, job: TrialJob) -> Transcript:
        return await play_trial(TrialContext(self.family, self.player, self.judges, recorder), job)


@dataclass(frozen=True)
class StudyPlan:
    folder: Path
    seed: str | None  # None for a new study that draws its own.
    budget: float | None
    rows: Sequence[RowPlan]
    duels: Sequence[DuelPlan] = field(default=(), kw_only=True)  # With any, every row is a side of one.

    @property
    def players(self) -> list[Player]:
        return players_of(self.rows)


def players_of(rows: Sequence[RowPlan]) -> list[Player]:
    """All who will be asked, judges included."""
    return list(dict.fromkeys(p for row in rows for p in (row.player, *row.judges.values())))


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
        self._threads = ThreadPoolExecutor(_GENERATING_THREADS)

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
            facts={**self._facts[prepared], **_judge_facts(judges)},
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
            threads=self._threads,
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
            self._judges[name] = self._built(Named(name), _judge_settings(name, own, player, settings))
        return self._judges[name]


def _cap_within_budget(player: Player, budget: float | None) -> int | None:
    """A lower default cap, where reserving the model's own limit would leave much of the budget unusable."""
    if budget is None or player.tariff is None or (player.max_tokens or 0) <= DEFAULT_MAX_TOKENS:
        return None
    reserved = player.tariff.worst(0, player.max_tokens or 0)
    return DEFAULT_MAX_TOKENS if reserved > _MAX_RESERVED_SHARE * budget else None


def _judge_facts(judges: Mapping[str, Player]) -> Json:
    """A hash of the judges' extra bodies, so that trials that were judged differently do not pool."""
    bodies = {name: judge.condition().get("extra_body") for name, judge in judges.items()}
    return {"judge_extra_body": fingerprint(bodies)} if any(bodies.values()) else {}


def _judge_settings(name: str, own: Json, player: Player, settings: Settings) -> Settings:
    for setting in ("system", "template", "label", "grid"):
        if setting in own:
            raise UsageError(f"The judge {name} takes no {setting}: its family decides that. Leave it out.")
    check_sent([name], own)
    # One provider's key must never go to the address that was given for another.
    provider = name.partition("/")[0]
    same_provider = provider == (player.played_by or player.name).partition("/")[0]
    inherited: dict[str, object] = {}
    if same_provider or provider == "compatible":
        inherited = {"base_url": settings.base_url, "price": settings.price}
        if "base_url" not in own and (same_provider or settings.base_url):
            inherited |= {"headers": settings.headers, "api_key_env": settings.api_key_env}
    return without_unsent(name, validated(Settings, merged(inherited, own), "judge setting"))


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
