"""Runs the commands that read results, in this process."""

import json
from contextlib import redirect_stdout
from io import StringIO

import pytest
from typer.main import get_command

from ogive.cli.app import build_app
from ogive.core.errors import UsageError

_PROGRAM = get_command(build_app())


def text_of(*arguments, status=0):
    with redirect_stdout(StringIO()) as printed:
        stopped = _PROGRAM.main(list(map(str, arguments)), standalone_mode=False)
    assert (stopped or 0) == status, printed.getvalue()
    return printed.getvalue()


def json_of(*arguments, status=0):
    return json.loads(text_of(*arguments, "--json", status=status))


def refusal(*arguments):
    with pytest.raises(UsageError) as raised:
        text_of(*arguments)
    return str(raised.value)


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def long_table(path, scores, **columns):
    """Each further column is a function of the player and the item's number."""
    rows = [
        [
            player,
            f"q{item}",
            "" if score is None else score,
            *(cell(player, item) for cell in columns.values()),
        ]
        for player, values in scores.items()
        for item, score in enumerate(values)
    ]
    return saved(
        path, "".join(",".join(map(str, row)) + "\n" for row in [["player,item,score", *columns], *rows])
    )


def means(result):
    return {player["player"]: player["mean"]["value"] for player in result["players"]}
