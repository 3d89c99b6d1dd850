"""The `arithmetic` family."""

from collections.abc import Sequence
from random import Random

from pydantic import Field

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Design, Family, Options, Script, Strength
from ogive.core.moves import Move
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.families.answers import READER_VERSION
from ogive.families.answers.controls import answer_controls, reply_control
from ogive.families.answers.integer import integer_verdict, read_integer
from ogive.families.arithmetic.programs import ProgramSize, draw_program, read_prompt, write_prompt
from ogive.families.arithmetic.version1 import ArithmeticV1

_MAX_LEVEL = 2000
# The products of two digits that a baseline typically manages before it stops.
_DIGIT_PRODUCTS = {Strength.WEAK: 90, Strength.MEDIUM: 2500, Strength.STRONG: 60_000}
_EFFORT_SPREAD = 0.5  # In natural-log units, from one trial to the next.


class ArithmeticOptions(Options):
    width: int | None = Field(
        None, ge=2, le=500, description="Fix the digits of the modulus. The dial is then the number of steps."
    )
    registers: int | None = Field(None, ge=1, le=26, description="Fix the number of registers.")


class Arithmetic(Family):
    name = "arithmetic"
    grader_version = READER_VERSION
    summary = "Bookkeeping: follow a chain of modular products, with ever wider numbers and more registers."
    version = 2
    earlier_versions = (ArithmeticV1,)
    Options = ArithmeticOptions
    options: ArithmeticOptions
    design = Design(
        harder="Try a larger width, as in -f arithmetic:width=400.",
        easier="Try -f digits, which starts at one sum and asks for no format.",
    )

    def __init__(self, options: ArithmeticOptions) -> None:
        super().__init__(options)
        self.dial = Dial("steps" if options.width else "level", 1, _MAX_LEVEL, log=True)

    def size(self, level: float) -> ProgramSize:
        if self.options.width:
            steps, width = round(level), self.options.width
        else:
            steps, width = round(level**0.4), round(1 + level**0.7)
        return ProgramSize(steps, width, self.options.registers or steps.bit_length())

    def generate(self, draw: Draw) -> Case:
        size = self.size(draw.level)
        program = draw_program(size, draw.random())
        key = {"answer": program.run(size.steps)}
        return Case(Brief(write_prompt(program)), key=key, tags=size._asdict())

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return integer_verdict(read_integer(transcript.reply), case.key["answer"])

    def controls(self, case: Case) -> Sequence[Control]:
        right, modulus = case.key["answer"], read_prompt(case.brief.prompt).modulus
        return [
            *answer_controls(case.brief.prompt, str(right), str((right + 1) % modulus)),
            reply_control("the result within a longer number", Outcome.WRONG, f"ANSWER: 1{right}"),
            reply_control("the result, not reduced", Outcome.WRONG, f"ANSWER: {right + modulus}"),
        ]

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        """Follows the steps by long multiplication, and gives what it has when its effort ends."""
        program = read_prompt(brief.prompt)
        width = len(str(program.modulus))
        effort = _DIGIT_PRODUCTS[strength] * random.lognormvariate(0, _EFFORT_SPREAD)
        yield Move(f"ANSWER: {program.run(int(effort / (width * (width - 1))))}")
