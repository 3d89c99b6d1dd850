"""Deals a tier's questions in an order of which every beginning is balanced on all the strata."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from operator import itemgetter
from random import Random
from threading import Lock
from typing import TypeVar

from ogive.core.errors import UsageError
from ogive.core.text import counted
from ogive.families.inventory.lint import broken_rules
from ogive.families.inventory.netbox.api import Api
from ogive.families.inventory.plans import Unanswerable, carry_out
from ogive.families.inventory.questions import Question, entities_of, written
from ogive.families.inventory.strata import DOMAIN_MIX, HAND, TYPE_MIX, AnswerType, Tier
from ogive.families.inventory.survey import Island
from ogive.families.inventory.templates import TEMPLATES, Template

_CANDIDATES = 48  # Fillings tried for a template on an island. Each costs a real server some calls.
_CHOICES = 4  # Fitting questions looked at, in search of an answer that has not come up.
_MAX_NAMES = 25

_K = TypeVar("_K")


class Dealer:
    def __init__(self, api: Api, islands: Sequence[Island], tier: Tier, seed: int) -> None:
        self._api, self._islands, self._tier, self._seed = api, islands, tier, seed
        self._templates = [template for template in TEMPLATES if template.tier is tier]
        self._dealt: list[Question] = []
        self._lock = Lock()
        self._solved: dict[tuple[str, str], Question | None] = {}
        self._fillings = cache(self._fill)

    def question(self, position: int) -> Question:
        with self._lock:
            while len(self._dealt) <= position:
                self._dealt.append(self._next())
            return self._dealt[position]

    def _next(self) -> Question:
        """The answer type that is furthest behind its share, then the island, then the domain."""
        dealt, random = self._dealt, self._random(len(self._dealt))
        domains = _shortfalls(DOMAIN_MIX, [question.domain for question in dealt])
        types = _shortfalls(TYPE_MIX, [question.type for question in dealt])
        uses = Counter(question.template for question in dealt)
        templates = sorted(
            random.sample(self._templates, len(self._templates)),
            key=lambda template: uses[template.name] - domains[template.domain],
        )
        for kind in sorted(types, key=types.__getitem__, reverse=True):
            asked_as = AnswerType.LIST if kind is AnswerType.ABSENCE else kind
            for island in self._neediest_islands(kind, random):
                suited = (template for template in templates if template.type is asked_as)
                if question := self._freshest(self._choose(template, island, kind) for template in suited):
                    return question
        raise UsageError(
            f"This inventory gives only {counted(len(dealt), f'distinct {self._tier.label} question')}. "
            "Ask for fewer trials or other levels, or take in more tenants with islands=N."
        )

    def _neediest_islands(self, kind: AnswerType, random: Random) -> list[Island]:
        def had(island: Island) -> tuple[int, int]:
            own = [question for question in self._dealt if question.island == island.letter]
            return len(own), sum(question.type is kind for question in own)

        return sorted(random.sample(self._islands, len(self._islands)), key=had)

    def _choose(self, template: Template, island: Island, kind: AnswerType) -> Question | None:
        fitting = (
            question
            for question in self._unused(template, island)
            if question.type is kind
            and (kind is not AnswerType.BOOLEAN or question.answer.value is self._truth())
        )
        return self._freshest(islice(fitting, _CHOICES))

    def _freshest(self, questions: Iterable[Question | None]) -> Question | None:
        """The first whose answer is new to this hand, so that a constant reply earns one question in it."""
        hand = self._dealt[len(self._dealt) // HAND * HAND :]
        repeats: list[tuple[int, Question]] = []
        for question in filter(None, questions):
            count = sum(_overlap(question, other) for other in hand)
            if not count:
                return question
            repeats.append((count, question))
        return min(repeats, key=itemgetter(0))[1] if repeats else None

    def _truth(self) -> bool:
        """The next boolean's answer: each pair has a yes and a no, in a secret order."""
        pair, second = divmod(sum(question.type is AnswerType.BOOLEAN for question in self._dealt), 2)
        return (self._random("truth", pair).random() < 0.5) == bool(second)

    def _unused(self, template: Template, island: Island) -> Iterator[Question]:
        used = {question.text for question in self._dealt}
        for values in self._fillings(template, island.letter):
            if (text := template.write(values)) not in used:
                if (island.letter, text) not in self._solved:
                    self._solved[island.letter, text] = self._solve(template, island, values)
                if question := self._solved[island.letter, text]:
                    yield question

    def _fill(self, template: Template, letter: str) -> list[dict[str, str]]:
        island = next(island for island in self._islands if island.letter == letter)
        pools = {blank: island.pools[blank] for blank in template.blanks}
        size = math.prod(map(len, pools.values()))
        fillings = []
        for number in self._random(template.name, letter).sample(range(size), min(size, _CANDIDATES)):
            values = {}
            for blank, pool in pools.items():
                number, place = divmod(number, len(pool))
                values[blank] = pool[place]
            fillings.append(values)
        return fillings

    def _solve(self, template: Template, island: Island, values: dict[str, str]) -> Question | None:
        """The reference answer comes through the player's own tools, within the player's budget."""
        try:
            answer = carry_out(template.solve(**values), self._api, self._tier.budget)
        except Unanswerable:
            return None
        question = Question(
            name=f"{template.name}({', '.join(values.values())})",
            template=template.name,
            tier=self._tier,
            domain=template.domain,
            type=AnswerType.ABSENCE if answer.value == [] else template.type,
            text=template.write(values),
            answer=answer,
            reference=written(answer),
            entities=entities_of(answer),
            island=island.letter,
            tenant=island.tenant,
        )
        return None if len(question.entities) > _MAX_NAMES or any(broken_rules(question)) else question

    def _random(self, *purpose: object) -> Random:
        return Random(f"{self._seed} {self._tier.value} {purpose}")


def _overlap(one: Question, other: Question) -> bool:
    """Whether one reply could earn from both, where that can be avoided."""
    if one.type is not other.type or one.type in (AnswerType.BOOLEAN, AnswerType.ABSENCE):
        return False
    return one.reference == other.reference or not set(one.entities).isdisjoint(other.entities)


def _shortfalls(mix: Mapping[_K, int], had: Sequence[_K]) -> dict[_K, float]:
    """How far behind its share each stratum will be, unless the next question goes to it."""
    return {stratum: share * (len(had) + 1) / HAND - had.count(stratum) for stratum, share in mix.items()}
