"""Finding the faulty servers from each switch's number of alarms, which is solving equations in 0 and 1."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations, cycle
from random import Random

from ogive.core.transcripts import Verdict
from ogive.families.inventory.outages.network import Link, Network, rewired
from ogive.families.inventory.outages.replies import read_names, says_none
from ogive.families.inventory.outages.scale import Scale
from ogive.families.inventory.outages.tasks.task import NONE, Names, Problem, Task

_QUESTION = (
    "Some of the servers in service are thought to be faulty, and NetBox does not record which. Each switch "
    "in service should raise one alarm for each faulty server that it is linked to, and its description "
    "field gives its number of alarms. Find a set of servers in service that, if they were the faulty ones, "
    "would give each switch in service exactly its number. Any such set passes, and {existence}."
)
_FORM = "Give the servers' names, with commas between. {if_none}End with a line of the form ANSWER: <names>"
_IF_NONE = "If there is no such set, write none for the names. "
_SERVERS_PER_SWITCH = 6
# Half the switches have each. Even numbers leave a local search no gentle slope towards the answer.
_FEW, _MANY = 2, 4


class Alarms(Task):
    name = "alarms"
    may_be_none = True
    blank = "<names>"

    def draw(self, scale: Scale, names: Names, random: Random, *, none: bool) -> Problem:
        """The switches are secretly in two groups. Each server has two links to one, and one to the other.

        So the large group must have twice the alarms of the small one, whichever servers are faulty.
        """
        count = scale.fabric_switches
        large, small, faulty, sound = names(count * 2 // 3), names(count // 3), names(count), names(count)
        alarms: dict[str, int] = {}
        links = []
        for group in (large, small):
            own = dict(zip(group, cycle((_FEW, _MANY))))
            quiet = {switch: _SERVERS_PER_SWITCH - number for switch, number in own.items()}
            links += _random_links(own, faulty, random) + _random_links(quiet, sound, random)
            alarms |= own
        if none:  # This breaks the proportion, and changes nothing else.
            alarms[large[0]], alarms[small[1]] = _MANY, _FEW
        network = Network.of([*alarms, *faulty, *sound], links, alarms)
        existence = "there may be none" if scale.offers_none else "at least one exists"
        form = _FORM.format(if_none=_IF_NONE if scale.offers_none else "")
        return Problem(
            network, _QUESTION.format(existence=existence), form, NONE if none else _written(faulty)
        )

    def solve(self, question: str, network: Network, effort: int | None) -> str:
        faulty = _search(network, effort) if _has_fractional_solution(network) else None
        return NONE if faulty is None else _written(faulty)

    def judge(self, reply: str, network: Network, answer: str) -> Verdict | None:
        if says_none(reply):
            truth = "and there is no such set" if answer == NONE else "but there is such a set"
            return Verdict.of(answer == NONE, f"It answered none, {truth}.")
        given = read_names(reply)
        if not given:
            return None
        flaw = _flaw(given, network)
        if flaw:
            return Verdict.of(False, f"{flaw} There is no such set." if answer == NONE else flaw)
        return Verdict.of(True, f"These servers explain the alarms of all {len(network.alarms)} switches.")

    def wrong_answers(self, network: Network, answer: str) -> Iterator[tuple[str, str]]:
        yield "every server", _written(network.servers)
        yield "the switches", _written(network.alarms)
        if answer != NONE:
            first, *rest = answer.split(", ")
            sound = next(server for server in network.servers if server not in (first, *rest))
            yield "one server too few", _written(rest)
            yield "one server too many", f"{answer}, {sound}"
            yield "a name that is no server's", f"{answer}, aa00"


def _random_links(link_counts: Mapping[str, int], servers: Sequence[str], random: Random) -> list[Link]:
    """Links that give each switch its number of these servers, and each server an equal share."""
    ends = [switch for switch, count in link_counts.items() for _ in range(count)]
    links = list(zip(ends, cycle(servers)))
    return rewired(links, random, lambda switch, server: True, two_sided=True)


def _has_fractional_solution(network: Network) -> bool:
    """Whether the switches' equations agree at all, were a server allowed to be partly faulty."""
    import numpy as np

    rows = [
        [*(server in network.neighbours[switch] for server in network.servers), count]
        for switch, count in network.alarms.items()
    ]
    equations = np.array(rows, dtype=float)
    return bool(np.linalg.matrix_rank(equations) == np.linalg.matrix_rank(equations[:, :-1]))


def _search(network: Network, max_conflicts: int | None) -> list[str] | None:
    """The faulty servers, or None if a SAT solver finds that there are none such, or gives up."""
    from pysat.solvers import Minisat22

    numbers = {server: number for number, server in enumerate(network.servers, 1)}
    with Minisat22() as solver:
        for switch, count in network.alarms.items():
            linked = [numbers[server] for server in network.neighbours[switch]]
            solver.append_formula(list(combinations(linked, len(linked) - count + 1)))
            solver.append_formula(list(combinations([-number for number in linked], count + 1)))
        if max_conflicts is not None:
            solver.conf_budget(max_conflicts)
        # Only this way of solving lets other threads run meanwhile.
        if not solver.solve_limited(expect_interrupt=True):
            return None
        true = set(solver.get_model())
    return [server for server, number in numbers.items() if number in true]


def _written(servers: Collection[str]) -> str:
    return ", ".join(sorted(servers))


def _flaw(given: set[str], network: Network) -> str | None:
    strangers = sorted(given.difference(network.servers))
    if strangers:
        return f"It names {strangers[0]}, which is not a server in service."
    unexplained = [
        switch
        for switch, count in network.alarms.items()
        if len(given.intersection(network.neighbours[switch])) != count
    ]
    if unexplained:
        share = f"{len(unexplained)} of the {len(network.alarms)} switches"
        return f"It gives the wrong number of alarms at {share}, first {unexplained[0]}."
    return None
