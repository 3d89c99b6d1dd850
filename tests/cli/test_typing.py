import asyncio
import io

import pytest

from ogive.core.cases import Brief
from ogive.core.moves import Move
from ogive.core.player import View
from ogive.families.terminal import BASH
from ogive.players.person import Person


def first_move(monkeypatch, typed, tools):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\nthe next move\n"))
    person = Person(Brief("", tools), lambda brief, text: Move(text), print, multi_turn=True)
    return asyncio.run(person(View((), None))).text


@pytest.mark.parametrize(
    "command",
    [
        "python3 -c 'print(1<<n)'",
        "echo )",
        "echo a \\\n b",
        'python3 -c "\nprint(1)\n"',
        "for x in a b; do\n echo $x |\n cat\ndone",
        "cat > a <<\\END\nit's\n\n  END\nEND",
    ],
)
def test_a_shell_command_ends_where_bash_would_end_it(monkeypatch, command):
    assert first_move(monkeypatch, command, (BASH,)) == command


def test_nothing_that_is_typed_runs_on_this_machine(monkeypatch, tmp_path):
    first_move(monkeypatch, f"touch {tmp_path}/a $(touch {tmp_path}/b)", (BASH,))
    assert not list(tmp_path.iterdir())


def test_other_moves_are_not_read_as_shell(monkeypatch):
    assert first_move(monkeypatch, "it's 5", ()) == "it's 5"
