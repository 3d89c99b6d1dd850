"""What a user can set, by flag or in a study file."""

from dataclasses import fields
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ogive.core.errors import UsageError
from ogive.core.family import ScheduleName
from ogive.core.sampling import Sampling
from ogive.core.text import clip

DEFAULT_MAX_TOKENS = 32_000

_Model = TypeVar("_Model", bound=BaseModel)
_SAMPLING_NAMES = [each.name for each in fields(Sampling)]
_Price = Annotated[float, Field(ge=0, le=1e9)]


class Settings(BaseModel):
    """How one player is measured. None leaves the choice to the family or the provider."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    trials: int | None = Field(None, ge=1, le=10_000_000)
    precision: float | None = Field(None, gt=0)
    schedule: ScheduleName | None = None
    levels: tuple[float, ...] | None = Field(None, min_length=1)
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
    debug: bool = False

    @model_validator(mode="before")
    @classmethod
    def _gather_sampling(cls, values: dict[str, Any]) -> dict[str, Any]:
        sampling = {name: value for name, value in values.items() if name in _SAMPLING_NAMES}
        others = {name: value for name, value in values.items() if name not in _SAMPLING_NAMES}
        return {**others, "sampling": sampling}

    @classmethod
    def names(cls) -> list[str]:
        """Every setting, as a user writes it."""
        return [name for name in (*cls.model_fields, *_SAMPLING_NAMES) if name != "sampling"]

    def changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults, to be stored. Of headers, only the names."""
        others = self.model_dump(mode="json", exclude_defaults=True, exclude={"sampling", "headers", "debug"})
        if self.headers:
            others["headers"] = sorted(self.headers)
        return others | self.sampling.given()


def validated(model: type[_Model], values: dict[str, Any], kind: str) -> _Model:
    """Build a model from a user's values, or raise one message that names the field."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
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
