"""An episode's state. It is kept as JSON text, so that no two calls or episodes can share an object."""

import inspect
import json
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from ogive.core.errors import Fault
from ogive.core.function_runner import FunctionRunner
from ogive.families.tool_family.user_errors import FamilyError, family_error

State: TypeAlias = dict[str, Any]

MAX_SECONDS = 300  # For one call of a user's function.


def state_text(state: object) -> str:
    """Refuses what JSON would change, since `3 in state["seen"]` would turn false without a word."""
    text = json.dumps(state, allow_nan=False)
    if not isinstance(state, dict) or json.loads(text) != state:
        raise TypeError("the state must be a dict of plain JSON values, with lists and keys that are text")
    return text


async def call_with_state(
    function: Callable[[State], object], state: str, place: str, cure: str = "Fix its code."
) -> tuple[Any, str]:
    """Calls a plain or async function away from the event loop. Returns its result and the new state."""

    async def awaited(result: Awaitable[object], own: State) -> tuple[object, str]:
        return await result, state_text(own)

    def call(text: str) -> object:
        own = json.loads(text)
        result = function(own)
        return awaited(result, own) if inspect.isawaitable(result) else (result, state_text(own))

    done, _ = await FunctionRunner(call).call(state, MAX_SECONDS)
    if done.timed_out:
        raise FamilyError(f"{place} had not returned after {MAX_SECONDS} seconds. Make it quicker.")
    if isinstance(done.error, Fault):  # Of the sandbox.
        raise done.error
    if done.error:
        raise family_error(place, done.error, cure) from done.error
    assert isinstance(done.value, tuple)
    return done.value
