"""Writing a report's files."""

import os
from pathlib import Path


def write_whole(path: Path, content: str | bytes | list[str]) -> None:
    """Replace `path` in one step, so that a reader or a crash never meets half a file."""
    pieces = content if isinstance(content, list) else [content]
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.draft")
    try:
        with draft.open("wb") as file:
            for piece in pieces:
                file.write(piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
