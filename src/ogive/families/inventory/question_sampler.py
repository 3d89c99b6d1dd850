"""Draws a tier's questions, in an order that keeps a run of any length balanced on every stratum."""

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
from ogive.families.inventory.islands import Island
from ogive.families.inventory.lint import broken_rules
from ogive.families.inventory.netbox.api import Api
from ogive.families.inventory.plans.plan import Unanswerable, run_plan
from ogive.families.inventory.questions import Question, entities_of, format_answer
from ogive.families.inventory.strata import DOMAIN_MIX, QUESTIONS_PER_TIER, TYPE_MIX, AnswerType, Tier
from ogive.families.inventory.templates import TEMPLATES, Template

_MAX_CANDIDATES = 48  # Sets of values tried for a template on an island. Each costs a server calls.
_MAX_CHOICES = 4  # Suitable questions looked at, in search of an answer that has not come up.
_MAX_NAMES = 25

_K = TypeVar("_K")


class QuestionSampler:
    def __init__(self, api: Api, islands: Sequence[Island], tier: Tier, seed: int) -> None:
        self._api, self._islands, self._tier, self._seed = api, islands, tier, seed
        self._templates = [template for template in TEMPLATES if template.tier is tier]
        self._drawn: list[Question] = []
        self._lock = Lock()
        self._solved: dict[tuple[str, str], Question | None] = {}
        self._candidates = cache(self._draw_candidates)

    def question(self, position: int) -> Question:
        with self._lock:
            while len(self._drawn) <= position:
                self._drawn.append(self._draw_next())
            return self._drawn[position]

    def _draw_next(self) -> Question:
        """A question for the answer type furthest behind its share, then the island, then the domain."""
        drawn, random = self._drawn, self._random(len(self._drawn))
        domains = _shortfalls(DOMAIN_MIX, [question.domain for question in drawn])
        types = _shortfalls(TYPE_MIX, [question.type for question in drawn])
        uses = Counter(question.template for question in drawn)
        templates = sorted(
            random.sample(self._templates, len(self._templates)),
            key=lambda template: uses[template.name] - domains[template.domain],
        )
        for kind in sorted(types, key=types.__getitem__, reverse=True):
            asked_as = AnswerType.LIST if kind is AnswerType.ABSENCE else kind
            for island in self._least_used_islands(kind, random):
                suited = (template for template in templates if template.type is asked_as)
                choices = (self._choose(template, island, kind) for template in suited)
                question = self._least_repeated(choice for choice in choices if choice is not None)
                if question:
                    return question
        raise UsageError(
            f"This inventory gives only {counted(len(drawn), f'distinct {self._tier.label} question')}. "
            "Ask for fewer trials or other levels, or take in more tenants with islands=N."
        )

    def _least_used_islands(self, kind: AnswerType, random: Random) -> list[Island]:
        def so_far(island: Island) -> tuple[int, int]:
            types = [question.type for question in self._drawn if question.island == island.letter]
            return len(types), types.count(kind)

        return sorted(random.sample(self._islands, len(self._islands)), key=so_far)

    def _choose(self, template: Template, island: Island, kind: AnswerType) -> Question | None:
        suitable = (question for question in self._unused(template, island) if question.type is kind)
        if kind is AnswerType.BOOLEAN:
            wanted = self._next_boolean()
            suitable = (question for question in suitable if question.answer.value is wanted)
        return self._least_repeated(islice(suitable, _MAX_CHOICES))

    def _least_repeated(self, questions: Iterable[Question]) -> Question | None:
        """The first whose answer is new to this block of 30, so that a constant reply earns one at most."""
        block = self._drawn[len(self._drawn) // QUESTIONS_PER_TIER * QUESTIONS_PER_TIER :]
        repeats: list[tuple[int, Question]] = []
        for question in questions:
            overlapping = [other for other in block if _overlap(question, other)]
            if not overlapping:
                return question
            repeats.append((len(overlapping), question))
        return min(repeats, key=itemgetter(0))[1] if repeats else None

    def _next_boolean(self) -> bool:
        """The next boolean's answer: each pair has a yes and a no, in a secret order."""
        pair, position = divmod([question.type for question in self._drawn].count(AnswerType.BOOLEAN), 2)
        answers = [True, False]
        if self._random("truth", pair).random() < 0.5:
            answers.reverse()
        return answers[position]

    def _unused(self, template: Template, island: Island) -> Iterator[Question]:
        used = {question.text for question in self._drawn}
        for values in self._candidates(template, island.letter):
            text = template.fill(values)
            if text in used:
                continue
            if (island.letter, text) not in self._solved:
                self._solved[island.letter, text] = self._solve(template, island, values)
            question = self._solved[island.letter, text]
            if question:
                yield question

    def _draw_candidates(self, template: Template, letter: str) -> list[dict[str, str]]:
        island = next(island for island in self._islands if island.letter == letter)
        pools = {blank: island.pools[blank] for blank in template.blanks}
        size = math.prod(map(len, pools.values()))
        candidates = []
        for number in self._random(template.name, letter).sample(range(size), min(size, _MAX_CANDIDATES)):
            values = {}
            for blank, pool in pools.items():
                number, index = divmod(number, len(pool))
                values[blank] = pool[index]
            candidates.append(values)
        return candidates

    def _solve(self, template: Template, island: Island, values: dict[str, str]) -> Question | None:
        """A question with its answer, found through the player's tools and budget, or None if unfair."""
        try:
            answer = run_plan(template.solve(**values), self._api, self._tier.budget)
        except Unanswerable:
            return None
        question = Question(
            name=f"{template.name}({', '.join(values.values())})",
            template=template.name,
            tier=self._tier,
            domain=template.domain,
            type=AnswerType.ABSENCE if answer.value == [] else template.type,
            text=template.fill(values),
            answer=answer,
            reference=format_answer(answer),
            entities=entities_of(answer),
            island=island.letter,
            tenant=island.tenant,
        )
        if len(question.entities) > _MAX_NAMES or any(broken_rules(question)):
            return None
        return question

    def _random(self, *purpose: object) -> Random:
        return Random(f"{self._seed} {self._tier.value} {purpose}")


def _overlap(one: Question, other: Question) -> bool:
    """Whether one reply could earn from both, where that can be avoided."""
    if one.type is not other.type or one.type in (AnswerType.BOOLEAN, AnswerType.ABSENCE):
        return False
    return one.reference == other.reference or not set(one.entities).isdisjoint(other.entities)


def _shortfalls(mix: Mapping[_K, int], so_far: Sequence[_K]) -> dict[_K, float]:
    """How far behind its share each stratum will be, unless the next question goes to it."""
    return {
        stratum: share * (len(so_far) + 1) / QUESTIONS_PER_TIER - so_far.count(stratum)
        for stratum, share in mix.items()
    }
