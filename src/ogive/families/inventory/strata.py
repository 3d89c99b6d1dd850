"""The axes that questions are spread over."""

from enum import IntEnum, StrEnum


class Tier(IntEnum):
    """How an answer is reached, whatever it is about. It is the family's level."""

    SIMPLE = 1  # One object, or one filter.
    MEDIUM = 2  # One join, or one aggregation.
    ADVANCED = 3  # Two or more hops, aggregation with filtering, or reasoning from what is absent.
    EXPERT = 4  # Several of those at once, or a search of a graph.

    @property
    def label(self) -> str:
        return self.name.lower()

    @property
    def budget(self) -> int:
        """The tool calls that a question should take at most."""
        return (3, 7, 12, 20)[self - 1]


class AnswerType(StrEnum):
    COUNT = "count"
    LIST = "list"
    VALUE = "value"
    BOOLEAN = "boolean"
    EXPLANATION = "explanation"
    ABSENCE = "absence"  # Asked just as a list is, but the list is empty.


QUESTIONS_PER_TIER = 30  # In one generated estate. Each of the two mixes below adds up to it.
TYPE_MIX = dict(zip(AnswerType, (8, 7, 6, 4, 3, 2), strict=True))
DOMAIN_MIX = {
    "dcim": 6,
    "ipam": 4,
    "virtualization": 4,
    "tenancy": 4,
    "circuits": 4,
    "power": 4,
    "changelog": 4,
}
