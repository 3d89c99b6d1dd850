"""Answers a player's probes from outside the sandbox, and records them."""

import asyncio
import json
from collections.abc import Callable, Sequence

from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.families.clone.hidden_tool import HiddenTool
from ogive.families.clone.probe_limits import BadTree, parse_tree
from ogive.families.clone.programs.disk import Tree

Answerer = Callable[[Tree], list[str]]

MAX_KEPT = 200
_MAX_KEPT_BYTES = 16_384


class Reference:
    def __init__(self, tool: HiddenTool, answer: Answerer, samples: Sequence[Tree]) -> None:
        self._tool = tool
        self._answer = answer
        self._samples = set(map(fingerprint, samples))
        self._lock = asyncio.Lock()
        self._closed = False
        self._asked = 0
        self._own = 0
        self._untriggered = list(tool.behaviours)
        self._kept: dict[str, Json] = {}

    async def reply(self, line: bytes) -> bytes:
        async with self._lock:
            if self._closed:
                return b'{"error": "The episode is over."}'
            return json.dumps(await asyncio.to_thread(self._reply, line)).encode()

    async def close(self) -> Json:
        """Stop answering, and return the record of probes. A player's own are those that are not samples."""
        self._closed = True
        async with self._lock:
            return {
                "asked": self._asked,
                "own": self._own,
                "triggered": [name for name in self._tool.behaviours if name not in self._untriggered],
                "kept": [self._kept[digest] for digest in sorted(self._kept)],
            }

    def _reply(self, line: bytes) -> Json:
        try:
            tree = parse_tree(line, self._tool.syntax["rule_file"])
            skipped = self._answer(tree)
        except BadTree as error:
            return {"error": str(error)}
        self._asked += 1
        digest = fingerprint(tree)
        if digest not in self._samples:
            self._own += 1
            shown = self._tool.effects(tree, self._untriggered)
            self._untriggered = [name for name in self._untriggered if name not in shown]
            if len(line) <= _MAX_KEPT_BYTES:
                self._kept[digest] = {"tree": tree, "skipped": skipped}
            # The lowest hashes are an even sample of the distinct probes, in whatever order they came.
            if len(self._kept) > MAX_KEPT:
                del self._kept[max(self._kept)]
        return {"skipped": skipped}
