"""The two families: one against a tool invented for each case, and one against git."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from random import Random
from typing import Literal

from pydantic import Field

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.errors import Fault
from ogive.core.family import Control, Design, Family, Host, Options, Played, Script, Strength, World
from ogive.core.findings import Findings, Section
from ogive.core.moves import Json
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.clone import card, grading, plays, workspace
from ogive.families.clone.examination import run_submission
from ogive.families.clone.file_kinds import FILE_KINDS
from ogive.families.clone.forest import Forest, Masked
from ogive.families.clone.git import git_answer, git_skipped, git_version
from ogive.families.clone.git_kinds import GIT_KINDS, GIT_SYNTAX
from ogive.families.clone.path_kinds import PATH_KINDS
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.reference import Reference
from ogive.families.clone.tools import HiddenTool, git_tool, invent
from ogive.families.clone.world import open_world
from ogive.families.terminal import BASH
from ogive.sandbox import describe

_SCENES_PER_TREE = 1.5
# An hour's work rereads a long history at every turn, and time should be the limit that binds.
_EPISODE_TOKENS = 10_000_000


class _Rebuilding(Family):
    """What the two share: the workspace, the examination, the grader and the card."""

    @abstractmethod
    def _manual(self, tool: HiddenTool) -> str: ...

    @abstractmethod
    def _answerer(self, tool: HiddenTool) -> Callable[[Tree], list[str]]:
        """What answers a player's probe."""

    async def prepare(self, host: Host) -> Json:
        return await describe(host.sandbox)

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        tool, samples = HiddenTool(**case.world["tool"]), case.world["samples"]
        files = workspace.workspace(self._manual(tool), samples)
        return open_world(host.sandbox, files, Reference(tool, self._answerer(tool), samples))

    async def examine(self, case: Case, transcript: Transcript, host: Host) -> Json:
        if (code := transcript.evidence["solution"]) is None:
            return {}
        hidden = [entry["tree"] for entry in case.key["hidden"]]
        answers = await run_submission(host.sandbox, code, hidden + case.world["samples"])
        evidence = {"hidden": answers[: len(hidden)], "samples": answers[len(hidden) :]}
        if own := [probe["tree"] for probe in transcript.evidence["probes"]["kept"]]:
            # These run apart, so that no tree of a player's can turn its failure into a fault.
            with suppress(Fault):
                evidence["own"] = await run_submission(host.sandbox, code, own)
        return evidence

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript)

    def controls(self, case: Case) -> Sequence[Control]:
        return plays.controls(HiddenTool(**case.world["tool"]))

    def measure(self, played: Played) -> Findings:
        return card.findings(played)

    def section(self, players: Sequence[Played]) -> Section:
        return card.section(players)


class CloneOptions(Options):
    rules: Literal["all", "path"] = Field(
        "all", description="With path, no hidden behaviour looks at contents, size, permissions or siblings."
    )


class Clone(_Rebuilding):
    name = "clone"
    summary = "Rebuild an invented file-skipping tool by experimenting on it."
    Options = CloneOptions
    dial = Dial("hidden behaviours", 1, 12)
    design = Design(
        schedule="sweep",
        trials=5,
        levels=(2, 4, 6, 9, 12),
        multi_turn=True,
        minutes=60,
        episode_tokens=_EPISODE_TOKENS,
        sandboxed=True,
        harder="Shorten --minutes.",
        easier="Try -f clone:rules=path --levels 1,2,3, or -f clone-gitignore.",
    )

    def generate(self, draw: Draw) -> Case:
        random = draw.random()
        while True:
            tool, decoys = invent(random, int(draw.level), path_only=self.options.rules == "path")
            with suppress(Masked):
                forest = Forest(random, tool, decoys, _SCENES_PER_TREE)
                return _case(workspace.INVENTED_PROMPT, forest, tool.answers)

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        known = {
            Strength.WEAK: (),
            Strength.MEDIUM: PATH_KINDS,
            Strength.STRONG: PATH_KINDS + FILE_KINDS,
        }[strength]
        return plays.fitting("invented", workspace.read_syntax, known, paths_only=strength is Strength.MEDIUM)

    def _manual(self, tool: HiddenTool) -> str:
        return workspace.invented_manual(tool.syntax)

    def _answerer(self, tool: HiddenTool) -> Callable[[Tree], list[str]]:
        return tool.skipped


class CloneGitignore(_Rebuilding):
    name = "clone-gitignore"
    summary = "Rebuild .gitignore matching against real git: the control for clone, since it tests recall."
    dial = Dial("features per tree", 1, 4)
    design = Design(
        schedule="sweep",
        trials=5,
        levels=(2,),
        curve=False,
        multi_turn=True,
        minutes=60,
        episode_tokens=_EPISODE_TOKENS,
        sandboxed=True,
        harder="Try -f clone, where there is nothing to recall.",
    )

    async def prepare(self, host: Host) -> Json:
        return {**await super().prepare(host), "git": await asyncio.to_thread(git_version)}

    def generate(self, draw: Draw) -> Case:
        return _case(workspace.GIT_PROMPT, Forest(draw.random(), git_tool(), {}, draw.level), git_skipped)

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        known = {Strength.WEAK: (), Strength.MEDIUM: GIT_KINDS[:4], Strength.STRONG: GIT_KINDS}[strength]
        return plays.fitting("gitlike", lambda manual: GIT_SYNTAX, known, paths_only=False)

    def _manual(self, tool: HiddenTool) -> str:
        return workspace.GIT_MANUAL

    def _answerer(self, tool: HiddenTool) -> Callable[[Tree], list[str]]:
        return git_answer


def _case(prompt: str, forest: Forest, reference: Callable[[list[Tree]], list[list[str]]]) -> Case:
    samples, drawn = [sample.tree for sample in forest.samples()], forest.hidden()
    answers = reference([tree for tree, _ in drawn])
    hidden = [
        {"tree": tree, "skipped": answer, "decided": forest.tool.effects(tree), "staged": staged}
        for (tree, staged), answer in zip(drawn, answers, strict=True)
    ]
    return Case(
        Brief(prompt, (BASH,)),
        world={"tool": forest.tool.as_json(), "samples": samples},
        key={"hidden": hidden, "sample_answers": reference(samples)},
    )
