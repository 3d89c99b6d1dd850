"""Groups a row's cases into deals, so that repeats and clusters count as one observation each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ogive.core.duel_records import Deal
from ogive.core.family import draw_for
from ogive.core.plugin_exits import exits_refused
from ogive.core.study_records import Slot
from ogive.engine.plan import RowPlan
from ogive.engine.schedules import levels_on_offer


def sweep_case(row: RowPlan, position: int) -> tuple[float, int]:
    """The level and the number of the case that a sweep plays at this position."""
    levels = levels_on_offer(row)
    rounds, place = divmod(position, len(levels))
    level = levels[place]
    if row.family.design.dealt:
        return level, position
    return level, rounds * levels.count(level) + levels[:place].count(level)


def with_repeats(row: RowPlan, level: float, number: int) -> tuple[Slot, ...]:
    return tuple(Slot(level, number, repeat) for repeat in range(row.settings.repeats))


async def grouped(row: RowPlan, slots: Iterable[Slot], seed: str) -> list[Deal]:
    """In the order of their first slots."""
    cases = defaultdict(list)
    for slot in slots:
        cases[slot.level, slot.number].append(slot)
    groups = defaultdict(list)
    for (level, number), repeats in cases.items():
        groups[await _group(row, level, number, seed)].append(repeats)
    largest = max(map(len, groups.values()), default=1)
    return [
        Deal(tuple(slot for repeats in group for slot in repeats), len(group) / largest)
        for group in groups.values()
    ]


async def _group(row: RowPlan, level: float, number: int, seed: str) -> str:
    family = row.family
    cluster = family.design.cluster
    if cluster is None and row.items is None:
        return f"case {level} {number}"
    with exits_refused(family.name):
        case = await row.generate(draw_for(family, seed, level, number))
    if cluster and case.tags.get(cluster) is not None:
        return f"cluster {case.tags[cluster]}"
    # A question that is listed twice is one question, played twice.
    return f"content {case.content()}"


def as_listed_now(earlier: Sequence[Deal], listed: Sequence[Deal]) -> tuple[list[Deal], list[Deal]]:
    """The earlier deals after any edit to the cases or to the stored study, and the deals that are left."""
    places = {slot: place for place, deal in enumerate(listed) for slot in deal.slots}
    left = dict(enumerate(listed))
    updated = []
    for deal in earlier:
        found = [places[slot] for slot in deal.slots if places.get(slot) in left]
        updated.append(left.pop(found[0]) if found else Deal(()))
    return updated, list(left.values())
