"""What the player is told, and how its queries and predictions are read."""

import re
from collections.abc import Mapping, Sequence

from ogive.families.answers import answer_texts, undecorated, visible_text
from ogive.families.oracle.functions import Menu

QUERIES = 15
REMINDER = "Reply with QUERY lines or with the ANSWER line."

_PROMPT = """\
A hidden function f takes a whole number from 0 to 99. It starts with v equal to that number, applies \
{steps} in order, and gives v. After every step v is reduced modulo 100. Each step is one of these, and \
may be used again:

- Replace v by 99 - v.
- Halve v, rounding down.
- Add K, with K in {{{0}}}.
- Multiply by K, with K in {{{1}}}.
- If v is even, add K; or if v is odd, add K. K is in {{{2}}}.
- If v is below C, add K; or if v is at least C, add K. C is in {{{3}}} and K is in {{{4}}}.
- Add T[v mod 3], where the table T holds {{{5}}} in a hidden order.
- Add T[0] if v is 0 to 33, T[1] if 34 to 67 and T[2] if 68 to 99, where T holds {{{6}}} \
in a hidden order.

Predict f at these inputs, which you cannot query: {{{7}}}.

You have {queries} queries of other inputs. To make one, write a line of this form and wait for the \
result. One reply may hold several.
QUERY: <input>

To finish, write one line with all your predictions:
ANSWER: {template}"""

_LIST = re.compile(r"\{([\d, ]+)\}")
_DEPTH = re.compile(r"applies (\d+) step")
_QUERY = re.compile(
    r"(?:[-+>#\d.) ]{0,8})query ?:?((?:[ ,;]{0,3}(?:f ?\(|x ?= ?)?-?\d{1,9}\)?)++)\.?", re.IGNORECASE
)
_NUMBER = re.compile(r"-?\d{1,9}")
_PAIR = re.compile(r"(?<![\d.-])(\d{1,2})\)? ?(?:=>?|:|->|→) ?(-?\d{1,9})(?!\d|\.\d| ?(?:or\b|/|[-+*] ?\d))")
_BARE = re.compile(r"[\[(]?\d{1,2}(?:[ ,;]{1,3}\d{1,2})*+[\])]?\.?")
_RESULT = re.compile(r"f\((\d+)\) = (\d+)")


def write_prompt(menu: Menu, depth: int, held_out: Sequence[int]) -> str:
    return _PROMPT.format(
        *(", ".join(map(str, numbers)) for numbers in (*menu, held_out)),
        steps=f"{depth} step{'s' * (depth > 1)}",
        queries=QUERIES,
        template=" ".join(f"f({x})=<value>" for x in held_out),
    )


def read_prompt(prompt: str) -> tuple[Menu, int, tuple[int, ...]]:
    *constants, held_out = (tuple(map(int, found.split(","))) for found in _LIST.findall(prompt))
    return Menu(*constants), int(_DEPTH.findall(prompt)[0]), held_out


def write_result(x: int, y: int) -> str:
    return f"f({x}) = {y}"


def read_results(text: str) -> list[tuple[int, int]]:
    return [(int(x), int(y)) for x, y in _RESULT.findall(text)]


def write_answer(predictions: Mapping[int, int]) -> str:
    return "ANSWER: " + " ".join(f"f({x})={y}" for x, y in predictions.items())


def read_queries(reply: str) -> list[int]:
    lines = (_QUERY.fullmatch(line.strip()) for line in undecorated(visible_text(reply)).splitlines())
    return [int(number) for line in lines if line for number in _NUMBER.findall(line[1])]


def read_predictions(reply: str, held_out: Sequence[int]) -> dict[int, int]:
    """From the last answer that has any. An input that is given two values has none."""
    for answer in reversed(answer_texts(reply)):
        text = answer.strip()
        if _BARE.fullmatch(line := text.partition("\n")[0].strip()):
            values = list(map(int, _NUMBER.findall(line)))
            return dict(zip(held_out, values, strict=True)) if len(values) == len(held_out) else {}
        pairs = {(int(x), int(y)) for x, y in _PAIR.findall(text.partition("\n\n")[0]) if int(x) in held_out}
        if pairs:
            inputs = [x for x, _ in pairs]
            return {x: y for x, y in sorted(pairs) if inputs.count(x) == 1}
    return {}
