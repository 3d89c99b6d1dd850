"""The `inventory-estate` family."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from random import Random

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Design, Family, Host, Played, Script, Strength, World
from ogive.core.findings import Findings, Section
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.answers import READER_VERSION
from ogive.families.inventory import grading
from ogive.families.inventory.outages import plays
from ogive.families.inventory.outages.cases import MAX_RESULT_CHARS, api_of, make_case
from ogive.families.inventory.outages.network import Network
from ogive.families.inventory.outages.replies import says_none
from ogive.families.inventory.outages.scale import MAX_LEVEL
from ogive.families.inventory.outages.tasks import TASKS
from ogive.families.inventory.world import InventoryWorld


class InventoryEstate(Family):
    name = "inventory-estate"
    grader_version = READER_VERSION
    summary = "Search a redundant network after several failures, through NetBox's tools, as the estate grows"

    dial = Dial("level", 1, MAX_LEVEL)
    design = Design(
        guess=0.0,  # The floor of the curve: none is an answer only at the lowest levels.
        multi_turn=True,
        # Every turn rereads the estate. The prompt states no limit on tokens, so its budget must fit in them.
        episode_tokens=10_000_000,
        harder="Try -f oracle, or a lower --max-tokens.",
        easier="Try -f inventory, whose questions need no search.",
    )

    def generate(self, draw: Draw) -> Case:
        return make_case(draw)

    @asynccontextmanager
    async def open(self, case: Case, host: Host) -> AsyncIterator[World]:
        api = await asyncio.to_thread(api_of, case.world)
        yield InventoryWorld(case, api, lambda: None, MAX_RESULT_CHARS)

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        reply, network = grading.final_reply(transcript), Network.of(**case.key["network"])
        verdict = TASKS[case.tags["task"]].judge(reply, network, case.key["answer"])
        measures = {
            **grading.call_measures(case, transcript),
            "result_chars": sum(len(text) for turn in transcript.turns for text in turn.observation.results),
            "said_none": says_none(reply),
        }
        return replace(verdict, measures=measures) if verdict else grading.unreadable(reply, measures)

    def controls(self, case: Case) -> Sequence[Control]:
        return list(plays.controls(case))

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return plays.search(brief, plays.EFFORTS[strength])

    def measure(self, played: Played) -> Findings:
        from ogive.families.inventory.outages.card import findings  # It imports numpy.

        return findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        from ogive.families.inventory.outages.card import section

        return section(players)
