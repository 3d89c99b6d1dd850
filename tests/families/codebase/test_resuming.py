"""A resumed episode is graded only on the changes that its player made."""

import pytest

from ogive.core.moves import ToolCall
from testkit.packs import audited
from testkit.server import FAILURES, Answer, Server
from testkit.simulated import measure


@pytest.mark.parametrize(("file", "outcome"), [("twice.py", "fault"), ("conftest.py", "wrong")])
def test_a_replay_may_differ_only_in_files_that_are_not_graded(pack, file, outcome):
    def script(asked):
        if asked.number == 1:
            return FAILURES["quota"]
        if asked.turn == 0:
            return Answer(calls=(ToolCall.of("bash", command=f"date +'# %s%N' >> {file}"),))
        return "Done."

    assert audited(pack).ok
    with Server(script) as server:
        for _ in range(2):
            card = measure(server, pack.parent / "study", f"codebase:pack={pack}", trials=1)
    assert card.trials[0]["outcome"] == outcome
