"""A typed method as a tool: its schema, and the reading of a player's arguments."""

import inspect
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, TypeVar, get_type_hints

from docstring_parser import parse
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from ogive.core.json_encoding import as_stored
from ogive.core.moves import Json, Tool
from ogive.core.text import clip

_Function = TypeVar("_Function", bound=Callable[..., object])

_MARK = "_is_ogive_tool"
_STATE = "state"
_MAX_ERRORS = 5
_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False)


def tool(method: _Function) -> _Function:
    """Makes a method of a `ToolFamily`, plain or async, one of its tools.

    An argument named `state` is the episode's state. The player gives the others, which need types.
    The docstring describes the tool, and any section on arguments describes those.
    """
    setattr(method, _MARK, True)
    return method


def tool_names(family: type) -> list[str]:
    """In the order that they were written. An override of a tool is a tool."""
    members = [member for cls in reversed(family.__mro__) for member in vars(cls).items()]
    marked = (name for name, member in members if getattr(getattr(member, "__func__", member), _MARK, False))
    return list(dict.fromkeys(marked))


class BadArguments(Exception):
    """The player's mistake, in words for the player."""


class PythonTool:
    """Building one raises TypeError, among others, if the method cannot be a tool."""

    def __init__(self, name: str, method: Callable[..., object]) -> None:
        if not re.fullmatch(r"\w{1,64}", name, re.ASCII):
            raise TypeError("its name must be at most 64 English letters, digits and underscores")
        docstring = parse(inspect.getdoc(method) or "")
        description = (docstring.description or "").strip()
        if not description:
            raise TypeError("it needs a docstring, which tells the player what it does")
        self.method = method
        self._takes_state = _STATE in inspect.signature(method).parameters
        described = {each.arg_name: each.description for each in docstring.params}
        self._arguments = create_model("Arguments", __config__=_CONFIG, **dict(_fields(method, described)))
        self.definition = Tool(name, description, _schema(self._arguments))

    def call(self, arguments: str, state: object) -> object:
        """The method's result, or BadArguments as a value: one that the method raised would be its bug."""
        try:
            given = self._arguments.model_validate_json(arguments.strip().encode(errors="replace") or "{}")
        except ValidationError as error:
            return BadArguments(_explained(error))
        values = {str(field.alias): getattr(given, name) for name, field in type(given).model_fields.items()}
        if self._takes_state:
            values[_STATE] = state
        return self.method(**values)


def _fields(method: Callable[..., object], described: Json) -> Iterator[tuple[str, Any]]:
    """Each goes by an alias, since pydantic reserves names such as `json` and `schema`."""
    types = get_type_hints(method, include_extras=True)
    for name, parameter in inspect.signature(method).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"its argument {name} must be one that can be given by name")
        if name == _STATE:
            continue
        if name not in types:
            raise TypeError(f"its argument {name} needs a type, as in `{name}: int`")
        field = Field(alias=name, description=described[name]) if described.get(name) else Field(alias=name)
        default = ... if parameter.default is parameter.empty else parameter.default
        yield f"argument_{name}", (Annotated[types[name], field], default)


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _schema(arguments: type[BaseModel]) -> Json:
    schema: dict[str, Any] = as_stored(arguments.model_json_schema(schema_generator=_WithoutTitles))
    del schema["title"]
    return schema


def _explained(error: ValidationError) -> str:
    problems = []
    for each in error.errors()[:_MAX_ERRORS]:
        where = ".".join(map(str, each["loc"])) or "the arguments"
        problems.append(f"{clip(where, 60)}: {clip(each['msg'], 300)}")
    return f"Error: {'; '.join(problems)}."
