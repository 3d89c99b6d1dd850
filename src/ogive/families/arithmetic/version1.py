"""Version 1 of `arithmetic`: a long chain of easy sums on one number, modulo 1000."""

import re
from collections.abc import Sequence
from random import Random

from ogive.core.cases import Brief, Case, Dial, Draw
from ogive.core.family import Control, Design, Family, Script, Strength
from ogive.core.moves import Move
from ogive.core.text import counted
from ogive.core.transcripts import Outcome, Transcript, Verdict
from ogive.families.answers import READER_VERSION
from ogive.families.answers.controls import answer_controls, reply_control
from ogive.families.answers.integer import integer_verdict, read_integer

_MODULUS = 1000
# These share no factor with the modulus, so every step is one to one and no slip can cancel out.
_MULTIPLIERS = (3, 7, 9)
_VERBS = ("Add", "Subtract", "Multiply by")

_PROMPT = """\
Start with the number {start}, and apply the {steps} below in order.
Work modulo 1000: after each step, add or subtract 1000 as often as it takes to bring the number into the \
range 0 to 999.

{lines}

End your reply with one line that gives the final number, in this form:
ANSWER: <number>"""

_STEP = re.compile(rf"^\d+\. ({'|'.join(_VERBS)}) (\d+)\.$", re.MULTILINE)

# The additions that a baseline typically manages before it stops.
_ADDITIONS = {Strength.WEAK: 18, Strength.MEDIUM: 130, Strength.STRONG: 900}
_EFFORT_SPREAD = 0.5  # In natural-log units, from one trial to the next.


def _apply(value: int, verb: str, operand: int) -> int:
    if verb == "Multiply by":
        return value * operand % _MODULUS
    if verb == "Add":
        return (value + operand) % _MODULUS
    return (value - operand) % _MODULUS


def _draw_step(value: int, random: Random) -> tuple[str, int]:
    """A step that changes `value`, so that skipping it is a slip too."""
    while True:
        verb, share = _VERBS[int(random.random() * len(_VERBS))], random.random()
        if verb == "Multiply by":
            operand = _MULTIPLIERS[int(share * len(_MULTIPLIERS))]
        else:
            operand = 2 + int(share * 98)
        if _apply(value, verb, operand) != value:
            return verb, operand


class ArithmeticV1(Family):
    name = "arithmetic"
    grader_version = READER_VERSION
    summary = "Bookkeeping: follow a chain of easy sums, ever longer."
    dial = Dial("steps", 1, 2000, log=True)
    design = Design(
        harder="Try -f arithmetic@2, whose numbers grow wider.",
        easier="Try -f digits, which starts at one sum and asks for no format.",
    )

    def generate(self, draw: Draw) -> Case:
        random, steps = draw.random(), round(draw.level)
        value = start = int(random.random() * _MODULUS)
        lines = []
        for number in range(1, steps + 1):
            verb, operand = _draw_step(value, random)
            value = _apply(value, verb, operand)
            lines.append(f"{number}. {verb} {operand}.")
        prompt = _PROMPT.format(start=start, steps=counted(steps, "step"), lines="\n".join(lines))
        return Case(Brief(prompt), key={"answer": value})

    def grade(self, case: Case, transcript: Transcript) -> Verdict:
        return integer_verdict(read_integer(transcript.reply), case.key["answer"])

    def controls(self, case: Case) -> Sequence[Control]:
        right = case.key["answer"]
        return [
            *answer_controls(case.brief.prompt, str(right), str((right + 1) % _MODULUS)),
            reply_control("the result within a longer number", Outcome.WRONG, f"ANSWER: 1{right}"),
        ]

    def baseline(self, strength: Strength, brief: Brief, random: Random) -> Script:
        """Follows the steps, multiplying by repeated addition, and gives what it has when its effort ends."""
        effort = _ADDITIONS[strength] * random.lognormvariate(0, _EFFORT_SPREAD)
        value = int(re.findall(r"Start with the number (\d+)", brief.prompt)[0])
        for step in _STEP.finditer(brief.prompt):
            verb, operand = step[1], int(step[2])
            effort -= operand - 1 if verb == "Multiply by" else 1
            if effort < 0:
                break
            value = _apply(value, verb, operand)
        yield Move(f"ANSWER: {value}")
