"""An item bank as it is stored: the format of `bank.json`, which docs/banks.md describes."""

import json
from collections import Counter
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ogive.core.errors import UsageError
from ogive.core.files import decode
from ogive.core.json_encoding import fingerprint
from ogive.core.text import clip

FORMAT = "ogive-bank"
VERSION = 1
TRIALS_BEFORE_STOPPING = 20  # Fewer hold too few checks to show a player that does not fit its bank.
_CURE = "Make one with `ogive calibrate`."

_Share = Annotated[float, Field(ge=0, le=1)]
_LogOdds = Annotated[float, Field(ge=-20, le=20)]
_Factor = Annotated[float, Field(ge=1, le=1000)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class BankPlayer(_Record):
    name: str
    score: Annotated[float, Field(gt=0, lt=1)]  # Over all the items, with missing results predicted.
    weight: Annotated[float, Field(gt=0, le=1)]  # Near-duplicates share a weight of 1.


class BankItem(_Record):
    id: Annotated[str, Field(min_length=1)]
    case: str | None = None  # A digest of the question, where ogive itself played it.
    difficulty: _Share | None  # The score of a player who passes it half the time.
    discrimination: float  # The rise in its log-odds for each unit of ability.
    log_odds: tuple[_LogOdds, ...]  # Of a pass, at each of the bank's abilities.
    loadings: tuple[_LogOdds, ...]  # On each skill that the players show beyond their ability.


class Checkpoint(_Record):
    """How held-out players were estimated from this many items. Errors are root mean squares."""

    items: Annotated[int, Field(ge=1)]
    error: _Share
    subset_error: _Share
    random_error: _Share
    margin: _Share  # The mean half-width of their intervals.
    # An interval reaches this many of the model's standard deviations to each side.
    widening: _Factor
    subset_widening: _Factor

    @property
    def saving(self) -> float | None:
        """The squared error of random items over that of the bank's."""
        return (self.random_error / self.error) ** 2 if self.error else None

    @property
    def random_margin(self) -> float:
        return 1.96 * self.random_error


class BankRecord(_Record):
    format: Literal["ogive-bank"]
    version: Literal[1]
    helps: bool  # If not, items are drawn at random.
    dispersion: Annotated[float, Field(gt=0, le=1)]  # Below 1 where partial scores vary less than passes do.
    abilities: Annotated[tuple[_LogOdds, ...], Field(min_length=2)]  # The log-odds of a score.
    validation: tuple[Checkpoint, ...]
    players: Annotated[tuple[BankPlayer, ...], Field(min_length=1)]
    items: Annotated[tuple[BankItem, ...], Field(min_length=1)]

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(item.id for item in self.items)

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.model_dump(mode="json"))

    @model_validator(mode="after")
    def _check_parts_agree(self) -> Self:
        item, count = Counter(item.id for item in self.items).most_common(1)[0]
        if count > 1:
            raise ValueError(f"the item {clip(item, 40)!r} is listed twice")
        if any(a >= b for a, b in pairwise(self.abilities)):
            raise ValueError("abilities must rise")
        if any(a.items >= b.items for a, b in pairwise(self.validation)):
            raise ValueError("validation must be in order of items")
        if self.helps and not self.validation:
            raise ValueError("a bank that helps needs its validation")
        shape = len(self.abilities), len(self.items[0].loadings)
        for each in self.items:
            if (len(each.log_odds), len(each.loadings)) != shape:
                raise ValueError(f"the item {clip(each.id, 40)!r} has too many or too few numbers")
        return self

    def with_items(self, items: list[BankItem]) -> "BankRecord":
        fields = {name: getattr(self, name) for name in BankRecord.model_fields}
        return BankRecord.model_validate({**fields, "items": items})

    def to_text(self) -> str:
        """JSON, with a line for each checkpoint, player and item."""
        fields = []
        for name, value in self.model_dump(mode="json").items():
            text = json.dumps(value)
            if name in ("validation", "players", "items"):
                text = "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
            fields.append(f'"{name}": {text}')
        return "{\n" + ",\n".join(fields) + "\n}\n"


def read_bank(path: Path) -> BankRecord:
    if not path.is_file():
        raise UsageError(f"There is no bank {path}. Check its path. {_CURE}")
    try:
        fields = json.loads(decode(path.read_bytes())[0])
    except (ValueError, RecursionError):
        raise UsageError(f"{path} is not a bank: it is not whole JSON. {_CURE}") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise UsageError(f'{path} is not a bank: its "format" is not "{FORMAT}". {_CURE}')
    version = fields.get("version")
    if isinstance(version, int) and version > VERSION:
        raise UsageError(f"{path} is a bank of version {version}, from a later ogive. Upgrade ogive.")
    try:
        return BankRecord.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ")
        where = f" at {place}" if place else ""
        raise UsageError(f"{path} is damaged{where}: {problem}. {_CURE}") from None
