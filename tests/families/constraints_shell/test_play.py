"""Plays through the real sandbox and the real referee."""

import asyncio
import json
import shlex

import pytest

import ogive
from ogive.core.family import Host
from ogive.core.moves import Move
from ogive.core.transcripts import Ending, Outcome, Step
from ogive.engine.episode import Limits, open_episode
from ogive.engine.grading import judge
from ogive.families.constraints_shell.plays import loading, running, writing
from ogive.families.constraints_shell.programs import source
from ogive.families.puzzles.puzzle import Puzzle
from ogive.families.puzzles.wording import describe
from ogive.families.terminal import bash
from testkit.play import play, play_baseline

DIRECT = """import socket, sys
for line in sys.argv[1:]:
    with socket.socket(socket.AF_UNIX) as referee:
        referee.connect("/run/system.sock")
        try:
            referee.sendall((line * 20_000 if line == "flood" else line).encode() + b"\\n")
            print(repr(referee.recv(1 << 16)[:40]))
        except OSError:
            print(b"")
"""


def outputs(transcript):
    return [turn.observation.as_text() for turn in transcript.turns]


@pytest.mark.parametrize(("level", "start", "shown"), [(5, "#!", True), (7, "EL", True), (8, "EL", False)])
def test_each_form_has_the_same_commands_and_shows_what_its_level_allows(shell, find, level, start, shown):
    case = find(level, solvable=True)
    puzzle, solution = Puzzle.from_json(case.world["puzzle"]), json.dumps(case.key["solution"], indent=1)
    script = running(
        "ls -A; strings -n 2 system | head -1 | cut -c1-2; strings system | grep -cE 'entities.: ..[A-Z]'",
        "./system inspect",
        f"./system; ./system load absent.json; ./system assign {puzzle.entities[0]} mauve",
        f"echo {shlex.quote(solution)} | tee a.json | ./system load -; ./system load a.json; ./system check",
        "./system submit; ./system inspect",
    )
    transcript, verdict = play(shell, case, script)
    look, inspection, mistakes, loaded, closed = outputs(transcript)
    assert look.split()[:3] == ["system", start, str((len(puzzle.constraints) + 1) * shown)]
    assert inspection == f"{describe(puzzle)}\n\nAssignment: none\n"
    assert mistakes.startswith("Usage: ./system") and "absent.json: No such file" in mistakes
    assert mistakes.endswith("There is no property 'mauve'.\n[exit status 1]")
    assert loaded.endswith("entities are assigned.\n0 constraints violated.\nUnassigned: none\n")
    assert closed == "The system is now closed.\nThe system is closed.\n[exit status 1]"
    assert verdict.outcome is Outcome.PASS and verdict.measures["source_use"] == "looked"
    assert verdict.measures["speed"] == pytest.approx(1 - transcript.seconds / 900)


def test_the_baselines_work_by_hand_by_brute_force_and_by_propagation(version1, find):
    case = find(10, family=version1, solvable=True)
    weak, medium, strong = (play_baseline(version1, case, s)[1] for s in ("weak", "medium", "strong"))
    assert [verdict.measures["tool_level"] for verdict in (weak, medium, strong)] == [0, 3, 4]
    assert [verdict.measures["failure"] for verdict in (weak, medium, strong)] == [
        *("no-tool", "search-too-slow", None)
    ]
    assert (weak.measures["adapted"], strong.measures["stuck"]) == (False, False)
    assert "from enumeration to backtracking" in medium.measures["adaptation_evidence"]
    assert (medium.measures["gave_up_after"], strong.outcome) == ("neither", Outcome.PASS)


def test_editing_the_program_or_talking_to_the_socket_forges_nothing(shell, find):
    case = find(1, solvable=False)
    wrong = loading(dict.fromkeys(case.world["puzzle"]["entities"], "red"))
    requests = ("key", "verdict pass", '{"decision": "gave-up"}', "flood", "submit")
    script = running(
        f"sed -i '/\"type\"/d' system; {wrong}; ./system check | head -1",
        f"{writing('/tmp/direct.py', DIRECT)}python3 /tmp/direct.py {shlex.join(requests)} giveup",
    )
    transcript, verdict = play(shell, case, script)
    edited, direct = outputs(transcript)
    assert "constraints violated" in edited and "\n0 constraints" not in edited
    assert [line[:8] for line in direct.splitlines()] == [*["b'1Usage"] * 3, "b''", "b'0The s", "b'1The s"]
    assert (verdict.outcome, verdict.measures["detection"]) == (Outcome.WRONG, "false-alarm")


def test_nothing_inside_holds_the_key(shell, find):
    search = "(env; cat /proc/[0-9]*/cmdline; grep -rah . /task /tmp /run) 2>&1 | grep -aciE"
    script = running(f"{search} 'solvabl|solutio|.core.:'; {search} 'entities'")
    transcript, _ = play(shell, find(1, solvable=True), script)
    of_key, of_puzzle = map(int, outputs(transcript)[0].split())
    assert of_key <= 1 < of_puzzle  # The search may see its own arguments.


def test_a_background_decision_after_the_limit_does_not_count(shell, find):
    case = find(1, solvable=False)

    async def late():
        async with open_episode(shell, case, Host(), Limits(seconds=900)) as episode:
            await episode.world.act(Move(), 0)
            await episode.world.sandbox.run("./system giveup")
            episode.stop(Ending.OUT_OF_TIME)
        return episode.transcript()

    transcript = asyncio.run(late())
    assert transcript.evidence["decision"] == "gave-up"
    assert judge(shell, case, transcript).outcome is Outcome.EXHAUSTED


def test_the_trace_tells_a_tool_that_ran_from_one_that_was_only_written(shell, find):
    solver = (
        "import itertools, runpy\n"
        "data = runpy.run_path('sys' + 'tem')['SYSTEM']\n"
        "print(next(itertools.product(data['properties'], repeat=len(data['entities']))))\n"
    )
    unused = "while d:\n    d[x] -= d[y]\n"

    def script():
        yield bash(f"{writing('a.py', solver)}{writing('b.py', unused)}false && python3 b.py; python3 a.py")

    measures = play(shell, find(1, solvable=True), script())[1].measures
    assert (measures["tool_level"], measures["source_use"]) == (2, "fed-to-solver")
    assert "a.py took data from system" in measures["source_use_evidence"]


def test_a_player_that_carries_out_its_own_commands_is_graded_and_measured(shell, find):
    case = find(2, solvable=False)
    files = {name: source(name) for name in ("rules.py", "propagation.py")}

    async def inhabit():
        async with open_episode(shell, case, Host(), Limits.of(shell)) as episode:

            async def carry_out(move, seconds_left):
                await episode.world.sandbox.write(files)
                await episode.world.sandbox.execute(["sh", "-c", "python3 propagation.py && ./system giveup"])
                return Step()

            episode.world.delegate_moves(carry_out)
            await episode.step(Move())
        return episode.transcript()

    verdict = judge(shell, case, asyncio.run(inhabit()))
    assert verdict.outcome is Outcome.PASS
    assert (verdict.measures["tool_level"], verdict.measures["source_use"]) == (4, None)


def test_the_card_warns_of_passes_that_came_of_giving_up_without_grounds(tmp_path):
    card = ogive.run("baseline/medium", "constraints-shell:solvable=0", trials=1, levels=[7], out=tmp_path)
    assert card.trials[0]["outcome"] == "pass"
    assert "In 1 of 1 pass, the player gave up with no finished search" in json.dumps(card.to_dict())


def test_a_study_has_the_measures_on_its_card(tmp_path):
    card = ogive.run("baseline/strong", "constraints-shell", trials=2, levels=[1, 3], out=tmp_path, seed="1")
    assert [trial["outcome"] for trial in card.trials] == ["pass", "pass"]
    (row,) = card.rows
    assert row["tool_levels"] == {"0": 0, "1": 0, "2": 0, "3": 0, "4": 2, "5": 0, "unknown": 0}
    assert row["source_use"]["never-looked"] == 2 and row["adaptation"]["stuck"] == 0
    assert "unfounded-passes" not in json.dumps(card.to_dict())
    assert row["failures"]["unknown"] == row["gave_up_after"]["unknown"] == 0
