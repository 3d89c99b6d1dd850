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
    precedence: int  # The higher wins a tie.


class _Chooser:
    """Finds the entity with the most undecided bits among its neighbours, over its own squared."""

    def __init__(self, entities: list[_Entity], propagator: Propagator) -> None:
        self._propagator = propagator
        self._by_first_bit = {(entity.mask & -entity.mask).bit_length(): entity for entity in entities}
        # With three properties left or more, no entity's priority passes this bound.
        bounded = [(entity.neighbours.bit_count() / 9, entity) for entity in entities]
        self._by_bound = sorted(bounded, key=lambda pair: -pair[0])

    def most_constrained(self, undecided: int) -> _Entity:
        best, chosen = -1.0, self._by_bound[0][1]
        # One with two left nearly always wins, so that few of the others need be looked at.
        pairs = self._propagator.with_two_left(undecided)
        while pairs:
            entity = self._by_first_bit[pairs.bit_length()]
            pairs ^= pairs & entity.mask
            priority = (entity.neighbours & undecided).bit_count() / 4
            if priority > best or (priority == best and entity.precedence > chosen.precedence):
                best, chosen = priority, entity
        for bound, entity in self._by_bound:
            if bound < best:
                break
            choices = (entity.mask & undecided).bit_count()
            if choices > 2:
                priority = (entity.neighbours & undecided).bit_count() / (choices * choices)
                if priority > best or (priority == best and entity.precedence > chosen.precedence):
                    best, chosen = priority, entity
        return chosen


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
        propagator, chooser = self._propagator, self._chooser(Random(order))
        # Each entry holds the domains before a guess, their certain bits, and the bits that it strikes out.
        pending = [(self._start, propagator.certain(self._start), 0)]
        dead_ends = 0
        while pending and dead_ends <= limit:
            domains, certain = propagator.propagate(*pending.pop())
            if not domains:
                dead_ends += 1
                continue
            if domains == certain:
                return ReferenceResult(propagator.assignment(domains), True, dead_ends)
            chosen = chooser.most_constrained(domains ^ certain)
            choices = chosen.choices[::-1] if reverse else chosen.choices
            pending += [(domains, certain, chosen.mask ^ bit) for bit in choices if bit & domains]
        return ReferenceResult(None, not pending, dead_ends)

    def estimate_dead_ends(self, width: int = 30, order: int = 0) -> int:
        """The dead ends in the whole tree of a search that may be far too long to run.

        It goes down the tree a depth at a time and keeps a random `width` of the nodes, which then stand for
        all at that depth. The estimate is unbiased, and exact for a tree that is never wider.
        """
        random, propagator = Random(order), self._propagator
        chooser = self._chooser(random)
        nodes = [self._start] if self._start else []
        weight, dead_ends = 1.0, 0.0
        while nodes:
            guesses = []
            for domains in nodes:
                if undecided := domains ^ propagator.certain(domains):
                    chosen = chooser.most_constrained(undecided)
                    guesses += [(domains, chosen.mask ^ bit) for bit in chosen.choices if bit & domains]
            if len(guesses) > width:
                weight *= len(guesses) / width
                guesses = random.sample(guesses, width)
            narrowed = [propagator.narrow(domains, struck) for domains, struck in guesses]
            dead_ends += weight * narrowed.count(0)
            nodes = [domains for domains in narrowed if domains]
        return round(dead_ends)

    def _chooser(self, random: Random) -> _Chooser:
        puzzle, propagator = self._puzzle, self._propagator
        entities = []
        for place, entity in enumerate(random.sample(puzzle.entities, len(puzzle.entities))):
            choices = [propagator.bit[entity, name] for name in puzzle.properties]
            random.shuffle(choices)
            entities.append(_Entity(propagator.mask[entity], self._neighbours[entity], choices, -place))
        return _Chooser(entities, propagator)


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
