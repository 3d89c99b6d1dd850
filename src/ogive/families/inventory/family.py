"""The `inventory` family."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cached_property, partial
from pathlib import Path
from random import Random

from pydantic import Field

from ogive.core.cases import Brief, Case, Dial, Draw, Item, keyed_seed
from ogive.core.errors import Fault, FaultKind, UsageError
from ogive.core.family import Control, Design, Family, Host, Options, Played, Script, Strength, World
from ogive.core.findings import Findings, Section
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.text import counted
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.inventory import grading, judge, scripts
from ogive.families.inventory.estate.generate import LARGEST_SIZE, MAX_ISLANDS
from ogive.families.inventory.netbox.live import READ_TOKEN, Live, base_url, blaming_the_setup
from ogive.families.inventory.own.checking import check_file
from ogive.families.inventory.questions import Question, read_prompt
from ogive.families.inventory.sources import Estates, QuestionSource, pinned
from ogive.families.inventory.strata import HAND, Tier
from ogive.families.inventory.survey import newest_change
from ogive.families.inventory.world import InventoryWorld, what_changed

DEFAULT_ESTATE = "1"


class InventoryOptions(Options):
    size: int = Field(1, ge=1, le=LARGEST_SIZE, description="Multiplies the sites of a generated estate.")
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


class Inventory(Family):
    name = "inventory"
    summary = "Stratified questions about a NetBox network inventory, answered through read-only tools"
    Options = InventoryOptions
    options: InventoryOptions

    dial = Dial("tier", Tier.SIMPLE.value, Tier.EXPERT.value)
    # Cases are counted within their tier, so that each tier is balanced whichever others are played.
    design = Design(
        schedule="sweep",
        trials=3 * HAND,
        levels=(1, 2, 3),
        curve=False,
        multi_turn=True,
        cluster="template",
        harder="Add the expert tier with --levels 1,2,3,4, or enlarge the estate with inventory:size=3.",
    )

    def __init__(self, options: InventoryOptions) -> None:
        super().__init__(options)
        if options.url is not None:
            base_url(options.url)
            if options.estate or options.size != 1:
                raise UsageError("estate and size shape a generated estate. Leave them out with url.")
        self.consultants = (options.judge,) if options.judge else ()
        self._estates = Estates(options.size, options.islands)
        self._pin: QuestionSource | None = None
        self._own: dict[int, Question] | None = None
        self._stale = False

    @classmethod
    def estate_seed(cls, seed: str) -> int:
        """The seed of the first estate in a study that is run with `--seed`."""
        return Draw.of(seed, cls.name, cls.version, Tier.SIMPLE, 0).deck

    def source(self) -> QuestionSource:
        """The one inventory that every question is about, where the options name one."""
        if self.options.url is None:
            return self._estates.seeded(self.estate_seed(self.options.estate or DEFAULT_ESTATE))
        self._pin = self._pin or pinned(self._netbox, self.options.islands)
        return self._pin

    async def prepare(self, host: Host) -> Json:
        self._pin, self._stale = None, False
        with blaming_the_setup():
            return await asyncio.to_thread(self._prepare)

    def _prepare(self) -> Json:
        if self.options.questions:
            self._own = self._read_own(Path(self.options.questions).expanduser())
        if self.options.url is None:
            return {}
        source = self.source()
        islands = [] if self.options.questions else [island.digest for island in source.islands]
        return {"snapshot": fingerprint([source.world, islands])}

    def _read_own(self, path: Path) -> dict[int, Question]:
        questions, problems = check_file(path, self.source().api)
        if errors := [problem for problem in problems if problem.error]:
            raise UsageError(
                f"{path} has {counted(len(errors), 'authoring error')}; `ogive inventory lint` lists them "
                f"all. The first is in {errors[0].question} ({errors[0].rule}): {errors[0].message}"
            )
        return {int(fingerprint(question), 16) >> 1: question for question in questions}

    def catalogue(self) -> Sequence[Item] | None:
        if self._own is None:
            return None
        return [Item(question.name, question.tier.value, index) for index, question in self._own.items()]

    def generate(self, draw: Draw) -> Case:
        options, tier = self.options, Tier(round(draw.level))
        if self._own is not None:
            source, question = self.source(), self._own[draw.index]
        elif options.url or options.estate:
            source = self.source()
            question = source.question(draw.deck, tier, draw.index)
        else:
            # Each further hand of questions is about a fresh estate, so there is no end to them.
            hand, position = divmod(draw.index, HAND)
            seed = keyed_seed(str(draw.deck), hand) if hand else draw.deck
            source = self._estates.seeded(seed)
            question = source.question(seed, tier, position)
        return question.case(source.world, closed_book=options.closed_book)

    @asynccontextmanager
    async def open(self, case: Case, host: Host) -> AsyncIterator[World]:
        if self.options.url is None:
            yield InventoryWorld(
                case, (await asyncio.to_thread(self._estates.stored, case.world)).api, lambda: None
            )
        elif self._stale:  # Every further trial would be paid for, and be invalid too.
            cure = "Run the command again to pin it afresh, or ask about a copy that nobody edits."
            raise Fault(f"NetBox's data has changed since it was pinned. {cure}", FaultKind.FATAL, free=True)
        else:
            # An outage shows before any move is paid for.
            await asyncio.to_thread(newest_change, self._netbox)
            yield InventoryWorld(case, self._netbox, partial(self._check_pin, case))

    @cached_property
    def _netbox(self) -> Live:
        return Live(self.options.url or "")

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
        return list(scripts.controls(case))

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return scripts.baseline(strength, brief, random)

    def measure(self, played: Played) -> Findings:
        from ogive.families.inventory.card import findings  # It imports numpy.

        return findings(played, self.options.judge)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.inventory.card import section

        return section(players, self.options.judge)
