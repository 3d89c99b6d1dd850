"""What the player is told, and how its queries and predictions are read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile, zip_longest

from ogive.core.text import counted
from ogive.families.answers import undecorated, visible_text
from ogive.families.answers.labels import hedges, offers_another, standing_lines
from ogive.families.oracle.functions import Menu

QUERIES = 15
REMINDER = "Reply with lines of the form QUERY: <input>, or with the ANSWER line."

_PROMPT = """\
A hidden function f takes a whole number from 0 to 99. It starts with v equal to that number, applies \
{steps} in order, and gives v. After every step v is reduced modulo 100. Each step is one of these, and \
may be used again, with other constants or another order of its table:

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
_INPUT = r"(?:f ?\(|x ?= ?)?-?\d{1,9}+(?!\.?\d)\)?+"
_INPUTS = rf"[<\[]?(?P<inputs>{_INPUT}(?>(?:(?:,? and |[ ,;]{{1,3}}){_INPUT})*))[>\]]?+"
# The label opens a line, or is in capitals and follows no word. With a result after it, it recalls a query.
_QUERY = re.compile(
    rf"(?:(?<![a-z] )QUERY|^[\W\d]{{0,8}}(?i:query)) ?:\s?{_INPUTS}(?! ?(?:[=→⇒:]|->|-\d))", re.MULTILINE
)
_UNPUNCTUATED_QUERY = re.compile(rf"^query {_INPUTS}\.?$", re.MULTILINE | re.IGNORECASE)
_NUMBER = re.compile(r"-?\d{1,9}")
_PAIR = re.compile(
    r"(?:f ?\( ?|(?<![\d.-]))(?P<input>\d{1,2})(?: ?\)|[\"'])? ?&? ?(?:=>?|:|->|→) ?[\"'<\[]?"
    r"(?:\d{1,9}(?: ?[-+×/] ?\d{1,9}){1,9} ?= ?)?(?P<value>-?\d{1,9}+)[\"'>\]]?"
)
_ROW = re.compile(r"^\|? ?(f ?\(\d{1,2}\)|\d{1,2}) ?\| ?(?=\d)")
_BARE = re.compile(r"[\[(]?\d{1,2}(?>(?:[ ,;]{1,3}\d{1,2})*)[\])]?[.,]?")
_ANOTHER_NUMBER = re.compile(r"\W{0,4}\d")
_OTHERWISE = re.compile(r"\W{0,4}(?:or|alternatively)\W{1,3}f ?\(", re.IGNORECASE)
_MOST_HEADINGS = 2
_RESULT = re.compile(r"f\((\d+)\) = (\d+)")


def write_prompt(menu: Menu, depth: int, held_out: Sequence[int]) -> str:
    return _PROMPT.format(
        *(", ".join(map(str, numbers)) for numbers in (*menu, held_out)),
        steps=counted(depth, "step"),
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
    text = undecorated(visible_text(reply))
    # Beside a proper query, a line such as "Query 3" is a heading.
    found = _QUERY.findall(text) or _UNPUNCTUATED_QUERY.findall(text)
    return [int(number) for inputs in found for number in _NUMBER.findall(inputs)]


def ends_with_queries(reply: str) -> bool:
    """Whether queries follow its answer, which makes that a draft."""
    return bool(read_queries("\n".join(standing_lines(reply) or ())))


def read_predictions(reply: str, held_out: Sequence[int]) -> dict[int, int]:
    """From the answer that stands. An input whose value is hedged, or given two ways, has none."""
    lines = standing_lines(reply) or []
    if bare := list(takewhile(_BARE.fullmatch, lines)):
        values = [int(number) for line in bare for number in _NUMBER.findall(line)]
        firm = len(values) == len(held_out) and not any(map(_is_rival, lines[len(bare) :][:1]))
        return dict(zip(held_out, values, strict=True)) if firm else {}
    given: dict[int, int | None] = {}
    for number, line in enumerate(lines):
        pairs = [(x, y) for x, y in _pairs(line) if x in held_out]
        if given and _is_rival(line):
            return {}
        if len(given) == len(held_out) or (not pairs and (given or number >= _MOST_HEADINGS)):
            break
        for x, y in pairs:
            given[x] = y if given.get(x, y) == y else None
    return {x: y for x, y in given.items() if y is not None}


def _pairs(line: str) -> Iterator[tuple[int, int | None]]:
    """Each input on a line, with its value unless what follows puts that in doubt."""
    line = _ROW.sub(r"\1=", line)
    pairs = list(_PAIR.finditer(line))
    for pair, following in zip_longest(pairs, pairs[1:]):
        rest = line[pair.end() : following.start() if following else None].rstrip(" /")
        doubtful = hedges(rest) or _ANOTHER_NUMBER.match(rest)
        yield int(pair["input"]), None if doubtful else int(pair["value"])


def _is_rival(line: str) -> bool:
    return offers_another(line) or bool(_OTHERWISE.match(line))
