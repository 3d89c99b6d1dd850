"""The families whose tool reads rule files and answers any number of probes: `clone@1`, and git."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from random import Random

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Host, Played, Script, Strength, World
from ogive.core.findings import Section
from ogive.core.moves import Json
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.clone import card, grading, workspace
from ogive.families.clone.all_versions import DESIGN, CloneBase, CloneOptions
from ogive.families.clone.diagnosis import explain
from ogive.families.clone.file_behaviours import FILE_KINDS
from ogive.families.clone.git_behaviours import GIT_KINDS, GIT_SYNTAX
from ogive.families.clone.git_reference import git_answer, git_skipped, git_version
from ogive.families.clone.hidden_tool import HiddenTool, git_tool, invent
from ogive.families.clone.path_behaviours import PATH_KINDS
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.reference_service import Answerer, Reference
from ogive.families.clone.scripted_players import baseline_script, controls_for
from ogive.families.clone.tree_sampler import BehaviourMasked, TreeSampler
from ogive.families.clone.world import open_world
from ogive.families.terminal import BASH

_SCENARIOS_PER_TREE = 1.5


class _RuleFileClone(CloneBase):
    """What the two share: the workspace, the grader and the card."""

    @abstractmethod
    def _reference(self, tool: HiddenTool) -> tuple[str, Answerer]:
        """The reference's manual, and the function that answers a player's probe."""

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        tool, samples = HiddenTool(**case.world["tool"]), case.world["samples"]
        manual, answer = self._reference(tool)
        files = workspace.workspace(manual, samples)
        return open_world(host.sandbox, files, Reference(tool, answer, samples))

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript, sorted(case.world["tool"]["behaviours"]), explain)

    def controls(self, case: Case) -> Sequence[Control]:
        return controls_for(HiddenTool(**case.world["tool"]))

    def section(self, players: Sequence[Played]) -> Section:
        return card.section(players)


class CloneV1(_RuleFileClone):
    name = "clone"
    summary = "Rebuild an invented file-skipping tool by experimenting on it."
    Options = CloneOptions
    dial = Dial("hidden behaviours", 1, 12)
    design = replace(
        DESIGN,
        levels=(2, 4, 6, 9, 12),
        harder="Shorten --minutes.",
        easier="Try -f clone:rules=path --levels 1,2,3, or -f clone-gitignore.",
    )

    def generate(self, draw: Draw) -> Case:
        random = draw.random()
        while True:
            tool, decoys = invent(random, int(draw.level), path_only=self.options.rules == "path")
            with suppress(BehaviourMasked):
                sampler = TreeSampler(random, tool, decoys, _SCENARIOS_PER_TREE)
                return _case(workspace.INVENTED_PROMPT, sampler, tool.answers)

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        known = {Strength.WEAK: (), Strength.MEDIUM: PATH_KINDS, Strength.STRONG: PATH_KINDS + FILE_KINDS}
        paths_only = strength is Strength.MEDIUM
        return baseline_script("invented", workspace.read_syntax, known[strength], paths_only=paths_only)

    def _reference(self, tool: HiddenTool) -> tuple[str, Answerer]:
        return workspace.invented_manual(tool.syntax), tool.skipped


class CloneGitignore(_RuleFileClone):
    name = "clone-gitignore"
    summary = "Rebuild .gitignore matching against real git: the control for clone, since it tests recall."
    dial = Dial("features per tree", 1, 4)
    design = replace(
        DESIGN, levels=(2,), curve=False, harder="Try -f clone, where there is nothing to recall."
    )

    async def prepare(self, host: Host) -> Json:
        return {**await super().prepare(host), "git": await asyncio.to_thread(git_version)}

    def generate(self, draw: Draw) -> Case:
        sampler = TreeSampler(draw.random(), git_tool(), {}, draw.level)
        return _case(workspace.GIT_PROMPT, sampler, git_skipped)

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        known = {Strength.WEAK: (), Strength.MEDIUM: GIT_KINDS[:4], Strength.STRONG: GIT_KINDS}
        return baseline_script("gitlike", lambda manual: GIT_SYNTAX, known[strength], paths_only=False)

    def _reference(self, tool: HiddenTool) -> tuple[str, Answerer]:
        return workspace.GIT_MANUAL, git_answer


def _case(prompt: str, sampler: TreeSampler, reference: Callable[[list[Tree]], list[list[str]]]) -> Case:
    samples, drawn = [sample.tree for sample in sampler.samples()], sampler.hidden()
    answers = reference([tree for tree, _ in drawn])
    hidden = [
        {"tree": tree, "skipped": answer, "decided": sampler.tool.effects(tree), "staged": staged}
        for (tree, staged), answer in zip(drawn, answers, strict=True)
    ]
    return Case(
        Brief(prompt, (BASH,)),
        world={"tool": sampler.tool.as_json(), "samples": samples},
        key={"hidden": hidden, "sample_answers": reference(samples)},
    )
