"""Ways to show that a puzzle has no solution without searching it."""

from ogive.families.puzzles.propagation import Propagator, bits
from ogive.families.puzzles.puzzle import Kind, Puzzle


def refuted_by_propagation(puzzle: Puzzle) -> bool:
    return not Propagator(puzzle).start()


def refuted_by_lookahead(puzzle: Puzzle) -> bool:
    """Whether repeatedly striking out each property whose guess fails at once leaves a contradiction."""
    propagator = Propagator(puzzle)
    domains, before = propagator.start(), 0
    while domains and domains != before:
        before = domains
        for mask in propagator.mask.values():
            for bit in bits(mask):
                if bit & domains and not propagator.narrow(domains, mask ^ bit):
                    domains = propagator.narrow(domains, bit)
    return not domains


def has_clique(puzzle: Puzzle) -> bool:
    """Whether more entities are mutually different than there are properties."""
    different: dict[str, set[str]] = {entity: set() for entity in puzzle.entities}
    for rule in puzzle.constraints:
        if rule.kind is Kind.DIFFERENT:
            different[min(rule.entities)].add(max(rule.entities))

    def holds_clique(candidates: set[str], size: int) -> bool:
        return size == 0 or any(holds_clique(candidates & different[name], size - 1) for name in candidates)

    return holds_clique(set(puzzle.entities), len(puzzle.properties) + 1)
