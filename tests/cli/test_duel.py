"""A duel as CI runs it: one model with two prompts, over HTTP."""

import json

from testkit.cli import ogive
from testkit.duels import answer, question_file
from testkit.server import Server


def test_the_exit_status_is_3_until_there_is_a_verdict_and_1_for_worse(tmp_path):
    def script(asked):
        return answer(asked.prompt, lambda n: asked.history[0].text == "old prompt")

    questions = question_file(tmp_path / "q.jsonl", 40)
    with Server(script) as server:
        command = ["run", "compatible/m", "-f", questions, "--base-url", server.url, "--out", tmp_path / "s"]
        command += ["--system", "new prompt", "--against", "compatible/m", "--until-decided", "--json"]
        command += ["--old-setting", "system=old prompt", "--margin", "5%"]
        capped = json.loads(ogive(*command, "--trials", 5, status=3).stdout)
        decided = json.loads(ogive(*command, status=1).stdout)
    assert capped["decision"] == {"verdict": None, "pairs": 5}
    assert decided["decision"] == {"verdict": "worse", "pairs": 8}
    assert decided["duels"][0]["margin"] == 0.05
    assert len(server.requests) <= 2 * (8 + 6)
    page = (tmp_path / "s" / "card.html").read_text()
    assert "stop at 40" in page
    assert "decided after 8 pairs" in page
