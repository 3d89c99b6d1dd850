"""The reference solver, whose count of dead ends is the measure of how much search a puzzle needs."""

from dataclasses import dataclass
from random import Random

from ogive.families.puzzles.propagation import Propagator
from ogive.families.puzzles.puzzle import Puzzle

ORDERS = (0, 1)  # The seeds of the searches by which a puzzle is measured.


@dataclass(frozen=True)
class ReferenceResult:
    solution: dict[str, str] | None
    decided: bool  # With no solution: whether the search proved that there is none.
    dead_ends: int  # Guesses that propagation refuted.


@dataclass(frozen=True, slots=True)
class _Entity:
    mask: int  # Its bits in the domains.
    neighbours: int  # Those of the entities that share a constraint with it.
    choices: list[int]  # Its bits again, in the order of this search.


class ReferenceSolver:
    """Depth-first search that propagates after every guess.

    It guesses at the entity with few properties left and many undecided neighbours.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle = puzzle
        self._propagator = Propagator(puzzle)
        self._start = self._propagator.start()
        self._neighbours = dict.fromkeys(puzzle.entities, 0)
        for rule in puzzle.constraints:
            named = sum(self._propagator.mask[entity] for entity in rule.entities)
            for entity in rule.entities:
                self._neighbours[entity] |= named

    def search(self, order: int, limit: int, *, reverse: bool = False) -> ReferenceResult:
        """Search until more than `limit` dead ends. `order` seeds the ties and the first guesses."""
        if not self._start:
            return ReferenceResult(None, True, 0)
        propagator = self._propagator
        # Each entry holds the domains before a guess, the bits that it strikes out, and the entities to go.
        pending = [(self._start, 0, self._entities(Random(order)))]
        dead_ends = 0
        while pending and dead_ends <= limit:
            domains, struck, entities = pending.pop()
            domains = propagator.narrow(domains, struck)
            if not domains:
                dead_ends += 1
                continue
            undecided = domains ^ propagator.certain(domains)
            if not undecided:
                return ReferenceResult(propagator.assignment(domains), True, dead_ends)
            entities = [entity for entity in entities if entity.mask & undecided]
            chosen = _most_constrained(entities, undecided)
            choices = chosen.choices[::-1] if reverse else chosen.choices
            pending += [(domains, chosen.mask ^ bit, entities) for bit in choices if bit & domains]
        return ReferenceResult(None, not pending, dead_ends)

    def estimate_dead_ends(self, width: int = 30, order: int = 0) -> int:
        """The dead ends in the whole tree of a search that may be far too long to run.

        It goes down the tree a depth at a time and keeps a random `width` of the nodes, which then stand for
        all at that depth. The estimate is unbiased, and exact for a tree that is never wider.
        """
        random, propagator = Random(order), self._propagator
        entities = self._entities(random)
        nodes = [self._start] if self._start else []
        weight, dead_ends = 1.0, 0.0
        while nodes:
            guesses = []
            for domains in nodes:
                if undecided := domains ^ propagator.certain(domains):
                    chosen = _most_constrained([e for e in entities if e.mask & undecided], undecided)
                    guesses += [(domains, chosen.mask ^ bit) for bit in chosen.choices if bit & domains]
            if len(guesses) > width:
                weight *= len(guesses) / width
                guesses = random.sample(guesses, width)
            narrowed = [propagator.narrow(domains, struck) for domains, struck in guesses]
            dead_ends += weight * narrowed.count(0)
            nodes = [domains for domains in narrowed if domains]
        return round(dead_ends)

    def _entities(self, random: Random) -> list[_Entity]:
        puzzle, propagator = self._puzzle, self._propagator
        entities = []
        for entity in random.sample(puzzle.entities, len(puzzle.entities)):
            choices = [propagator.bit[entity, name] for name in puzzle.properties]
            random.shuffle(choices)
            entities.append(_Entity(propagator.mask[entity], self._neighbours[entity], choices))
        return entities


def _most_constrained(entities: list[_Entity], undecided: int) -> _Entity:
    def priority(entity: _Entity) -> float:
        choices = (entity.mask & undecided).bit_count()
        return (entity.neighbours & undecided).bit_count() / (choices * choices)

    return max(entities, key=priority)


def measure_search(puzzle: Puzzle, min_dead_ends: int, max_dead_ends: int) -> ReferenceResult | None:
    """The least search that the puzzle needs in any of the fixed orders. None if that is outside the band."""
    solver = ReferenceSolver(puzzle)
    searches = []
    for order in ORDERS:
        search = _mean_of_both_directions(solver, order, max_dead_ends)
        if not search.decided or search.dead_ends < min_dead_ends:
            return None
        searches.append(search)
    least = min(searches, key=lambda search: search.dead_ends)
    return least if least.dead_ends <= max_dead_ends else None


def is_undecided_after(puzzle: Puzzle, dead_ends: int) -> bool:
    """Whether the search is still undecided after so many dead ends, in every fixed order."""
    solver = ReferenceSolver(puzzle)
    return not any(solver.search(order, dead_ends).decided for order in ORDERS)


def _mean_of_both_directions(solver: ReferenceSolver, order: int, max_dead_ends: int) -> ReferenceResult:
    """A search with its dead ends averaged both ways, which cancels the luck of an early find."""
    forwards = solver.search(order, max_dead_ends)
    if forwards.solution is None:
        return forwards  # A refutation tries every guess, in either direction.
    backwards = solver.search(order, 2 * max_dead_ends, reverse=True)
    dead_ends = (forwards.dead_ends + backwards.dead_ends) // 2
    return ReferenceResult(forwards.solution, backwards.decided, dead_ends)
