"""Counting the routes between two switches, which is counting the simple paths of a graph."""

import math
import re
from collections.abc import Iterator
from random import Random

from ogive.core.transcripts import Verdict
from ogive.families.inventory.outages.network import Network, mesh
from ogive.families.inventory.outages.scale import Scale
from ogive.families.inventory.outages.tasks.task import Names, Problem, Task
from ogive.families.inventory.plans.plan import Answer
from ogive.families.inventory.reply_scoring import score_reply
from ogive.families.inventory.strata import AnswerType

_QUESTION = (
    "How many routes of at most {links} links lead from device {start} to device {end}? A route is a "
    "sequence of devices in which each is linked to the next, and no device comes twice."
)
_FORM = "Only the exact number passes. End with a line of the form ANSWER: <number>"
_BLANKS = re.compile(r"at most (\d+) links lead from device (\w+) to device (\w+)")


class Routes(Task):
    name = "routes"
    blank = "<number>"

    def draw(self, scale: Scale, names: Names, random: Random, *, none: bool) -> Problem:
        switches = names(scale.mesh_switches)
        network = Network.of(switches, mesh(switches, random, three_colourable=False), {})
        while True:
            start, end = random.sample(switches, 2)
            question = _QUESTION.format(links=scale.route_links, start=start, end=end)
            count = self.solve(question, network, None)
            if count != "0":
                return Problem(network, question, _FORM, count)

    def solve(self, question: str, network: Network, effort: int | None) -> str:
        ((links, start, end),) = _BLANKS.findall(question)
        return str(_count_routes(network, start, end, int(links), math.inf if effort is None else effort))

    def judge(self, reply: str, network: Network, answer: str) -> Verdict | None:
        found = score_reply(reply, AnswerType.COUNT, Answer(int(answer)))
        if found is None:
            return None
        return Verdict.of(found.score == 1, f"Read {found.given}; the number of routes is {answer}.")

    def wrong_answers(self, network: Network, answer: str) -> Iterator[tuple[str, str]]:
        yield "one route too many", str(int(answer) + 1)
        yield "one route too few", str(int(answer) - 1)


def _count_routes(network: Network, start: str, end: str, max_links: int, max_count: float) -> int:
    distances, visited, count = _distances(network, end), set(), 0

    def extend(here: str, links_left: int) -> None:
        nonlocal count
        if here == end:
            count += 1
            return
        visited.add(here)
        for there in network.neighbours[here]:
            if distances.get(there, max_links) < links_left and there not in visited and count < max_count:
                extend(there, links_left - 1)
        visited.remove(here)

    extend(start, max_links)
    return count


def _distances(network: Network, origin: str) -> dict[str, int]:
    distances, queue = {origin: 0}, [origin]
    for here in queue:
        for there in network.neighbours[here]:
            if there not in distances:
                distances[there] = distances[here] + 1
                queue.append(there)
    return distances
