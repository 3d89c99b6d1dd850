"""A query from which the answer to a user's question is worked out, through the player's own tools."""

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ogive.families.inventory.netbox.api import Row
from ogive.families.inventory.netbox.schema import RESOURCES
from ogive.families.inventory.plans import answers, fetch
from ogive.families.inventory.plans.plan import Answer, Plan, Unanswerable
from ogive.families.inventory.plans.rows import largest, only, sum_of, value_at, values_at
from ogive.families.inventory.strata import AnswerType

_Plain = str | int | float | bool | None


class AnswerQuery(BaseModel):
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
        if kind not in RESOURCES:
            raise ValueError(f"it must be one of {', '.join(sorted(RESOURCES))}")
        return kind

    def plan(self, kind: AnswerType, defect: str | None) -> Plan[Answer]:
        stray_sum = self.sum and kind is not AnswerType.COUNT
        stray_maximum = (self.largest or self.commonest) and kind is not AnswerType.VALUE
        if stray_sum or stray_maximum:
            raise Unanswerable("sum goes with a count, and largest and commonest with a value")
        if kind is AnswerType.BOOLEAN:
            matches = yield from fetch.count(self.object_type, **self.filters)
            return Answer(matches > 0)
        if kind is AnswerType.COUNT and not self.sum:
            matches = yield from fetch.count(self.object_type, **self.filters)
            return Answer(matches)
        field = self.field or RESOURCES[self.object_type].label
        paths = [path for path in (field, self.sum, self.largest) if path]
        fields = " ".join(path.partition(".")[0] for path in paths)
        found = yield from fetch.objects(self.object_type, fields, **self.filters)
        for path in paths:
            _check_readable(found, path, numeric=path in (self.sum, self.largest))
        if kind is AnswerType.COUNT:
            amount = sum_of(found, self.sum)
            if amount != int(amount):
                raise Unanswerable(f"the sum, {amount}, is not a whole number")
            return Answer(int(amount))
        if kind is AnswerType.VALUE:
            return self._value(found, field)
        names = {answers.value(value).value for value in values_at(found, field) if value != ""}
        return Answer(sorted(names), defect=defect)

    def _value(self, found: list[Row], field: str) -> Answer:
        if self.commonest:
            return answers.most_common(found, field)
        row = largest(found, self.largest) if self.largest else only(found)
        return answers.value(value_at(row, field))


def _check_readable(found: list[Row], path: str, *, numeric: bool) -> None:
    values = values_at(found, path)
    if found and not values:
        raise Unanswerable(f"no match has a value in {path!r}")
    if numeric and not all(isinstance(value, int | float) for value in values):
        raise Unanswerable(f"{path!r} is not a number")
    if not all(isinstance(value, str | int | float) for value in values):
        raise Unanswerable(f"{path!r} is not a plain value, as site.name is")
