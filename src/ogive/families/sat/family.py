"""The `sat` and `sat-size` families, which differ only in their dial."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Self

from pydantic import Field, model_validator

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.errors import UsageError
from ogive.core.family import Control, Design, Family, Options, Script, Strength
from ogive.core.moves import Move
from ogive.core.text import counted
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.families.answers import READER_VERSION, read_assignment
from ogive.families.answers.controls import answer_controls, reply_control
from ogive.families.sat.formulas import (
    MAX_VARIABLES,
    MIN_VARIABLES,
    broken_clauses,
    max_ratio,
    satisfiable_formula,
)
from ogive.families.sat.prompt import read_prompt, write_prompt, write_setting
from ogive.families.sat.random_walk import random_walk

_HARDEST_RATIO = 4.26
_CLAUSE_CHECKS = {Strength.WEAK: 900, Strength.MEDIUM: 4200, Strength.STRONG: 18_000}


class _SatBase(Family):
    grader_version = READER_VERSION

    @abstractmethod
    def size(self, level: float) -> tuple[int, int]:
        """The numbers of variables and of clauses at a level."""

    def generate(self, draw: Draw) -> Case:
        variables, clauses = self.size(draw.level)
        formula, solution = satisfiable_formula(variables, clauses, draw.random())
        key = {
            "clauses": list(map(list, formula)),
            "assignment": {f"x{number}": value for number, value in enumerate(solution, 1)},
        }
        return Case(Brief(write_prompt(formula, variables)), key=key)

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        formula, variables = case.key["clauses"], len(case.key["assignment"])
        assignment = read_assignment(transcript.reply, variables)
        if assignment is None:
            return Verdict(
                Outcome.UNREADABLE, 0.0, f"No final answer gives all {variables} switches one value each."
            )
        broken = broken_clauses(formula, list(assignment.values()))
        if not broken:
            return Verdict.of(True, f"All {len(formula)} clauses hold.")
        return Verdict.of(False, f"It breaks {counted(len(broken), 'clause')}, first number {broken[0] + 1}.")

    def controls(self, case: Case) -> Sequence[Control]:
        assignment = case.key["assignment"]
        solution = [assignment[f"x{number}"] for number in range(1, len(assignment) + 1)]
        wrong = list(solution)
        for literal in case.key["clauses"][-1]:
            wrong[abs(literal) - 1] = literal < 0
        return [
            *answer_controls(case.brief.prompt, write_setting(solution), write_setting(wrong)),
            reply_control("a switch left out", Outcome.UNREADABLE, f"ANSWER: {write_setting(solution[:-1])}"),
        ]

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        formula, variables = read_prompt(brief.prompt)
        values = random_walk(formula, variables, _CLAUSE_CHECKS[strength], random)
        yield Move(f"ANSWER: {write_setting(values)}")


class SatOptions(Options):
    variables: int = Field(20, ge=MIN_VARIABLES, le=MAX_VARIABLES, description="The number of switches.")
    low: float = Field(2.0, ge=1, le=7.2, description="The fewest clauses per variable.")
    high: float = Field(5.6, ge=1, le=7.2, description="The most clauses per variable, up to 7.2.")

    @model_validator(mode="after")
    def _has_two_levels(self) -> Self:
        if math.floor(self.high * self.variables + 1e-9) <= math.ceil(self.low * self.variables - 1e-9):
            raise ValueError(
                f"from low={self.low:g} to high={self.high:g} is no range. Raise high or lower low"
            )
        return self


class Sat(_SatBase):
    name = "sat"
    summary = (
        "Search: set switches so that every clause holds, with ever more clauses. "
        "At 20 variables a frontier model passes every level: sat-size reaches it."
    )
    Options = SatOptions
    design = Design(
        harder="Try -f sat-size, which grows the puzzle itself.",
        easier="Try -f sat-size, which starts at 4 switches.",
    )

    def __init__(self, options: SatOptions) -> None:
        super().__init__(options)
        highest = max_ratio(options.variables)
        if options.high > highest:
            raise UsageError(
                f"Almost no formula with {options.variables} variables is satisfiable at {options.high:g} "
                f"clauses per variable. Use sat:variables={options.variables},high={highest:g}, "
                "or fewer variables."
            )
        self.dial = Dial("clauses per variable", options.low, options.high, step=1 / options.variables)

    def size(self, level: float) -> tuple[int, int]:
        return self.options.variables, round(level * self.options.variables)


class SatSizeV1(_SatBase):
    name = "sat-size"
    summary = "Search: set switches so that every clause holds, with ever more switches."
    dial = Dial("variables", MIN_VARIABLES, 150, log=True)
    design = Design(
        harder="Try -f sat-size@2, which has more switches.",
        easier="Try -f digits or -f recall, which need no search and ask for no format.",
    )

    def size(self, level: float) -> tuple[int, int]:
        return round(level), round(level * _HARDEST_RATIO)


class SatSize(SatSizeV1):
    """A longer dial, which is a new version because a schedule's levels follow from the dial."""

    summary = f"{SatSizeV1.summary} Its top level is beyond a frontier model."
    version = 2
    earlier_versions = (SatSizeV1,)
    dial = Dial("variables", MIN_VARIABLES, 250, log=True)
    design = replace(SatSizeV1.design, harder="Try -f oracle, or a lower --max-tokens.")
