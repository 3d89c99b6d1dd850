"""What every clone family shares: its options, and the run of a submission."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from pydantic import Field

from ogive.core.cases import Case
from ogive.core.errors import Fault
from ogive.core.family import Design, Family, Host, Options, Played
from ogive.core.findings import Difference, Findings
from ogive.core.moves import Json
from ogive.core.transcripts import Transcript
from ogive.families.clone import card
from ogive.families.clone.submission_runner import run_submission
from ogive.sandbox import describe

# An hour's work rereads a long history at every turn, and time, not tokens, should be the limit.
DESIGN = Design(
    schedule="sweep", trials=5, multi_turn=True, minutes=60, episode_tokens=10_000_000, sandboxed=True
)


class CloneOptions(Options):
    rules: Literal["all", "path"] = Field(
        "all", description="With path, no hidden behaviour looks at contents, size, permissions or siblings."
    )


class CloneBase(Family):
    async def prepare(self, host: Host) -> Json:
        return await describe(host.sandbox)

    async def examine(self, case: Case, transcript: Transcript, host: Host) -> Json:
        code = transcript.evidence["solution"]
        if code is None:
            return {}
        hidden = [entry["tree"] for entry in case.key["hidden"]]
        answers = await run_submission(host.sandbox, code, hidden + case.world["samples"])
        evidence = {"hidden": answers[: len(hidden)], "samples": answers[len(hidden) :]}
        own = [probe["tree"] for probe in transcript.evidence["probes"]["kept"]]
        if own:
            # These run apart, so that no tree of a player's can turn its failure into a fault.
            with suppress(Fault):
                evidence["own"] = await run_submission(host.sandbox, code, own)
        return evidence

    def measure(self, played: Played) -> Findings:
        return card.findings(played)

    def differences(self, players: Sequence[Played]) -> Sequence[Difference]:
        return card.differences(players)
