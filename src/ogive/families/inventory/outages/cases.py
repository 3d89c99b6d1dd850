"""Makes a case: its stratum, its network, the estate around that, and its prompt."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from ogive.core.cases import Brief, Case, Draw, keyed_seed
from ogive.core.moves import Json
from ogive.families.inventory.estate.builder import Builder
from ogive.families.inventory.netbox.api import Api
from ogive.families.inventory.netbox.embedded import EmbeddedNetBox
from ogive.families.inventory.netbox.tools import PAGE
from ogive.families.inventory.netbox.trimming import TRIMMED_TOOLS, TrimmedApi
from ogive.families.inventory.outages.campus import Campus, device_names
from ogive.families.inventory.outages.scale import scale_of
from ogive.families.inventory.outages.tasks import TASKS
from ogive.families.inventory.outages.tasks.task import Task
from ogive.families.inventory.questions import QUESTION_LABEL, opening
from ogive.families.inventory.strata import Tier

MAX_RESULT_CHARS = 24_500
CASES_PER_NONE = 9

_ADVICE = (
    f"A result holds at most {PAGE} rows and {MAX_RESULT_CHARS:,} characters, so a page may be shorter than "
    "you asked: its next field gives the offset at which to go on. Ask only for the fields that you need. "
    "A cable (dcim.cable) has its two ends in the fields a_terminations and b_terminations."
)
_T = TypeVar("_T")


def make_case(draw: Draw) -> Case:
    tier, task, none = stratum_of(draw)
    build, scale = Builder(draw.random()), scale_of(round(draw.level))
    problem = task.draw(scale, lambda count: device_names(build, count), build.random, none=none)
    outage = Campus(build, problem.network, scale, tier).outage
    world = {"history": build.history()}
    budget = tier.budget + len(problem.network.links) // 40
    question = f"{outage.rules()}{QUESTION_LABEL}{problem.question}"
    prompt = f"{opening(budget)}\n\n{_ADVICE}\n\n{question}\n\n{problem.form}"
    key = {"answer": problem.answer, "network": problem.network.to_json(), "budget": budget}
    tags = {"tier": tier.label, "task": task.name, "answer_is_none": none}
    return Case(Brief(prompt, TRIMMED_TOOLS), world, key, tags)


def stratum_of(draw: Draw) -> tuple[Tier, Task, bool]:
    """A case's tier and task, and whether its answer is none. Each level's cases are balanced on all."""
    task = _dealt(draw, "task", list(TASKS.values()), draw.index)
    start = draw.index - draw.index % CASES_PER_NONE
    candidates = [
        index
        for index in range(start, start + CASES_PER_NONE)
        if _dealt(draw, "task", list(TASKS.values()), index).may_be_none
    ]
    chosen = _random(draw, "none", start).choice(candidates)
    none = scale_of(round(draw.level)).offers_none and draw.index == chosen
    return _dealt(draw, "tier", list(Tier), draw.index), task, none


def _dealt(draw: Draw, purpose: str, options: Sequence[_T], index: int) -> _T:
    """Each option comes up once before any comes up again, in a secret order."""
    block, place = divmod(index, len(options))
    return _random(draw, purpose, block).sample(options, len(options))[place]


def _random(draw: Draw, purpose: str, number: int) -> Random:
    return Random(keyed_seed(str(draw.deck), round(draw.level), purpose, number))


def api_of(world: Json) -> Api:
    return TrimmedApi(EmbeddedNetBox(world["history"]), MAX_RESULT_CHARS)
