"""The MCP server, on standard input and output."""

from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server

from ogive.adapters.mcp import wording
from ogive.adapters.mcp.tools import Refusal, ServedTools
from ogive.engine.outside_session import OutsideSession


async def serve_on_stdio(session: OutsideSession) -> None:
    """Returns when the client closes its end."""
    tools = ServedTools(session)

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        listed = [
            types.Tool(name=tool.name, description=tool.description, input_schema=dict(tool.parameters))
            for tool in await tools.listing()
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            text = await tools.call(request.name, request.arguments or {})
        except Refusal as refusal:
            return _result(str(refusal), is_error=True)
        if request.name == wording.NEXT_TASK.name and tools.listing_is_stale:
            await context.session.send_tool_list_changed()
        return _result(text, is_error=False)

    server = Server(
        "ogive",
        version=version("ogive"),
        instructions=wording.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    options = server.create_initialization_options(NotificationOptions(tools_changed=True))
    try:
        async with stdio_server() as (requests, responses):
            await server.run(requests, responses, options)
    except* BrokenPipeError:
        pass  # The client died with a call in flight. Its move is in the mailbox.


def _result(text: str, *, is_error: bool) -> types.CallToolResult:
    sendable = text.encode(errors="replace").decode()  # Half of a surrogate pair would end the connection.
    return types.CallToolResult(content=[types.TextContent(text=sendable)], is_error=is_error)
