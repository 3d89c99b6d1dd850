"""Tells one function from another, and knows a function again after its own calls have changed it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ogive.core.fingerprint import code_fingerprint, fingerprint_covers
from ogive.core.json_encoding import fingerprint
from ogive.core.player import PlayerState
from ogive.core.snapshot import Snapshot, take_snapshot

_CODE = "its code or settings"

# By how a run in this process left a function, how that function was before its first run.
_began_as: dict[str, Snapshot] = {}


class FunctionIdentity:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._now = take_snapshot(function)
        self._first = _began_as.get(_key(self._now), self._now)
        self._called = self._ended = False
        self.code = self._first.code

    def state(self) -> PlayerState:
        return PlayerState({_CODE: self.code, **self._first.state}, sorted(self._first.unreadable))

    def released_code(self) -> str:
        return code_fingerprint(self._function)

    def released_state(self) -> PlayerState:
        now = self._now
        covered = fingerprint_covers(self._function, now.functions, now.plain_values)
        return replace(self.state(), in_condition=covered and not now.state and not now.imports)

    def call(self, argument: object) -> Any:
        self._called = True
        try:
            return self._function(argument)
        finally:
            if self._ended:  # A call that the run left behind.
                self.end_run()

    def end_run(self) -> None:
        self._ended = True
        if self._called:
            with suppress(RuntimeError):  # Such a call is still changing it, and will come here again.
                first = self._first
                _began_as[_key(take_snapshot(self._function))] = Snapshot(
                    first.code, first.state, first.unreadable
                )


def _key(snapshot: Snapshot) -> str:
    return fingerprint([snapshot.code, snapshot.state])
