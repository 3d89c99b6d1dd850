"""`clone`: discover a program of interacting rules, within a budget of probes."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import partial
from random import Random

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Host, Played, Script, Strength, World
from ogive.core.findings import Section
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.clone import card, grading
from ogive.families.clone.all_versions import DESIGN, CloneBase, CloneOptions
from ogive.families.clone.budgeted_reference import BudgetedReference
from ogive.families.clone.rule_cases import generate_case
from ogive.families.clone.rule_diagnosis import explain_by_rule, files_matched, rule_names
from ogive.families.clone.rule_file_families import CloneGitignore, CloneV1
from ogive.families.clone.rule_players import baseline_script, controls_for
from ogive.families.clone.rule_workspace import workspace
from ogive.families.clone.world import COMMAND_SECONDS, open_world
from ogive.families.terminal import describe_terminal_limits

__all__ = ["Clone", "CloneGitignore", "CloneOptions"]


class Clone(CloneBase):
    name = "clone"
    version = 2
    earlier_versions = (CloneV1,)
    summary = "Rebuild an invented file-skipping tool from a limited number of experiments."
    Options = CloneOptions
    dial = Dial("hidden rules", 1, 128, log=True)
    design = replace(
        DESIGN,
        minutes=20,
        levels=(2, 4, 8, 16, 32),
        harder="Try higher --levels, or shorten --minutes.",
        easier="Try -f clone:rules=path --levels 1,2,3, or -f clone-gitignore.",
    )

    def generate(self, draw: Draw) -> Case:
        return generate_case(draw, path_only=self.options.rules == "path")

    def describe_limits(self, seconds: float | None, tokens: int | None) -> str:
        return describe_terminal_limits(seconds, tokens, COMMAND_SECONDS)

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        rules, budget, samples = case.world["rules"], case.world["budget"], case.world["samples"]
        return open_world(host.sandbox, workspace(samples), BudgetedReference(rules, budget, samples))

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        rules, evidence = case.world["rules"], transcript.evidence
        names = rule_names(len(rules.splitlines()))
        verdict = grading.grade(case, transcript, names, partial(explain_by_rule, rules))
        measures = {
            **verdict.measures,
            "probe_budget": case.world["budget"],
            "probes_refused": evidence["probes"]["refused"],
            "reference_probes": len(case.key["probes"]),
        }
        if "hidden" in evidence:
            measures["files_matched"] = files_matched(case.key["hidden"], evidence["hidden"])
        return replace(verdict, measures=measures)

    def controls(self, case: Case) -> Sequence[Control]:
        return controls_for(case)

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return baseline_script(strength, brief, random)

    def section(self, players: Sequence[Played]) -> Section:
        return card.budgeted_section(players)
