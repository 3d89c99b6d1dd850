"""A player's preflight, outside any study."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol, runtime_checkable

from ogive.core.errors import Fault, Stopped
from ogive.core.player import Check, PaidCall, Player
from ogive.core.study_records import Call, Receipt
from ogive.engine.calls.caller import Caller
from ogive.engine.calls.rate_limiter import RateLimiter

_RETRIES = 2


@runtime_checkable
class _Diagnosable(Protocol):
    async def diagnose(self, call: PaidCall) -> Sequence[Check]:
        """Checks that are too slow or too costly to make before every run."""


class _NoJournal:
    async def open_call(self, call: Call) -> int:
        return 0

    async def close_call(self, call: int, receipt: Receipt) -> None:
        pass


async def check_player(player: Player) -> Sequence[Check]:
    call = partial(Caller(player, RateLimiter(1), _RETRIES).call, _NoJournal(), purpose="preflight")
    try:
        checks = [_tools_optional(check) for check in await player.preflight(call, tools=True)]
        if isinstance(player, _Diagnosable) and all(check.status != "failed" for check in checks):
            checks += await player.diagnose(call)
    except (Fault, Stopped) as reason:
        return [Check.failed("endpoint", str(reason))]
    finally:
        await player.close()
    if player.paid and player.tariff is None:
        checks.append(
            Check.warning("price", "Unknown.", "Give `ogive run` --price IN,OUT to see and cap costs.")
        )
    return checks


def _tools_optional(check: Check) -> Check:
    """The check, with a failure of tools as only a warning, since many families need none."""
    if (check.name, check.status) != ("tools", "failed"):
        return check
    return Check.warning("tools", check.detail, "Until then, play families without tools.")
