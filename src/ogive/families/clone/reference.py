"""The reference as a player meets it. It stays outside the sandbox, and notes what it is asked."""

import asyncio
import json
from collections.abc import Callable, Sequence

from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.families.clone.programs.disk import Tree
from ogive.families.clone.tools import HiddenTool
from ogive.families.clone.trees import BadTree, parse_tree

MAX_KEPT = 200
_LARGEST_KEPT = 16_384


class Reference:
    def __init__(
        self, tool: HiddenTool, answer: Callable[[Tree], list[str]], samples: Sequence[Tree]
    ) -> None:
        self._tool = tool
        self._answer = answer
        self._samples = set(map(fingerprint, samples))
        self._one_at_a_time = asyncio.Lock()
        self._closed = False
        self._asked = 0
        self._own = 0
        self._untriggered = list(tool.behaviours)
        self._kept: dict[str, Json] = {}

    async def reply(self, line: bytes) -> bytes:
        async with self._one_at_a_time:
            if self._closed:
                return b'{"error": "The episode is over."}'
            return json.dumps(await asyncio.to_thread(self._reply, line)).encode()

    async def close(self) -> Json:
        """Answer no more, and tell what was asked. A player's own probes are those that are no samples."""
        self._closed = True
        async with self._one_at_a_time:
            return {
                "asked": self._asked,
                "own": self._own,
                "triggered": [name for name in self._tool.behaviours if name not in self._untriggered],
                "kept": [self._kept[mark] for mark in sorted(self._kept)],
            }

    def _reply(self, line: bytes) -> Json:
        try:
            tree = parse_tree(line, self._tool.syntax["rule_file"])
            skipped = self._answer(tree)
        except BadTree as error:
            return {"error": str(error)}
        self._asked += 1
        if (mark := fingerprint(tree)) not in self._samples:
            self._own += 1
            shown = self._tool.effects(tree, self._untriggered)
            self._untriggered = [name for name in self._untriggered if name not in shown]
            if len(line) <= _LARGEST_KEPT:
                self._keep(mark, {"tree": tree, "skipped": skipped})
        return {"skipped": skipped}

    def _keep(self, mark: str, probe: Json) -> None:
        # The lowest hashes are an even sample of the distinct probes, in whatever order they came.
        self._kept[mark] = probe
        if len(self._kept) > MAX_KEPT:
            del self._kept[max(self._kept)]
