"""Sharing the switches among three maintenance windows, which is colouring a graph."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import count, islice
from random import Random

from ogive.core.text import counted
from ogive.core.transcripts import Verdict
from ogive.families.inventory.outages.network import LINKS_TO_EACH_COLOUR, Network, balanced_mesh, mesh
from ogive.families.inventory.outages.replies import read_windows, says_none
from ogive.families.inventory.outages.scale import Scale
from ogive.families.inventory.outages.tasks.task import Names, Problem, Task

_QUESTION = (
    "Every device in service must be restarted in one of three maintenance windows, numbered 1, 2 and 3. "
    "Two linked devices must not have the same window. Find such a plan. At least one exists, and any passes."
)
_FORM = (
    "Give every device in service, and no other, as name=window, with commas between. "
    "End with a line of the form ANSWER: <plan>"
)
_WINDOWS = (1, 2, 3)


class Windows(Task):
    name = "windows"
    blank = "<plan>"

    def draw(self, scale: Scale, names: Names, random: Random, *, none: bool) -> Problem:
        if scale.balanced_switches:
            switches = names(scale.balanced_switches)
            links = balanced_mesh(switches, random)
        else:
            switches = names(scale.mesh_switches)
            links = mesh(switches, random, three_colourable=True)
        plan = {switch: _WINDOWS[place % 3] for place, switch in enumerate(switches)}
        return Problem(Network.of(switches, links, {}), _QUESTION, _FORM, _written(plan))

    def solve(self, question: str, network: Network, effort: int | None) -> str:
        plan = _balanced_plan(network) if effort is None else None
        return _written(plan or _tabu_search(network, effort))

    def judge(self, reply: str, network: Network, answer: str) -> Verdict | None:
        if says_none(reply):
            return Verdict.of(False, "It answered none, but there is such a plan.")
        entries = read_windows(reply)
        if not entries:
            return None
        flaw = _flaw(entries, network)
        if flaw:
            return Verdict.of(False, flaw)
        return Verdict.of(True, f"The ends of all {len(network.links)} links have different windows.")

    def wrong_answers(self, network: Network, answer: str) -> Iterator[tuple[str, str]]:
        own = {device: number for number, device in enumerate(network.devices, 1)}
        yield "one window for all", _written(dict.fromkeys(network.devices, 1))
        yield "a window for each device", _written(own)
        yield "a plan for one device", f"{network.devices[0]}=1"
        offers = (_written(dict.fromkeys(network.devices, window)) for window in _WINDOWS)
        yield "every window for every device", ", ".join(offers)
        plan, (one, other) = dict(read_windows(f"ANSWER: {answer}")), network.links[0]
        yield "one device misplaced", _written(plan | {one: plan[other]})
        yield "one device too many", f"{answer}, aa00=1"


def _balanced_plan(network: Network) -> dict[str, int] | None:
    """The plan of a balanced mesh, by linear algebra. None if that does not single one out.

    Give the windows three values that sum to 0. The values of a device's peers then sum to -3 times its own,
    so the plan is an eigenvector of the links' matrix.
    """
    import numpy as np

    links = [[other in network.neighbours[one] for other in network.devices] for one in network.devices]
    values, vectors = np.linalg.eigh(np.array(links, dtype=float))
    rows = vectors[:, np.isclose(values, -LINKS_TO_EACH_COLOUR)]
    # Each device is labelled with the first whose row is the same as its own.
    labels = [int(np.isclose(rows, row).all(axis=1).argmax()) for row in rows]
    if len(set(labels)) != len(_WINDOWS):
        return None
    windows = dict(zip(sorted(set(labels)), _WINDOWS, strict=True))
    plan = {device: windows[label] for device, label in zip(network.devices, labels, strict=True)}
    return None if _flaw(list(plan.items()), network) else plan


def _tabu_search(network: Network, max_moves: int | None) -> dict[str, int]:
    """Moves whichever device removes the most clashes, and for a while does not move it back."""
    random = Random(0)
    plan = {device: random.choice(_WINDOWS) for device in network.devices}
    nearby = {device: Counter(map(plan.get, peers)) for device, peers in network.neighbours.items()}
    barred_until: Counter[tuple[str, int]] = Counter()
    for step in islice(count(), max_moves):
        clashing = [device for device, window in plan.items() if nearby[device][window]]
        if not clashing:
            break
        moves = [(device, window) for device in clashing for window in _WINDOWS if window != plan[device]]
        allowed = [move for move in moves if barred_until[move] <= step] or moves
        random.shuffle(allowed)
        device, window = min(allowed, key=lambda it: nearby[it[0]][it[1]] - nearby[it[0]][plan[it[0]]])
        barred_until[device, plan[device]] = step + len(clashing) * 2 // 3 + random.randint(2, 12)
        for peer in network.neighbours[device]:
            nearby[peer][plan[device]] -= 1
            nearby[peer][window] += 1
        plan[device] = window
    return plan


def _written(plan: Mapping[str, int]) -> str:
    return ", ".join(f"{device}={window}" for device, window in sorted(plan.items()))


def _flaw(entries: list[tuple[str, int]], network: Network) -> str | None:
    plan = dict(entries)
    for device, window in entries:
        if device not in network.neighbours:
            return f"It gives a window to {device}, which is not a device in service."
        if window not in _WINDOWS:
            return f"It puts {device} in window {window}, which does not exist."
        if window != plan[device]:
            return f"It puts {device} in two windows."
    missing = [device for device in network.devices if device not in plan]
    if missing:
        return f"It leaves out {counted(len(missing), 'device')} in service, first {missing[0]}."
    clashes = [link for link in network.links if plan[link[0]] == plan[link[1]]]
    if clashes:
        first = " and ".join(clashes[0])
        return f"The ends of {len(clashes)} of the {len(network.links)} links share a window, first {first}."
    return None
