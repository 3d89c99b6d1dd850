"""A query from which the answer to a user's question is worked out, through the player's own tools."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import KINDS
from ogive.families.inventory.plans import (
    Answer,
    Plan,
    Unanswerable,
    at,
    commonest,
    fact,
    how_many,
    largest,
    only,
    rows,
    summed,
)
from ogive.families.inventory.strata import AnswerType

_Plain = str | int | float | bool | None


class Lookup(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    object_type: str
    filters: dict[str, _Plain | list[_Plain]] = Field(default_factory=dict)
    field: str = ""  # What to report of each object, as in `site.name`; by default its name.
    sum: str = ""  # For a count: add this field up, and don't count objects.
    largest: str = ""  # For a value: take the object that has the most of this field.
    commonest: bool = False  # For a value: take the value of `field` that most objects have.

    @field_validator("object_type")
    @classmethod
    def _known(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"it must be one of {', '.join(sorted(KINDS))}")
        return kind

    def answer(self, kind: AnswerType, defect: str | None) -> Plan[Answer]:
        if (self.sum and kind is not AnswerType.COUNT) or (
            (self.largest or self.commonest) and kind is not AnswerType.VALUE
        ):
            raise Unanswerable("sum goes with a count, and largest and commonest with a value")
        if kind is AnswerType.BOOLEAN:
            return Answer((yield from how_many(self.object_type, **self.filters)) > 0)
        if kind is AnswerType.COUNT and not self.sum:
            return Answer((yield from how_many(self.object_type, **self.filters)))
        field = self.field or KINDS[self.object_type].label
        paths = [path for path in (field, self.sum, self.largest) if path]
        found = yield from rows(
            self.object_type, " ".join(path.partition(".")[0] for path in paths), **self.filters
        )
        for path in paths:
            _check_readable(found, path, numeric=path in (self.sum, self.largest))
        if kind is AnswerType.COUNT:
            amount = summed(found, self.sum)
            if amount != int(amount):
                raise Unanswerable(f"the sum, {amount}, is not a whole number")
            return Answer(int(amount))
        if kind is AnswerType.VALUE:
            return self._value(found, field)
        values = (at(row, field) for row in found)
        return Answer(
            sorted({fact(value).value for value in values if value not in (None, "")}), defect=defect
        )

    def _value(self, found: list[Row], field: str) -> Answer:
        if self.commonest:
            return commonest(found, field)
        return fact(at(largest(found, self.largest) if self.largest else only(found), field))


def _check_readable(found: list[Row], path: str, *, numeric: bool) -> None:
    values: list[Any] = [value for row in found if (value := at(row, path)) is not None]
    if found and not values:
        raise Unanswerable(f"no match has a value in {path!r}")
    if not all(isinstance(value, int | float if numeric else str | int | float) for value in values):
        raise Unanswerable(f"{path!r} is not {'a number' if numeric else 'a plain value, as site.name is'}")
