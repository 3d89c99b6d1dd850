"""The key-value lines of a case, and its prompt."""

import math
import re
from dataclasses import dataclass
from itertools import cycle
from random import Random
from string import ascii_lowercase, ascii_uppercase

from ogive.families.answers.sentences import FIRST_TERM
from ogive.families.random_numbers import distinct_below

# A key is one word from each list. Keys share words, so a line is found only by matching all four.
_QUALITIES = """
    big small old new long short wide thin heavy light soft hard warm cold dry wet clean dirty round
    flat sharp smooth rough quiet loud cheap rare plain fancy empty full broken hidden lost lucky
    strange simple strong weak tall tiny huge bright dark fresh famous ancient modern
"""
_COLOURS = "red blue green yellow purple orange black white brown pink gray golden"
_MATERIALS = """
    silver copper iron steel wooden glass paper stone plastic rubber leather cotton wool silk
    clay marble brass bronze tin velvet amber ivory crystal coral jade pearl wax straw bamboo brick
    concrete nylon linen canvas foam metal
"""
_THINGS = """
    apple boat book bottle box bridge button cage candle car chair clock coat cup desk door drum
    flag fork gate hammer hat horse house jar kite ladder lamp mask mirror pen piano plate ring
    robot rocket rope shoe spoon table tent tiger tower train truck vase wheel window
"""
_WORDS = [words.split() for words in (_QUALITIES, _COLOURS, _MATERIALS, _THINGS)]
_POSSIBLE_KEYS_PER_LINE = 1.5
MIN_CODE, _CODES = 100_000, 900_000

_LINE = re.compile(r"^The code of the ([a-z ]+?) is (?:the code of the )?([a-z \d]+)\.$", re.MULTILINE)
_RUN_OF_LINES = re.compile(r"(?>(?:The code (?:of|for) the [a-z *]{1,80}+\d*+[.*]*+[\s*-]*+)+)")
_QUESTION = re.compile(r"What is the code of the ([a-z ]+)\?")
_LOWER_CASE = str.maketrans(ascii_uppercase, ascii_lowercase)  # Unlike `lower`, it keeps a text's length.


@dataclass(frozen=True)
class Listing:
    entries: dict[str, str]  # In the prompt's order: each key's code, or the key whose code it shares.
    asked: str

    def chain(self) -> list[str]:
        """The keys that lead from the question to its code."""
        keys = [self.asked]
        while self.entries[keys[-1]] in self.entries:
            keys.append(self.entries[keys[-1]])
        return keys

    def answer(self) -> int:
        return int(self.entries[self.chain()[-1]])


def draw_listing(lines: int, hops: int, random: Random) -> Listing:
    """A listing in which every line is in a chain, so that only its keys set the asked one apart."""
    keys = _draw_keys(lines, random)
    codes = distinct_below(_CODES, lines, random)
    values = [str(MIN_CODE + code) for code in codes]
    if hops > 1:
        for place in range(lines - 1):
            if place % hops != hops - 1:
                values[place] = keys[place + 1]
    order = distinct_below(lines, lines, random)
    return Listing({keys[place]: values[place] for place in order}, asked=keys[0])


def _draw_keys(lines: int, random: Random) -> list[str]:
    """Keys made of as few words as will do, so that near misses are common at every length."""
    sizes = [2] * len(_WORDS)
    growing = cycle(range(len(_WORDS)))
    while math.prod(sizes) < _POSSIBLE_KEYS_PER_LINE * lines:
        index = next(growing)
        sizes[index] = min(sizes[index] + 1, len(_WORDS[index]))
    qualities, colours, materials, things = (
        [words[place] for place in distinct_below(len(words), size, random)]
        for words, size in zip(_WORDS, sizes, strict=True)
    )
    starts = [f"{quality} {colour} " for colour in colours for quality in qualities]
    ends = [f"{material} {thing}" for thing in things for material in materials]
    numbers, count = distinct_below(math.prod(sizes), lines, random), len(starts)
    return [starts[number % count] + ends[number // count] for number in numbers]


def statement(key: str, value: str) -> str:
    return f"The code of the {key} is {value}."


def write_prompt(listing: Listing) -> str:
    lines = []
    for key, value in listing.entries.items():
        if not value.isdigit():
            value = f"the code of the {value}"
        lines.append(statement(key, value))
    return "\n".join([*lines, "", f"What is the code of the {listing.asked}?"])


def without_copied_lines(reply: str) -> str:
    """A reply with any run of lines that give different codes cut down to those codes.

    To copy lines out is not to choose one, so none of them may read as a statement of the answer.
    """

    def shortened(run: re.Match[str]) -> str:
        codes = dict.fromkeys(re.findall(r"\d+", run[0]))
        if len(codes) <= 1:
            return run[0]
        return f"Lines with {' and '.join(codes)}.\n"

    return _RUN_OF_LINES.sub(shortened, reply)


def asked_key(prompt: str) -> str:
    return str(_QUESTION.findall(prompt, prompt.rfind("\n") + 1)[0])


def with_key_masked(key: str, sentence: str) -> str:
    """`QuestionTerms.mask`, for the key in any letter case."""
    pieces, start = [], 0
    for other in sentence.translate(_LOWER_CASE).split(key):
        pieces.append(sentence[start : start + len(other)])
        start += len(other) + len(key)
    return (FIRST_TERM * len(key)).join(pieces)


def read_prompt(prompt: str) -> Listing:
    return Listing(dict(_LINE.findall(prompt)), asked_key(prompt))
