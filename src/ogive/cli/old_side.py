"""Reads `--against` and `--old-setting` into the old side of a duel."""

from ogive.cli import options
from ogive.core.errors import UsageError


def old_side(against: str | None, settings: list[str]) -> str | dict[str, object] | None:
    """A name, or a name with settings as `ogive.run` takes them. An empty value is no value."""
    if not settings:
        return against
    if against is None:
        raise UsageError("--old-setting is for the old side of a duel. Name that with --against.")
    side: dict[str, object] = {"name": against}
    for setting in settings:
        flag, equals, text = setting.partition("=")
        name = flag.strip().removeprefix("--").replace("-", "_")
        if not (equals and name):
            raise UsageError("Write --old-setting NAME=VALUE, as in --old-setting system=@old.txt.")
        if name in ("header", "headers") and text:  # A printed command would show its value.
            raise UsageError("--old-setting takes no header. Give it in the player's table in a study file.")
        value: object = text or None
        if name in ("price", "levels") and text:
            value = options.numbers(f"--old-setting {name}", text, "3,15")
        if side.setdefault(name, value) != value:
            raise UsageError(f"--old-setting gives {name} twice, with different values. Give it once.")
    return side
