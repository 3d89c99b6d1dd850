"""What a user can set, by flag or in a study file."""

import re
from dataclasses import fields
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ogive.core.errors import UsageError
from ogive.core.family import ScheduleName
from ogive.core.row_meta import Meta
from ogive.core.sampling import PROMPT_MARK, Sampling
from ogive.core.text import clip

DEFAULT_MAX_TOKENS = 32_000

_Model = TypeVar("_Model", bound=BaseModel)
_SAMPLING_NAMES = [each.name for each in fields(Sampling)]
_MAX_LABEL = 100
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_Price = Annotated[float, Field(ge=0, le=1e9)]


class Settings(BaseModel):
    """How one player is measured. None leaves the choice to the family or the provider."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    trials: int | None = Field(None, ge=1, le=10_000_000)
    precision: float | None = Field(None, gt=0)
    schedule: ScheduleName | None = None
    levels: tuple[float, ...] | None = Field(None, min_length=1)
    bank: str | None = Field(None, min_length=1)  # The path of an item bank.
    repeats: int = Field(1, ge=1, le=10_000)
    minutes: float | None = Field(None, gt=0, le=10**6)
    episode_tokens: int | None = Field(None, ge=1, le=10**12)
    sandbox: Literal["bubblewrap", "docker"] | None = None
    concurrency: int = Field(8, ge=1, le=4096)
    retries: int = Field(5, ge=0, le=20)

    model: str | None = None  # The one that an agent calls, as PROVIDER/MODEL.
    sampling: Sampling = Sampling()  # A user writes its fields beside the others.
    base_url: str | None = None
    price: tuple[_Price, _Price] | None = None  # Dollars per million tokens, in and out.
    headers: dict[str, str] = Field({}, repr=False)  # The values are secrets.
    api_key_env: str | None = None  # The variable that holds the key, in place of the provider's usual one.
    label: str | None = None  # The name of the player's rows.
    meta: Meta = {}  # Numbers and dates to draw the rows against. No part of their condition.
    # A user writes the axes. Here it is this player's place on them: each axis, and its value's name.
    grid: tuple[tuple[str, str], ...] | None = None
    debug: bool = False

    @model_validator(mode="before")
    @classmethod
    def _gather_sampling(cls, values: dict[str, Any]) -> dict[str, Any]:
        if "sampling" in values:
            raise UsageError.unknown("setting", "sampling", cls.names())
        sampling = {name: value for name, value in values.items() if name in _SAMPLING_NAMES}
        others = {name: value for name, value in values.items() if name not in _SAMPLING_NAMES}
        return {**others, "sampling": sampling}

    @model_validator(mode="after")
    def _check_texts(self) -> Self:
        system, template, label = self.sampling.system, self.sampling.template, self.label
        for name, text in (("system", system), ("template", template), ("label", label)):
            if text is not None and not text.strip():
                raise UsageError(f"The setting {name} is empty. Give it a value, or leave it out.")
        if template and PROMPT_MARK not in template:
            raise UsageError(f"The template has no {PROMPT_MARK}. Write that where the task should go.")
        if label and (label != label.strip() or not label.isprintable() or len(label) > _MAX_LABEL):
            raise UsageError(
                f"Cannot use the label {clip(label, _MAX_LABEL)!r}. Write one line of at most "
                f"{_MAX_LABEL} characters, with no space at either end."
            )
        # The value is not quoted, since it may be the key itself.
        if self.api_key_env is not None and not _VARIABLE.fullmatch(self.api_key_env):
            raise UsageError(
                "api_key_env is not the name of a variable. Give the name, without $, not the key."
            )
        return self

    @classmethod
    def names(cls) -> list[str]:
        """Every setting, as a user writes it."""
        return [name for name in (*cls.model_fields, *_SAMPLING_NAMES) if name != "sampling"]

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults, to be stored. Of headers, only the names."""
        apart = {"sampling", "headers", "debug", "grid", "meta"}
        others = self.model_dump(mode="json", exclude_defaults=True, exclude=apart)
        if self.headers:
            others["headers"] = sorted(self.headers)
        return others | self.sampling.given()


def validated(model: type[_Model], values: dict[str, Any], kind: str) -> _Model:
    """Build a model from a user's values, or raise one message that names the field."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        own_message = first.get("ctx", {}).get("error")
        if model is Settings and isinstance(own_message, UsageError):
            raise own_message from None
        name = ".".join(part for part in first["loc"] if isinstance(part, str))
        name = name.removeprefix("sampling.")
        if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
            known = [field.alias or key for key, field in model.model_fields.items()]
            raise UsageError.unknown(kind, name, Settings.names() if model is Settings else known) from None
        cause = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["type"] == "missing" and isinstance(first["loc"][-1], int):
            raise UsageError(f"The {kind} {name!r} has too few values. Separate them with commas.") from None
        if first["type"] == "missing":
            raise UsageError(f"The {kind} {name!r} is missing or incomplete. Give it.") from None
        subject = f"{kind} {name}={clip(repr(first['input']), 200)}" if name else f"{kind}s"
        raise UsageError(f"Bad {subject}: {cause[0].lower()}{cause[1:]}.") from None
