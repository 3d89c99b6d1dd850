"""The whole body of a request: a protocol's own fields, and then the user's."""

from dataclasses import replace

from ogive.core.sampling import Sampling
from ogive.providers.claude_thinking import fit_thinking
from ogive.providers.conversation import Conversation, RequestOptions
from ogive.providers.extra_body import merged
from ogive.providers.json_fields import JsonObject
from ogive.providers.plain_schemas import plain_tool
from ogive.providers.wire_format import WireFormat


def request_body(wire: WireFormat, conversation: Conversation, options: RequestOptions) -> JsonObject:
    if options.plain_schemas:
        conversation = replace(conversation, tools=[plain_tool(tool) for tool in conversation.tools])
    body = with_user_fields(wire, wire.body(conversation, options), options.sampling)
    fit_thinking(body, conversation.cap)
    return body


def with_user_fields(wire: WireFormat, body: JsonObject, sampling: Sampling) -> JsonObject:
    if sampling.system:
        body = wire.with_system(body, sampling.system)
    return merged(body, sampling.extra_body)
