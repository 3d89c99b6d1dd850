"""Programs that run inside a sandbox. They use the standard library and each other, and nothing else."""

from functools import cache
from importlib.resources import files


@cache
def source(name: str) -> str:
    """A file's text, with its siblings imported from its own folder."""
    return files(__name__).joinpath(name).read_text(encoding="utf-8").replace(f"{__name__}.", "")
