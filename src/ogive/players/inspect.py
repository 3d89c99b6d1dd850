"""A language model behind any of Inspect's providers. This needs the extra `inspect`."""

import re
from collections.abc import Sequence
from typing import Any

from inspect_ai.model import GenerateConfig, Model, ModelOutput, get_model
from inspect_ai.util import LimitExceededError

from ogive.core.errors import Fault, UsageError
from ogive.core.moves import Json
from ogive.core.player import Check, PaidCall, Reply
from ogive.core.sampling import Sampling
from ogive.core.settings import Settings, validated
from ogive.players.model import ModelPlayer
from ogive.players.setting_checks import refuse_unsupported
from ogive.providers.conversation import Conversation
from ogive.providers.endpoint import checked_headers, named_key
from ogive.providers.extra_body import check_extra_body, leaves
from ogive.providers.inspect import endpoint_of, fault_of, messages_of, reply_of, tool_of
from ogive.providers.plain_schemas import plain_tool

_IN_CONFIG = ("max_tokens", "temperature", "reasoning_effort", "extra_body")
# Inspect's other providers ignore `extra_headers`. These are the names of their classes.
_SEND_HEADERS = {
    "OpenAICompatibleAPI",
    "OpenAIAPI",
    "AnthropicAPI",
    "GoogleGenAIAPI",
    "GroqAPI",
    "MistralAPI",
}
_MARKUP = re.compile(r"\[/?(bold|blue)\]")


class InspectPlayer(ModelPlayer):
    """A model player whose single attempts go through Inspect. Retries, endings and spending are ogive's."""

    def __init__(self, name: str, settings: Settings, model: Model) -> None:
        self._configure(name, settings, endpoint_of(model, settings.headers), model.name)
        self._model = model
        self._verifying = False
        config = {name: value for name, value in settings.sampling.given().items() if name in _IN_CONFIG}
        config |= {"extra_headers": settings.headers or None, "max_retries": 0, "fail_on_refusal": False}
        self._config = validated(GenerateConfig, config, "setting")

    def condition(self) -> Json:
        return {**super().condition(), "protocol": "inspect"}

    async def close(self) -> None:
        await self._model.api.aclose()

    async def preflight(self, call: PaidCall, *, tools: bool) -> Sequence[Check]:
        self._verifying = bool(_unsent(self._sampling, {}))
        return await super().preflight(call, tools=tools)

    async def _reported_context(self) -> int | None:
        return None

    async def _post(self, conversation: Conversation, *_: object, **__: object) -> Reply:
        """Inspect writes the request itself, so the body is ignored."""
        config = self._config.merge(GenerateConfig(max_tokens=conversation.cap))
        messages = messages_of(conversation, self._sampling.system)
        offered = map(plain_tool, conversation.tools) if self._options.plain_schemas else conversation.tools
        request = None
        try:
            if self._verifying and not conversation.tools:
                output, request = await self._generate_recorded(messages, config)
            else:
                output = await self._model.generate(
                    messages, [tool_of(each) for each in offered], config=config
                )
        except LimitExceededError:  # One that the user set on an Inspect task.
            raise
        except Exception as error:
            raise fault_of(error, self._model, self.endpoint) from None
        reply = reply_of(output, self.endpoint, conversation)
        self._verifying = False
        unsent = _unsent(self._sampling, request) if request else []
        if unsent:
            message = f"Inspect does not send {' or '.join(unsent)} as given to this model."
            raise Fault(message, usage=reply.move.usage, raw=reply.raw)
        return reply

    async def _generate_recorded(
        self, messages: Any, config: GenerateConfig
    ) -> tuple[ModelOutput, Json | None]:
        """The output, and the request as it was sent. Only the provider beneath the model gives that."""
        result = await self._model.api.generate(messages, [], "none", self._model.config.merge(config))
        if isinstance(result, ModelOutput):
            return result, None
        output, call = result
        if isinstance(output, Exception):
            raise output
        return output, call.request


def _unsent(sampling: Sampling, request: Json) -> list[str]:
    """The settings that a request lacks. Inspect drops or changes those that it thinks a model refuses."""
    sent = list(leaves(request))

    def has(name: str, value: object) -> bool:
        return any(path[-1] == name and leaf == value for path, leaf in sent)

    unsent = []
    if sampling.temperature is not None and not has("temperature", sampling.temperature):
        unsent.append("--temperature")
    if sampling.reasoning_effort and not _has_effort(sent, sampling.reasoning_effort):
        unsent.append("--reasoning-effort")
    for path, value in leaves(sampling.extra_body or {}):
        if not has(path[-1], value):
            unsent.append(f"the field {'.'.join(path)} of --extra-body")
    return unsent


def _has_effort(sent: Sequence[tuple[tuple[str, ...], Any]], effort: str) -> bool:
    """Whether the effort is there by name, as a budget of tokens, or as thinking turned off."""
    for path, value in sent:
        if re.search("reason|think|effort", ".".join(path), re.IGNORECASE):
            turned_off = effort == "none" and value in ("disabled", "between_tools", False)
            if str(value).lower() == effort.lower() or "budget" in path[-1].lower() or turned_off:
                return True
    return False


def inspect_player(name: str, settings: Settings) -> InspectPlayer:
    """The player named `inspect/PROVIDER/MODEL`."""
    provider, _, rest = name.removeprefix("inspect/").partition("/")
    if not (provider and rest.strip()):
        raise UsageError(f"The player {name!r} does not name a model. Write it as inspect/PROVIDER/MODEL.")
    refuse_unsupported(name, settings.sampling, (*_IN_CONFIG, "system", "template"))
    check_extra_body(settings.sampling.extra_body or {}, priced=settings.price is not None)
    checked_headers(settings.headers)
    key = named_key(settings.api_key_env) if settings.api_key_env else None
    config = GenerateConfig(
        max_connections=settings.concurrency,
        adaptive_connections=False,
        reasoning_summary="none",  # Left unset, it is found out by a paid call with no token cap.
    )
    try:
        model = get_model(
            f"{provider}/{rest}", config=config, base_url=settings.base_url, api_key=key, memoize=False
        )
    except Exception as error:
        reason = " ".join(_MARKUP.sub("", str(error)).split()).removeprefix("ERROR: ")
        raise UsageError(f"Inspect cannot make the player {name}: {reason}") from None
    _refuse_ignored(name, settings, model)
    # Most providers' SDKs retry beneath Inspect, which would spend what no reservation covers.
    client: Any = getattr(model.api, "client", None)
    if hasattr(client, "max_retries"):
        client.max_retries = 0
    return InspectPlayer(name, settings, model)


def _refuse_ignored(name: str, settings: Settings, model: Model) -> None:
    """Refuse what this provider of Inspect's never sends. The preflight finds what depends on the model."""
    classes = {each.__name__ for each in type(model.api).__mro__}
    ignored = {
        "--header": settings.headers and not classes & _SEND_HEADERS,
        "--extra-body": settings.sampling.extra_body and not classes & {"OpenAICompatibleAPI", "OpenAIAPI"},
        "--temperature": settings.sampling.temperature is not None and "AnthropicAPI" in classes,
    }
    for flag, applies in ignored.items():
        if applies:
            raise UsageError(
                f"{name} cannot take {flag}: Inspect would not send it. "
                "Leave it out, or use one of ogive's own providers, such as compatible/."
            )
