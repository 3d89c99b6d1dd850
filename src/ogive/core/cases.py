"""A case, and the dial and seed that it is drawn from."""

import hashlib
import hmac
import json
import math
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random
from typing import SupportsFloat

from ogive.core.errors import UsageError
from ogive.core.json_encoding import blob_digest, fingerprint, text_fingerprint, to_json
from ogive.core.moves import Json, Tool

_MAX_LEVELS = 121


@dataclass(frozen=True)
class Dial:
    """A family's difficulty setting: the multiples of `step` from `low` to `high`."""

    name: str
    low: float
    high: float
    step: float = 1
    log: bool = False

    def __post_init__(self) -> None:
        if not (-math.inf < self.low <= self.high < math.inf and self.step > 0) or (
            self.log and self.low <= 0
        ):
            raise UsageError(
                f"The dial {self.name} cannot run from {self.low!r} to {self.high!r} in steps of "
                f"{self.step!r}. Give the lower end first, and keep a step or a logarithmic dial above 0."
            )
        if not self.low - 1e-9 <= self.snap(self.low) <= self.high + 1e-9:
            raise UsageError(
                f"The dial {self.name} has no multiple of {self.step:g} from {self.low:g} to {self.high:g}. "
                "Give it a smaller step."
            )

    def snap(self, level: float) -> float:
        """The nearest level that exists: an int on a dial of whole steps."""
        first, last = math.ceil(self.low / self.step - 1e-9), math.floor(self.high / self.step + 1e-9)
        nearest = min(max(round(level / self.step), first), last) * self.step
        return round(nearest) if float(self.step).is_integer() else round(nearest, 9)

    def check(self, level: float) -> float:
        """A level that a user named, snapped; an error if it is off the dial."""
        span = f"the dial ({self.name}) runs from {self.low:g} to {self.high:g}"
        if not isinstance(level, SupportsFloat):
            raise UsageError(f"Level {level!r} is not a number. Give one: {span}.")
        if not self.low - 1e-9 <= level <= self.high + 1e-9:
            raise UsageError(f"Level {level:g} is off the dial: {span}. Choose a level in that range.")
        snapped = self.snap(level)
        if isinstance(snapped, int) and snapped != level:
            raise UsageError(
                f"Level {level:g} does not exist: {span} in steps of {self.step:g}. Try {snapped}."
            )
        return snapped

    def spread(self, count: int) -> tuple[float, ...]:
        """Up to `count` distinct levels, evenly spaced on the dial's own scale."""
        shares = [i / max(count - 1, 1) for i in range(count)]
        if self.log:
            points = [self.low * (self.high / self.low) ** share for share in shares]
        else:
            points = [self.low + (self.high - self.low) * share for share in shares]
        return tuple(dict.fromkeys(map(self.snap, points)))

    def levels(self) -> tuple[float, ...]:
        """The levels that a search chooses among: all of them, or an even sample of a long dial."""
        return self.spread(_MAX_LEVELS)


def has_levels(dial: Dial) -> bool:
    """Whether there is more than one. It is no method, since those of `Dial` are public."""
    return dial.low < dial.high


@dataclass(frozen=True)
class Draw:
    """Which case to generate. A generator takes all its randomness from here."""

    level: float
    index: int
    seed: int  # This case's own.
    deck: int  # The same for all of a family's cases in one study, for what they share.

    @classmethod
    def of(cls, secret: str, family: str, version: int, level: float, index: int) -> "Draw":
        seed = _keyed_digest(secret, f"{_message_start(family, version)}, {float(level)!r}, {index}]")
        return cls(level, index, seed, _deck(secret, family, version))

    def random(self) -> Random:
        return Random(self.seed)


def keyed_seed(secret: str, *parts: object) -> int:
    """A 128-bit seed that reveals neither the secret nor any neighbouring seed."""
    return _keyed_digest(secret, json.dumps(parts))


def _keyed_digest(secret: str, message: str) -> int:
    digest = _keyed_hash(secret).copy()
    digest.update(message.encode())
    return int.from_bytes(digest.digest()[:16])


@lru_cache(maxsize=64)
def _keyed_hash(secret: str) -> hmac.HMAC:
    return hmac.new(secret.encode(errors="replace"), digestmod="sha256")


# A training loop draws millions of cases that differ only in their level and index.
_deck = lru_cache(maxsize=64)(keyed_seed)


@lru_cache(maxsize=64)
def _message_start(family: str, version: int) -> str:
    """The JSON that `keyed_seed` would digest for a case, up to its level and index."""
    return json.dumps([family, version]).removesuffix("]")


@dataclass(frozen=True)
class Brief:
    """The public part of a case: everything that the player is told."""

    prompt: str
    tools: tuple[Tool, ...] = ()

    def followed_by(self, paragraph: str) -> "Brief":
        return Brief(f"{self.prompt}\n\n{paragraph}", self.tools) if paragraph else self


@dataclass(frozen=True)
class Case:
    """One frozen instance of a family."""

    brief: Brief
    world: Json = field(default_factory=dict)  # Hidden, and reached through tools.
    key: Json = field(default_factory=dict)  # What it is graded against. The player never sees it.
    tags: Json = field(default_factory=dict)  # Scalars to group trials by. The player never sees them.

    def identify(self, draw: Draw) -> str:
        """The id that this case has in every study that draws it."""
        if self.brief.tools != () or self.world != {}:
            return fingerprint([draw.seed, self.brief, self.world])
        # The same JSON, written several times faster.
        return text_fingerprint(
            f'[{draw.seed}, {{"prompt": {json.dumps(self.brief.prompt)}, "tools": []}}, {{}}]'
        )

    def content(self) -> str:
        """Equal for cases that are the same to a player, whatever their draws."""
        return content_id(*(blob_digest(to_json(part).encode()) for part in (self.brief, self.world)))


def content_id(brief: bytes, world: bytes) -> str:
    """`Case.content`, from the digests that the store already holds."""
    return hashlib.sha256(brief + world).hexdigest()[:16]


@dataclass(frozen=True)
class Item:
    """An entry in the catalogue of a family whose cases are listed and not drawn."""

    name: str  # Stable across edits.
    level: float
    index: int  # Below 2**63, and different whenever the item's content is.
    # If it has any, they replace those of its stored case, so that regrouping cases costs no trial.
    tags: Json = field(default_factory=dict, compare=False)
