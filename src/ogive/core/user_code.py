"""A user's own Python, from a file or a module."""

import importlib
import importlib.util
import logging
import shlex
import sys
import traceback
from pathlib import Path
from types import ModuleType

from ogive.core.errors import UsageError
from ogive.core.files import refuse_huge
from ogive.core.json_encoding import fingerprint

_log = logging.getLogger(__name__)


def import_user_code(source: str) -> ModuleType:
    """`source` is a path that ends in .py, or a module's name. Whatever goes wrong is one message."""
    path = Path(source).expanduser().resolve()
    if source.endswith(".py") and not path.is_file():
        raise UsageError(f"There is no file {source}. Check its path.")
    if source.endswith(".py"):
        refuse_huge(path, "Python file")
    try:
        return _run_file(path) if source.endswith(".py") else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        _log.debug("Cannot load %s.", source, exc_info=True)
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        where = f", line {lines[-1]}" if lines else ""
        raise UsageError(
            f"Cannot load {source}{where}: {type(error).__name__}: {error}. Fix it. "
            "`ogive run --debug` prints the traceback."
        ) from error


def _run_file(path: Path) -> ModuleType:
    source = path.read_bytes()
    name = f"_ogive_user_{fingerprint([str(path), source.hex()])}"
    if name not in sys.modules:
        module = ModuleType(name)
        module.__file__ = str(path)
        sys.modules[name] = module  # Dataclasses and pydantic look their module up while it runs.
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # For the file's neighbours.
        try:
            exec(compile(source, str(path), "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def import_extra(module: str, extra: str) -> ModuleType:
    """A dependency that the base install leaves out."""
    if importlib.util.find_spec(module.partition(".")[0]) is None:
        raise UsageError(
            f'This needs the extra "{extra}", which is not installed. In a clone of ogive, run: '
            f'{shlex.quote(sys.executable)} -m pip install -e ".[{extra}]"'
        )
    return importlib.import_module(module)
