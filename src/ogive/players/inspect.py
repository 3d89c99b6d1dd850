"""A language model behind any of Inspect's providers. This needs the extra `inspect`."""

import re
from typing import Any

from inspect_ai.model import GenerateConfig, Model, get_model
from inspect_ai.util import LimitExceededError

from ogive.core.errors import UsageError
from ogive.core.moves import Json
from ogive.core.player import Reply
from ogive.core.settings import Settings, validated
from ogive.players.model import ModelPlayer, refuse_unsupported
from ogive.providers.conversation import Conversation
from ogive.providers.inspect import endpoint_of, fault_of, messages_of, reply_of, tool_of

_MARKUP = re.compile(r"\[/?(bold|blue)\]")


class InspectPlayer(ModelPlayer):
    """A model player whose single attempts go through Inspect. Retries, endings and spending are ogive's."""

    def __init__(self, name: str, settings: Settings, model: Model) -> None:
        self._configure(name, settings, endpoint_of(model), model.name)
        self._model = model
        fixed = {"max_retries": 0, "fail_on_refusal": False}
        self._config = validated(GenerateConfig, settings.sampling.given() | fixed, "setting")

    def condition(self) -> Json:
        return {**super().condition(), "protocol": "inspect"}

    async def close(self) -> None:
        await self._model.api.aclose()

    async def send(self, conversation: Conversation, *_: object, **__: object) -> Reply:
        """One attempt. Inspect writes the request itself, so the body is ignored."""
        config = self._config.merge(GenerateConfig(max_tokens=conversation.cap))
        messages, tools = messages_of(conversation), [tool_of(tool) for tool in conversation.tools]
        try:
            output = await self._model.generate(messages, tools, config=config)
        except LimitExceededError:  # One that the user set on an Inspect task.
            raise
        except Exception as error:
            raise fault_of(error, self._model, self.endpoint) from None
        reply = reply_of(output, self.endpoint, conversation)
        self._raise_if_prompt_cut(conversation, reply)
        return reply


def inspect_player(name: str, settings: Settings) -> InspectPlayer:
    """The player named `inspect/PROVIDER/MODEL`."""
    provider, _, rest = name.removeprefix("inspect/").partition("/")
    if not (provider and rest.strip()):
        raise UsageError(f"The player {name!r} does not name a model. Write it as inspect/PROVIDER/MODEL.")
    refuse_unsupported(name, settings.sampling, GenerateConfig.model_fields)
    config = GenerateConfig(
        max_connections=settings.concurrency,
        adaptive_connections=False,
        reasoning_summary="none",  # Left unset, it is found out by a paid call with no token cap.
    )
    try:
        model = get_model(f"{provider}/{rest}", config=config, base_url=settings.base_url, memoize=False)
    except Exception as error:
        reason = " ".join(_MARKUP.sub("", str(error)).split()).removeprefix("ERROR: ")
        raise UsageError(f"Inspect cannot make the player {name}: {reason}") from None
    # Most providers' SDKs retry beneath Inspect, which would spend what no reservation covers.
    client: Any = getattr(model.api, "client", None)
    if hasattr(client, "max_retries"):
        client.max_retries = 0
    return InspectPlayer(name, settings, model)
