"""Refuses a model's setting that could not be sent as given, so that none is recorded and then dropped."""

from collections.abc import Collection
from dataclasses import replace

from ogive.core.errors import UsageError
from ogive.core.sampling import Sampling
from ogive.providers.claude_thinking import thinking_budget
from ogive.providers.conversation import Conversation, RequestOptions
from ogive.providers.extra_body import check_extra_body, leaves, merged
from ogive.providers.presets import Preset
from ogive.providers.response_reader import WIRE_FORMATS
from ogive.providers.wire_format import COMMON_SETTINGS


def check_settings(name: str, preset: Preset, options: RequestOptions, *, priced: bool) -> None:
    wire, sampling = WIRE_FORMATS[preset.protocol], options.sampling
    supported = {*wire.settings, *COMMON_SETTINGS}
    if not preset.router:
        supported.discard("upstream")
    refuse_unsupported(name, sampling, supported)
    check_extra_body(sampling.extra_body or {}, priced=priced)

    cap = sampling.max_tokens or 0
    empty = Conversation("", cap)
    body = wire.body(empty, options)
    sent = merged(body, sampling.extra_body)
    without_settings = dict(leaves(wire.body(empty, replace(options, sampling=Sampling()))))
    finally_sent = dict(leaves(sent))
    for path, value in leaves(body):
        if path not in without_settings and finally_sent.get(path) != value:
            raise UsageError(
                f"--extra-body changes {'.'.join(path)!r}, which another setting of {name} gives. Keep one."
            )
    budget = thinking_budget(sent)
    if budget is not None and budget >= cap:
        raise UsageError(
            f"{name} would get a thinking budget of {budget:,} tokens, which must be below its cap of "
            f"{cap:,}. Raise --max-tokens, or ask for less thinking."
        )


def refuse_unsupported(name: str, sampling: Sampling, supported: Collection[str]) -> None:
    for setting, value in sampling.given().items():
        if setting == "upstream" and setting not in supported:
            raise UsageError(
                f"{name} cannot take --upstream: only openrouter/ has a choice of hosts. Leave it out."
            )
        if setting not in supported:
            raise UsageError(
                f"{name} cannot take --{setting.replace('_', '-')}: its API has no such setting. "
                "Leave it out, or set it for other players alone in a study file."
            )
        if isinstance(value, str) and not value.strip():
            raise UsageError(f"The setting {setting} is empty. Give it a value, or leave it out.")
