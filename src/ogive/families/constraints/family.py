"""The `constraints` family."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from random import Random

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Host, Script, Strength, World
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.constraints import grading, scripted_players
from ogive.families.constraints.all_versions import ConstraintsBase, build_case
from ogive.families.constraints.levels import CHECKS, LEVELS, actions_at
from ogive.families.constraints.prompt import menu, write_brief
from ogive.families.constraints.version1 import ConstraintsV1
from ogive.families.constraints.world import ConstraintsWorld, PlayRules
from ogive.families.puzzles.generators.by_search import generate_by_search
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.wording import read_puzzle


class Constraints(ConstraintsBase):
    version = 2
    earlier_versions = (ConstraintsV1,)

    dial = Dial("level", 1, max(LEVELS))
    has_assign_many = True
    default_levels = tuple(range(3, 13))
    harder = "Try --levels 16,18,20,22,24, or -f constraints-shell, where the player may write a program."
    easier = "Try --levels 1,2,3, and read a transcript with `ogive show`: the player may need actions=text."
    speed_caption = (
        "Two steps, to assign and to check, over the steps used. A run of assignments is one step. "
        "At 1 no step was wasted."
    )

    def generate(self, draw: Draw) -> Case:
        level = round(draw.level)
        generated = generate_by_search(LEVELS[level], draw.random(), solvable=self.is_solvable(draw))
        budget, tools = actions_at(level), self.options.actions == "tools"
        brief = write_brief(generated.puzzle, budget, CHECKS, self.options.framing, tools=tools)
        return build_case(brief, generated, budget=budget, checks=CHECKS)

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        tools = bool(case.brief.tools)
        rules = PlayRules(case.world["budget"], case.world["checks"], menu(tools=tools), tools)
        return nullcontext(ConstraintsWorld(Puzzle.from_json(case.world["puzzle"]), rules))

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return grading.grade(case, transcript)

    def controls(self, case: Case) -> Sequence[Control]:
        return [*scripted_players.single_assign_controls(case), *scripted_players.assign_many_controls(case)]

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        return scripted_players.baseline(strength, brief, random)

    def typing_help(self, brief: Brief) -> str:
        if not brief.tools:
            return ""  # The prompt says it.
        first, second, *_ = read_puzzle(brief.prompt).entities
        example = f"AssignMany {first} red, {second} blue; Check"
        return f"Write actions as they are listed, a line each or with semicolons between: `{example}`."
