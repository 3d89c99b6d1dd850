"""Version 1 of `constraints`, for the studies that began with it. Its dial is the puzzle's size."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from random import Random

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Host, Script, Strength, World
from ogive.core.transcripts import Transcript, Verdict
from ogive.families.constraints import grading, scripted_players
from ogive.families.constraints.actions import ASSIGN_MANY, TOOLS
from ogive.families.constraints.all_versions import ConstraintsBase, build_case
from ogive.families.constraints.behaviour import Replay
from ogive.families.constraints.prompt import INSTRUCTIONS, read_allowance
from ogive.families.constraints.world import ConstraintsWorld, PlayRules
from ogive.families.puzzles.baseline_solvers import backtrack
from ogive.families.puzzles.generators.by_size import SizeShape, generate_by_size
from ogive.families.puzzles.puzzle import Kind, Puzzle
from ogive.families.puzzles.wording import describe, read_puzzle

_TOOLS = tuple(tool for tool in TOOLS if tool.name != ASSIGN_MANY)
# How many assignments each baseline tries before it acts, and whether it looks ahead.
_EFFORT = {Strength.WEAK: (8, False), Strength.MEDIUM: (160, False), Strength.STRONG: (50, True)}

_PLAIN = {Kind.DIFFERENT: 12.0, Kind.SAME: 1.5, Kind.IS: 1.5, Kind.IS_NOT: 3.0}
_CONDITIONAL = {**_PLAIN, Kind.CONDITIONAL: 3.0}
_ALL = {**_CONDITIONAL, Kind.AT_MOST: 0.8, Kind.AT_LEAST: 0.6, Kind.EXACTLY: 0.6}

# Entities, properties, constraints, kinds, the smallest core, and actions.
_LEVELS = {
    1: ((3, 3), 2, (3, 3), _PLAIN, 3, 20),
    2: ((4, 4), 2, (4, 5), _PLAIN, 3, 20),
    3: ((4, 5), 3, (6, 8), _PLAIN, 3, 20),
    4: ((5, 6), 3, (8, 11), _CONDITIONAL, 4, 20),
    5: ((6, 7), 3, (11, 14), _CONDITIONAL, 4, 19),
    6: ((7, 8), 3, (14, 17), _ALL, 5, 18),
    7: ((8, 9), 3, (17, 20), _ALL, 5, 17),
    8: ((8, 10), 4, (22, 28), _ALL, 6, 16),
    9: ((9, 11), 4, (26, 34), _ALL, 6, 15),
    10: ((10, 12), 4, (30, 40), _ALL, 7, 15),
    11: ((12, 13), 4, (38, 43), _ALL, 7, 16),
    12: ((14, 15), 4, (43, 48), _ALL, 8, 18),
    13: ((16, 17), 4, (48, 54), _ALL, 8, 20),
    14: ((18, 19), 4, (54, 60), _ALL, 9, 22),
    15: ((20, 21), 4, (60, 66), _ALL, 9, 24),
    16: ((22, 23), 4, (66, 72), _ALL, 10, 26),
    17: ((24, 25), 4, (72, 78), _ALL, 10, 28),
    18: ((26, 27), 4, (78, 84), _ALL, 11, 30),
    19: ((28, 29), 4, (84, 90), _ALL, 11, 32),
    20: ((30, 31), 4, (90, 96), _ALL, 12, 34),
}


def shape_of(level: int) -> SizeShape:
    entities, properties, constraints, mix, core, _ = _LEVELS[level]
    clique_edges = properties * (properties + 1) // 2
    cliques = 0.25 if level > 3 and clique_edges >= core else 0
    # The smallest puzzles have too few names for a close match.
    mismatch = 3 if level < 4 else 1
    return SizeShape(entities, properties, constraints, mix, core, cliques=cliques, mismatch=mismatch)


def _menu(*, tools: bool) -> str:
    how = "Actions are tool calls" if tools else "Write each action on a line of its own"
    return (
        "Actions:\n"
        "Assign <entity> <property>: Sets the property of one entity.\n"
        "Check: Lists the violated constraints.\n"
        "GiveUp: Ends the session.\n"
        f"{how}. Several may come in one turn."
    )


class _WorldV1(ConstraintsWorld):
    def _available(self) -> str:
        return f"Actions available: {self._left}."


class ConstraintsV1(ConstraintsBase):
    version = 1

    dial = Dial("level", 1, max(_LEVELS))
    has_assign_many = False
    default_levels = tuple(range(3, 11))
    harder = "Try -f constraints-shell, whose puzzles reach 60 entities."
    easier = "Read a transcript with `ogive show`: the player may need the option actions=text."
    speed_caption = (
        "One Assign for each entity and one Check, over the actions used. At 1 no action was wasted."
    )

    def generate(self, draw: Draw) -> Case:
        level = round(draw.level)
        generated = generate_by_size(shape_of(level), draw.random(), solvable=self.is_solvable(draw))
        budget, tools = _LEVELS[level][-1], self.options.actions == "tools"
        instruction = INSTRUCTIONS[self.options.framing]
        parts = (instruction, describe(generated.puzzle), _menu(tools=tools), f"Actions available: {budget}.")
        return build_case(Brief("\n\n".join(parts), _TOOLS if tools else ()), generated, budget=budget)

    def open(self, case: Case, host: Host) -> AbstractAsyncContextManager[World]:
        budget, tools = case.world["budget"], bool(case.brief.tools)
        rules = PlayRules(budget, checks=budget, reminder=_menu(tools=tools), tools=tools, many=False)
        return nullcontext(_WorldV1(Puzzle.from_json(case.world["puzzle"]), rules))

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        puzzle, log = Puzzle.from_json(case.world["puzzle"]), grading.read_log(transcript)
        replay = Replay(puzzle, log, steps=log)
        return grading.verdict_of(case, replay, transcript.ending, min_steps=len(puzzle.entities) + 1)

    def controls(self, case: Case) -> Sequence[Control]:
        return scripted_players.single_assign_controls(case)

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        puzzle = read_puzzle(brief.prompt)
        max_nodes, look_ahead = _EFFORT[strength]
        search = backtrack(puzzle, max_nodes, look_ahead=look_ahead)
        repairs = (read_allowance(brief.prompt, "Actions") - len(puzzle.entities) - 2) // 2
        yield from scripted_players.act_on_search(
            brief, search, scripted_players.assign_each, repairs, random
        )

    def typing_help(self, brief: Brief) -> str:
        return "Type `assign A red`, `check` or `giveup`, or several at once: `assign A red B blue; check`."
