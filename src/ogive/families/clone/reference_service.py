"""Answers a player's probes from outside the sandbox, and records them."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.families.clone.hidden_tool import HiddenTool
from ogive.families.clone.probe_limits import BadTree, parse_tree
from ogive.families.clone.programs.disk import Tree

Answerer = Callable[[Tree], list[str]]

MAX_KEPT = 200
_MAX_KEPT_BYTES = 16_384


class ReferenceService(ABC):
    """Answers one request at a time, however many connections a player opens."""

    def __init__(self, samples: Sequence[Tree]) -> None:
        self._samples = set(map(fingerprint, samples))
        self._lock = asyncio.Lock()
        self._closed = False
        self._asked = 0
        self._own = 0
        self._kept: dict[str, Json] = {}

    @property
    def probes_left(self) -> int | None:
        """None where there is no budget."""
        return None

    async def reply(self, line: bytes) -> bytes:
        async with self._lock:
            if self._closed:
                return b'{"error": "The episode is over."}'
            try:
                return json.dumps(await asyncio.to_thread(self._reply, line)).encode()
            except BadTree as error:
                return json.dumps({"error": str(error)}).encode()

    async def close(self) -> Json:
        """Stop answering, and return the record of probes. A player's own are those that are not samples."""
        self._closed = True
        async with self._lock:
            kept = [self._kept[digest] for digest in sorted(self._kept)]
            return {"asked": self._asked, "own": self._own, **self._summary(), "kept": kept}

    @abstractmethod
    def _reply(self, line: bytes) -> Json:
        """Raises BadTree."""

    @abstractmethod
    def _summary(self) -> Json:
        """The rest of the record, with the behaviours that were `triggered`."""

    def _record(self, tree: Tree, skipped: list[str], *, keep: bool = True) -> bool:
        """Count a probe. Returns whether it is the player's own."""
        self._asked += 1
        digest = fingerprint(tree)
        if digest in self._samples:
            return False
        self._own += 1
        if keep:
            self._kept[digest] = {"tree": tree, "skipped": skipped}
        # The lowest hashes are an even sample of the distinct probes, in whatever order they came.
        if len(self._kept) > MAX_KEPT:
            del self._kept[max(self._kept)]
        return True


class Reference(ReferenceService):
    """For a tool that reads rule files. It answers any number of probes."""

    def __init__(self, tool: HiddenTool, answer: Answerer, samples: Sequence[Tree]) -> None:
        super().__init__(samples)
        self._tool = tool
        self._answer = answer
        self._untriggered = list(tool.behaviours)

    def _reply(self, line: bytes) -> Json:
        tree = parse_tree(line, self._tool.syntax["rule_file"])
        skipped = self._answer(tree)
        if self._record(tree, skipped, keep=len(line) <= _MAX_KEPT_BYTES):
            shown = self._tool.effects(tree, self._untriggered)
            self._untriggered = [name for name in self._untriggered if name not in shown]
        return {"skipped": skipped}

    def _summary(self) -> Json:
        return {"triggered": [name for name in self._tool.behaviours if name not in self._untriggered]}
