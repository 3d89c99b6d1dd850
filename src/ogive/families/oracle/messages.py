"""How the player is told to query and answer, and how its queries and predictions are read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from ogive.families.answers import undecorated, visible_text
from ogive.families.answers.labels import hedges, offers_another, standing_lines

REMINDER = "Reply with lines of the form QUERY: <input>, or with the ANSWER line."

_INSTRUCTIONS = """\
Predict f at these inputs, which you cannot query: {{{held_out}}}.

You have {budget} queries of other inputs. To make one, write a line of this form and wait for the \
result. One reply may hold several.
QUERY: <input>

To finish, write one line with all your predictions:
ANSWER: {template}"""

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
_MAX_HEADINGS = 2
_RESULT = re.compile(r"f\((\d+)\) = (\d+)")


def write_instructions(held_out: Sequence[int], budget: int) -> str:
    """The end of the prompt: what to predict, and how to query and answer."""
    return _INSTRUCTIONS.format(
        held_out=", ".join(map(str, held_out)),
        budget=budget,
        template=write_template(held_out),
    )


def write_template(held_out: Sequence[int]) -> str:
    return " ".join(f"f({x})=<value>" for x in held_out)


def read_held_out(prompt: str) -> list[int]:
    return [int(x) for x in re.findall(r"f\((\d+)\)=<value>", prompt)]


def read_budget(prompt: str) -> int:
    return int(re.findall(r"You have (\d+) queries", prompt)[0])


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
    """The predictions in the final answer. An input whose value is hedged, or given two ways, has none."""
    lines = standing_lines(reply) or []
    bare = list(takewhile(_BARE.fullmatch, lines))
    if bare:
        values = [int(number) for line in bare for number in _NUMBER.findall(line)]
        rest = lines[len(bare) :]
        if len(values) != len(held_out) or (rest and _offers_alternative(rest[0])):
            return {}
        return dict(zip(held_out, values, strict=True))
    given: dict[int, int | None] = {}
    for number, line in enumerate(lines):
        pairs = [(x, y) for x, y in _pairs(line) if x in held_out]
        if given and _offers_alternative(line):
            return {}
        if len(given) == len(held_out) or (not pairs and (given or number >= _MAX_HEADINGS)):
            break
        for x, y in pairs:
            given[x] = y if given.get(x, y) == y else None
    return {x: y for x, y in given.items() if y is not None}


def _pairs(line: str) -> Iterator[tuple[int, int | None]]:
    """Each input on a line, with its value unless what follows puts that in doubt."""
    line = _ROW.sub(r"\1=", line)
    pairs = list(_PAIR.finditer(line))
    starts = [*(pair.start() for pair in pairs), len(line)]
    for pair, next_start in zip(pairs, starts[1:], strict=True):
        rest = line[pair.end() : next_start].rstrip(" /")
        doubtful = hedges(rest) or _ANOTHER_NUMBER.match(rest)
        yield int(pair["input"]), None if doubtful else int(pair["value"])


def _offers_alternative(line: str) -> bool:
    return offers_another(line) or bool(_OTHERWISE.match(line))
