"""What stands for a private value. It is numbered, since a hash would let a reader check a guess."""

import re
from collections import defaultdict
from typing import Any, TypeVar

from ogive.core.json_encoding import to_json
from ogive.core.row_names import Placeholder
from ogive.providers.presets import PRESETS

_Record = TypeVar("_Record")

# A local server names its model by a file's path, as in compatible//srv/model.gguf.
_LOCATION = re.compile(
    r"[A-Za-z][\w+.-]*://.*|(?<![^/])(?:/|~|\.\.?/|[A-Za-z]:[\\/]|[^/]*\\).*"
    r"|(?<=[\s:=,@(])(?:~|\.\.?)?/\S.*",  # After other words, as in base+lora=/srv/adapter.
    re.DOTALL,
)
_PROVIDER = re.compile(rf"^(?:{'|'.join(PRESETS)}|imported|outside|inspect/[^/]+)/")
# A hub's name is OWNER/MODEL, so a relative path shows only by having more parts, or by its last.
_RELATIVE_PATH = re.compile(
    r"(?:[^/]+/){2}.*|.+/(?:checkpoint-\d+/?|[^/]*\.(?:gguf|bin|safetensors|pth?|ckpt|onnx))",
    re.DOTALL | re.IGNORECASE,
)
_LONG_HUB_NAME = re.compile(r"(?:accounts/fireworks/models|(?:hf|huggingface)\.co/[^/]+|@cf/[^/]+)/[^/]+")


class Placeholders:
    """Equal values get the same number throughout a card, and different ones never do."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def number(self, kind: str, value: object) -> int:
        numbers = self._numbers[kind]
        return numbers.setdefault(to_json(value), len(numbers) + 1)

    def numbered(self, kind: str, value: object) -> str:
        """As in "domain 2"."""
        return f"{kind} {self.number(kind, value)}"

    def hidden(self, value: object) -> Placeholder:
        return Placeholder(f"PRIVATE-{self.number('', value)}")

    def name(self, name: str) -> str:
        """A player's or a model's name, up to where it becomes a path or an address."""
        location = _LOCATION.search(name)
        shown = name[: location.start()] if location else name
        model = _PROVIDER.sub("", shown)
        if _RELATIVE_PATH.fullmatch(model) and not _LONG_HUB_NAME.fullmatch(model):
            shown = shown.removesuffix(model)
        return name if shown == name else shown + self.hidden(name[len(shown) :])


def only(record: _Record, names: str, **others: Any) -> _Record:
    """A record with the fields that `names` lists, and the `others`. Any further field has its default."""
    return type(record)(**{name: getattr(record, name) for name in names.split()}, **others)
