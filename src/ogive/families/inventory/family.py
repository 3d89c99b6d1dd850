"""The `inventory` family."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from random import Random

from pydantic import Field

from ogive.core.cases import Brief, Case, Dial, Draw, Item, keyed_seed
from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.family import Control, Design, Family, Host, Options, Played, Script, Strength, World
from ogive.core.findings import Findings, Section
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json, Tool
from ogive.core.text import counted
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.answers import READER_VERSION
from ogive.families.inventory import baselines, controls, grading, judge
from ogive.families.inventory.estate.generate import MAX_ISLANDS, MAX_SIZE
from ogive.families.inventory.netbox.api import Api, newest_change
from ogive.families.inventory.netbox.live import READ_TOKEN, LiveNetBox, base_url, fatal_as_usage_error
from ogive.families.inventory.netbox.tools import TOOLS
from ogive.families.inventory.netbox.trimming import TRIMMED_TOOLS, TrimmedApi
from ogive.families.inventory.questions import Question, read_prompt
from ogive.families.inventory.sources import Estates, QuestionSource, pin_netbox
from ogive.families.inventory.strata import QUESTIONS_PER_TIER, Tier
from ogive.families.inventory.templates import as_in_version1
from ogive.families.inventory.user_questions.checking import check_file
from ogive.families.inventory.world import InventoryWorld, what_changed

DEFAULT_ESTATE = "1"

_STALE = (
    "NetBox's data has changed since it was pinned. "
    "Run the command again to pin it afresh, or ask about a copy that nobody edits."
)


class InventoryOptions(Options):
    size: int = Field(1, ge=1, le=MAX_SIZE, description="Multiplies the sites of a generated estate.")
    islands: int = Field(2, ge=2, le=MAX_ISLANDS, description="Tenants that the questions are spread over.")
    estate: str | None = Field(
        None,
        min_length=1,
        coerce_numbers_to_str=True,
        description=(
            f"A seed that fixes the estate, whatever the study's. With questions, {DEFAULT_ESTATE} by "
            "default."
        ),
    )
    url: str | None = Field(None, description=f"A real NetBox to ask about, with a token in {READ_TOKEN}.")
    questions: str | None = Field(None, min_length=1, description="A file of your own questions.")
    closed_book: bool = Field(False, description="Take the tools away, to show what guessing earns.")
    judge: str | None = Field(
        None, min_length=1, description="A model that also scores each reply's free text."
    )


class _InventoryBase(Family):
    name = "inventory"
    grader_version = READER_VERSION
    summary = "Stratified questions about a NetBox network inventory, answered through read-only tools"
    Options = InventoryOptions
    options: InventoryOptions
    # Every version asks the same questions about the same estates, which users have loaded and written about.
    seed_version = 1
    tools: tuple[Tool, ...] = TRIMMED_TOOLS

    dial = Dial("tier", Tier.SIMPLE.value, Tier.EXPERT.value)
    # Cases are counted within their tier, so that each tier is balanced whichever others are played.
    design = Design(
        schedule="sweep",
        trials=3 * QUESTIONS_PER_TIER,
        levels=(1, 2, 3),
        curve=False,
        multi_turn=True,
        cluster="template",
        harder="Add the expert tier with --levels 1,2,3,4, or try -f inventory-estate, which has a dial.",
    )

    def __init__(self, options: InventoryOptions) -> None:
        super().__init__(options)
        if options.url is not None:
            base_url(options.url)
            if options.estate or options.size != 1:
                raise UsageError("estate and size shape a generated estate. Leave them out with url.")
        self.consultants = (options.judge,) if options.judge else ()
        self._estates = Estates(options.size, options.islands)
        self._pinned_source: QuestionSource | None = None
        self._from_file: dict[int, Question] | None = None  # The user's own questions, by case index.
        self._stale = False

    @classmethod
    def estate_seed(cls, seed: str) -> int:
        """The seed of the first estate in a study that is run with `--seed`."""
        return Draw.of(seed, cls.name, cls.seed_version, Tier.SIMPLE, 0).deck

    def source(self) -> QuestionSource:
        """The one inventory that every question is about, where the options name one."""
        if self.options.url is None:
            return self._estates.seeded(self.estate_seed(self.options.estate or DEFAULT_ESTATE))
        self._pinned_source = self._pinned_source or pin_netbox(self._netbox, self.options.islands)
        return self._pinned_source

    async def prepare(self, host: Host) -> Json:
        self._pinned_source, self._stale = None, False
        with fatal_as_usage_error():
            return await asyncio.to_thread(self._prepare)

    def _prepare(self) -> Json:
        if self.options.questions:
            self._from_file = self._read_file(Path(self.options.questions).expanduser())
        if self.options.url is None:
            return {}
        source = self.source()
        islands = [] if self.options.questions else [island.digest for island in source.islands]
        return {"snapshot": fingerprint([source.world, islands])}

    def _read_file(self, path: Path) -> dict[int, Question]:
        questions, problems = check_file(path, self.source().api)
        errors = [problem for problem in problems if problem.error]
        if errors:
            raise UsageError(
                f"{path} has {counted(len(errors), 'authoring error')}; `ogive inventory lint` lists them "
                f"all. The first is in {errors[0].question} ({errors[0].rule}): {errors[0].message}"
            )
        return {int(fingerprint(question), 16) >> 1: question for question in questions}

    def catalogue(self) -> Sequence[Item] | None:
        if self._from_file is None:
            return None
        return [
            Item(question.name, question.tier.value, index) for index, question in self._from_file.items()
        ]

    def generate(self, draw: Draw) -> Case:
        options, tier = self.options, Tier(round(draw.level))
        if self._from_file is not None:
            source, question = self.source(), self._from_file[draw.index]
        elif options.url or options.estate:
            source = self.source()
            question = source.question(draw.deck, tier, draw.index)
        else:
            # Each further block of questions is about a fresh estate, so they never run out.
            block, position = divmod(draw.index, QUESTIONS_PER_TIER)
            seed = keyed_seed(str(draw.deck), block) if block else draw.deck
            source = self._estates.seeded(seed)
            question = source.question(seed, tier, position)
        return self._worded(question).case(source.world, () if options.closed_book else self.tools)

    def _worded(self, question: Question) -> Question:
        return question

    def _as_shown(self, api: Api) -> Api:
        return TrimmedApi(api)

    @asynccontextmanager
    async def open(self, case: Case, host: Host) -> AsyncIterator[World]:
        if self.options.url is None:
            source = await asyncio.to_thread(self._estates.stored, case.world)
            yield InventoryWorld(case, self._as_shown(source.api), lambda: None)
        elif self._stale:  # Every further trial would be paid for, and be invalid too.
            raise Fault(_STALE, FaultKind.FATAL, free=True)
        else:
            # An outage shows before any move is paid for.
            await asyncio.to_thread(newest_change, self._netbox)
            yield InventoryWorld(case, self._as_shown(self._netbox), partial(self._check_pin, case))

    @cached_property
    def _netbox(self) -> LiveNetBox:
        return LiveNetBox(self.options.url or "")

    def _check_pin(self, case: Case) -> str | None:
        changed = what_changed(case, self._netbox)
        self._stale = self._stale or bool(changed)
        return changed

    async def examine(self, case: Case, transcript: Transcript, host: Host) -> Json:
        if not self.options.judge or transcript.evidence.get("changed"):
            return {}
        question, reply = read_prompt(case.brief.prompt)[0], grading.final_reply(transcript)
        return await judge.consult(host, self.options.judge, question, case.key["reference"], reply)

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript)

    def controls(self, case: Case) -> Sequence[Control]:
        return list(controls.controls(case))

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return baselines.baseline(strength, brief, random)

    def measure(self, played: Played) -> Findings:
        from ogive.families.inventory.card import findings  # It imports numpy.

        return findings(played, self.options.judge)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.inventory.card import section

        return section(players, self.options.judge)


class InventoryV1(_InventoryBase):
    """It shows NetBox's responses whole, and words some questions less plainly."""

    tools = TOOLS

    def _worded(self, question: Question) -> Question:
        return question if self.options.questions else replace(question, text=as_in_version1(question.text))

    def _as_shown(self, api: Api) -> Api:
        return api


class Inventory(_InventoryBase):
    version = 2
    earlier_versions = (InventoryV1,)
