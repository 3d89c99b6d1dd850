"""The cases in `ogive sample`'s output, generated again.

A case's id is a hash of its seed, its prompt and its world, so an equal id proves that it is the same case.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ogive.core.cases import Case, Draw
from ogive.core.errors import UsageError
from ogive.core.family import draw_for
from ogive.core.plugin_exits import exits_refused
from ogive.core.text import listed_briefly
from ogive.engine.episode import Limits
from ogive.engine.plan import RowPlan
from ogive.families.registry import is_question_file, load_family, split_spec, with_version
from ogive.players.imported.reply_files import records_in

_CURE = "Name first the file that `ogive sample` printed, and then the replies."


class Sampled(BaseModel):
    """A line of `ogive sample`'s. The first release printed no version, index or seed."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    where: str
    id: str
    family: str
    family_version: int = 1
    level: float
    index: int = Field(ge=0, lt=2**63)
    seed: str | None = None
    prompt: str | None = None


@dataclass(frozen=True)
class SampledCase:
    id: str
    draw: Draw
    case: Case
    item: str | None  # Its name, where the family lists its cases.


def read_sampled(path: Path) -> list[Sampled]:
    found: dict[str, Sampled] = {}
    seen: Counter[str] = Counter()
    for where, record in records_in(path, _CURE):
        group = str((record.get("family"), record.get("level")))
        try:
            sampled = Sampled.model_validate({"index": seen[group], **record, "where": where})
        except ValidationError as error:
            field = error.errors()[0]["loc"][0]
            raise UsageError(
                f"{where} is not a sampled case: its {field} is missing or wrong. "
                f"Its fields are: {listed_briefly(record)}. {_CURE}"
            ) from None
        if sampled.id not in found:
            found[sampled.id] = sampled
            seen[group] += 1
    return list(found.values())


def family_specs(sampled: Sequence[Sampled]) -> list[str]:
    """What to load each family by. A line holds a family's name, and not the path of its file."""
    specs = []
    for name, version in dict.fromkeys((each.family, each.family_version) for each in sampled):
        if is_question_file(split_spec(name)[0]):
            raise UsageError(f"These cases are of the file {name}, so give -f what you gave `ogive sample`.")
        spec = with_version(name, version)
        try:
            load_family(spec)
        except UsageError as error:
            raise UsageError(
                f"Cannot load the cases' family, {name}. If it is in a file, give -f what you gave "
                f"`ogive sample`. {error}"
            ) from None
        specs.append(spec)
    return specs


def regenerated(row: RowPlan, sampled: Sequence[Sampled], seeds: Sequence[str]) -> Iterator[SampledCase]:
    """`seeds` are tried in turn on the lines that hold none."""

    @cache
    def listed(secret: str) -> dict[str, SampledCase]:
        cases = (_generated(row, secret, item.level, item.index, item.name) for item in row.items or ())
        return {case.id: case for case in cases}

    def with_seed(line: Sampled, secret: str) -> SampledCase | None:
        if row.items is not None:
            return listed(secret).get(line.id)
        case = _generated(row, secret, row.family.dial.check(line.level), line.index, None)
        return case if case.id == line.id else None

    for each in sampled:
        if not (each.seed or seeds):
            raise UsageError(
                "These cases do not hold their seed, without which they cannot be graded. Give --seed "
                "what you gave `ogive sample`, or the seed that it drew and printed."
            )
        tried = (with_seed(each, secret) for secret in ([each.seed] if each.seed else seeds))
        found = next(filter(None, tried), None)
        if found is None:
            raise UsageError(
                f"{each.where}: with this seed, {each.family} has no case {each.id}. Give --seed and -f what "
                "you gave `ogive sample`, and undo any edit of the family's file since then."
            )
        if each.prompt not in (None, Limits.of(row.family).stated_in(found.case.brief, row.family).prompt):
            raise UsageError(
                f"{each.where}: the prompt is not the one that was sampled. Give the file as `ogive sample` "
                "printed it, and any words that you put around each prompt as --template."
            )
        yield found


def _generated(row: RowPlan, secret: str, level: float, index: int, item: str | None) -> SampledCase:
    family = row.family
    draw = draw_for(family, secret, level, index)
    with exits_refused(family.name):
        case = family.generate(draw)
    return SampledCase(case.identify(draw), draw, case, item)
