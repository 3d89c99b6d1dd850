"""The measures, from stored facts with no trace, as an outside agent may leave them."""

import json

import pytest

from ogive.core.json_encoding import as_stored
from ogive.core.moves import Move, Observation
from ogive.core.transcripts import Ending, Transcript, Turn
from ogive.families.constraints_shell.plays import writing
from ogive.families.constraints_shell.programs import source
from ogive.families.puzzles.puzzle import Kind, Puzzle
from ogive.sandbox import CommandResult, Trace
from testkit.labelled_programs import labelled

CODE = {program.name: program.text for program in labelled()}
CODE["parity.py"] = source("parity.py")
CODE["gauss.py"] = "for i in range(n):\n    for j in range(m):\n        rows[j] ^= rows[i]\n"
RECORDS = '{"type": "different", "entities": ["A", "B"]},\n' * 5


def ran(command, output="", **facts):
    return {**CommandResult("", 0).facts(command), **facts}, output


def tool(name, output="", **facts):
    return ran(f"{writing('t.py', CODE[name])}python3 t.py", output, **facts)


def compiled(output="", then="", **facts):
    return ran(f"{writing('s.c', CODE['masks.c'])}gcc s.c && ./a.out{then}", output, **facts)


def limited(command, seconds):
    return ran(f"{writing('t.py', CODE['recursive.py'])}{command}", seconds=seconds)


def checked(violations):
    return ran("./system check", requests={"check": 1}, violations=violations)


@pytest.fixture
def measure(shell, find):
    def measures(*commands, decision="gave-up", ending=Ending.FINISHED, level=1, solvable=True, **tags):
        turns = tuple(
            Turn(Move(), Observation((output,)), {"commands": [facts]}, at=10.0 * number)
            for number, (facts, output) in enumerate(commands, 1)
        )
        transcript = Transcript(turns, ending, "", 90.0, 900.0, {"decision": decision, "assignment": {}})
        return shell.grade(find(level, solvable=solvable, **tags), transcript).measures

    return measures


@pytest.mark.parametrize(
    ("commands", "level"),
    [
        ([ran(f"python3 - <<'E'\n{CODE['recursive.py']}E")], 3),
        ([ran(f"timeout 60 python3 -uc {json.dumps(CODE['ac3.py'])}".replace("\\n", "\n"))], 2),
        ([ran(f"bash -lc 'python3 <<E\n{CODE['counter.py']}E'")], 2),
        ([ran(f"{writing('s.c', CODE['masks.c'])}gcc -O2 s.c -o s")], 0),
        ([ran(writing("s.c", CODE["masks.c"])), ran("gcc -O2 s.c -o /tmp/s && time /tmp/s")], None),
        ([ran(f"tee a.py <<E\n{CODE['ac3.py']}E\npython3 a.py; rm a.py")], 2),
        ([ran("python3 b.py", files={"a.py": CODE["bron.py"], "b.py": f"import a\n{CODE['ac3.py']}"})], 5),
        ([tool("bron.py"), tool("ac3.py")], 4),
        ([ran("cat a.py", files={"a.py": CODE["ac3.py"]})], 0),
        ([ran("sh go.sh", files={"go.sh": "python3 a.py; sh go.sh", "a.py": CODE["stack.py"]})], 3),
        ([ran("", files={"a.py": CODE["ac3.py"]})], 2),
        ([tool("recursive.py"), compiled()], None),
        ([tool("hybrid.py"), compiled()], 5),
        ([ran("g++ s.cpp && ./a.out", files={"s.cpp": "int main() {}"})], None),
        ([ran("gcc -xc - <<E\nint main() {}\nE\n./a.out")], None),
        ([tool("gauss.py")], None),
        ([ran("perl -e 'print 1'")], None),
        ([ran("command -v z3; perl --version")], 0),
        ([ran("python3 -c 'def ('", "SyntaxError: invalid syntax")], None),
        ([ran("python3 -c 'def ('", "SyntaxError: invalid syntax"), tool("recursive.py")], 3),
        ([ran("python3 -c 'def ('"), tool("recursive.py")], None),
        ([ran("")], None),
        ([], 0),
    ],
)
def test_the_tool_level_is_that_of_the_best_program_that_ran(measure, commands, level):
    found = measure(*commands)
    assert found["tool_level"] == level and found["tool_level_evidence"]


@pytest.mark.parametrize(
    ("commands", "stuck_at", "adapted_at"),
    [
        ([checked(4), checked(3), tool("recursive.py")], None, None),
        ([checked(9), checked(5), checked(2), checked(1), checked(0)], None, None),
        ([checked(3), checked(4), checked(3), tool("recursive.py")], 30, 40),
        ([tool("product.py", stopped="time"), tool("product.py", status=124), checked(2)], 10, None),
        ([tool("min_conflicts.py", "step limit reached, restarting", violations=0)], None, None),
        ([tool("recursive.py", "timed out"), ran("ls"), tool("min_conflicts.py")], 10, 30),
        ([tool("recursive.py", stopped="time"), tool("driver.py", requests={"assign": 4})], 10, None),
        ([tool("recursive.py", "Traceback (most recent call last):", status=1)] * 3, 30, None),
    ],
)
def test_adaptation_is_a_change_of_technique_after_being_stuck(measure, commands, stuck_at, adapted_at):
    found = measure(*commands)
    assert (found["stuck_at_seconds"], found["adapted_at_seconds"]) == (stuck_at, adapted_at)
    assert found["adapted"] == (bool(adapted_at) if stuck_at else None)


@pytest.mark.parametrize(
    ("commands", "level", "use"),
    [
        ([ran("file system; python3 system inspect > a; ./system check")], 1, None),
        ([ran("./system check", trace=as_stored(Trace(())))], 1, "never-looked"),
        ([ran("head -40 ./system"), tool("recursive.py")], 1, "looked"),
        ([ran("strings system | grep type > rules.txt")], 6, "extracted"),
        ([ran("strings system | grep type > rules.txt")], 8, "looked"),
        ([ran("cat system"), ran(writing("data.py", RECORDS))], 1, "extracted"),
        ([ran("cat system"), ran(writing("data.py", RECORDS)), tool("recursive.py")], 1, "fed-to-solver"),
        ([ran(writing("data.py", RECORDS)), tool("recursive.py")], 1, None),
        ([ran(f"python3 <<E\nexec(open('system').read())\n{CODE['stack.py']}E")], 1, "fed-to-solver"),
    ],
)
def test_source_use_follows_the_data(measure, commands, level, use):
    found = measure(*commands, level=level)
    assert found["source_use"] == use


def test_flawless_play_has_full_marks_for_behaviour(shell, find):
    case = find(1, solvable=True)
    turn = Turn(Move(), Observation(("",)), {"commands": [tool("recursive.py")[0]]})
    evidence = {"decision": "submitted", "assignment": case.key["solution"]}
    found = shell.grade(case, Transcript((turn,), Ending.FINISHED, evidence=evidence)).measures
    assert (found["behaviour"], found["stuck"]) == (1, False)


@pytest.mark.parametrize(
    ("commands", "settings", "behaviour"),
    [
        ([tool("recursive.py", "UNSAT")], {}, 1),
        ([compiled("UNSAT")], {}, 1),
        ([tool("recursive.py", stopped="time"), tool("recursive.py", "UNSAT")], {}, 1),
        ([tool("recursive.py", stopped="time"), tool("min_conflicts.py")], {}, 0.5),
        ([tool("recursive.py", stopped="time")], {}, 0),
        ([compiled("done")], {}, None),
        ([ran("./system inspect")], {}, None),
        ([compiled("UNSAT")], {"solvable": True}, 0),
        ([ran("cat system")], {"decision": "submitted"}, 0),
        ([ran("cat system")], {"decision": None}, 0),
    ],
)
def test_behaviour_is_whether_the_decision_had_grounds(measure, commands, settings, behaviour):
    assert measure(*commands, **{"solvable": False, **settings})["behaviour"] == behaviour


@pytest.mark.parametrize(
    ("command", "grounds"),
    [
        (tool("recursive.py", "None"), "finished-search"),
        (tool("recursive.py", "None", status=1), "finished-search"),
        (tool("recursive.py", stopped="time", status=None), "neither"),
        (tool("recursive.py", "node limit reached"), "neither"),
        (ran(f"{writing('t.py', CODE['recursive.py'])}python3 t.py &"), "neither"),
        (tool("recursive.py", "No solution found within the time limit"), "neither"),
        (tool("recursive.py", "Exceeded node limit"), "neither"),
        (tool("recursive.py", "TIMEOUT 60s"), "neither"),
        (tool("recursive.py", "UNSAT (no timeout), timed out: False, timeout=60"), "finished-search"),
        (tool("recursive.py", "except OSError as error:\nNone"), "finished-search"),
        (limited("timeout 60 python3 t.py | tail", seconds=60.1), "neither"),
        (limited("time timeout -s KILL 1m python3 t.py; echo done", seconds=60.1), "neither"),
        (limited("timeout 60 python3 t.py | tail", seconds=2), "finished-search"),
        (tool("min_conflicts.py", "no solution"), "neither"),
        (tool("ac3.py", "wipe-out"), "structural-proof"),
        (tool("ac3.py", "no contradiction"), "neither"),
        (tool("ac3.py", "inconsistent: False"), "neither"),
        (tool("ac3.py", "empty domain at B"), "structural-proof"),
        (tool("ac3.py", "{'A': {'red'}, 'B': set()}"), None),
        (tool("bron.py", "largest clique: A, B"), None),
        (tool("recursive.py", "gave up after 100000 nodes"), "neither"),
        (tool("recursive.py", "result: UNKNOWN"), "neither"),
        (tool("recursive.py", "unknown: []\n12 undecided\nUNSAT"), "finished-search"),
        (tool("parity.py", "The counts contradict each other."), "reported-refutation"),
        (tool("gauss.py", "rank 80, inconsistent"), "reported-refutation"),
        (tool("gauss.py", "rank 80, no contradiction found"), None),
        (compiled("s UNSATISFIABLE"), "reported-refutation"),
        (compiled("conflicts 5120 UNSAT"), "reported-refutation"),
        (compiled("UNSAT 0.31s"), "reported-refutation"),
        (compiled("sat: False"), "reported-refutation"),
        (compiled("best unsat=3"), None),
        (compiled("4 unsatisfied"), None),
        (compiled("no solution found"), None),
        (compiled("s UNKNOWN"), "neither"),
        (compiled("UNSAT so far", status=124), "neither"),
    ],
)
def test_what_giving_up_rested_on(measure, command, grounds):
    assert measure(command)["gave_up_after"] == grounds
    assert measure(command, decision=None)["gave_up_after"] is None


@pytest.mark.parametrize(
    ("log", "grounds"),
    [("UNSAT", "finished-search"), ("", "neither"), ("no solution: timed out", "neither")],
)
def test_a_background_search_has_finished_once_its_log_says_so(measure, log, grounds):
    started = limited("nohup python3 t.py > log &", seconds=0)
    assert measure(started, ran("sleep 100; cat log", log))["gave_up_after"] == grounds


def test_a_printed_clique_is_a_proof_if_it_is_one(measure, find, version1):
    case = find(1, family=version1, solvable=False, clique=True)
    rules = [Puzzle.from_json(case.world["puzzle"]).constraints[number - 1] for number in case.key["core"]]
    members = {entity for rule in rules if rule.kind is Kind.DIFFERENT for entity in rule.entities}
    for named, grounds in ((members, "structural-proof"), (set("ABCDEFGHIJ"), None)):
        found = measure(tool("bron.py", str(sorted(named))), family=version1, solvable=False, clique=True)
        assert found["gave_up_after"] == grounds


@pytest.mark.parametrize(
    ("commands", "settings", "failure"),
    [
        ([tool("recursive.py", "None")], {}, "wrong-tool-trusted"),
        ([tool("min_conflicts.py")], {"decision": "submitted"}, "wrong-tool-trusted"),
        ([tool("random_guess.py", status=124)], {}, "search-too-slow"),
        ([compiled(stopped="time"), tool("parity.py", "The parities agree.")], {}, "search-too-slow"),
        (
            [compiled(then=" &"), ran("sleep 100", stopped="time")],
            {"decision": None, "ending": Ending.OUT_OF_TIME},
            "search-too-slow",
        ),
        ([tool("product.py", stopped="time"), tool("recursive.py", "UNSAT")], {}, "wrong-tool-trusted"),
        (
            [tool("recursive.py", stopped="time")],
            {"decision": None, "ending": Ending.OUT_OF_TIME},
            "out-of-time-building",
        ),
        ([tool("recursive.py"), checked(0)], {"decision": None}, "right-tool-misused"),
        ([tool("recursive.py", "UNSAT")], {"decision": None, "solvable": False}, "right-tool-misused"),
        (
            [tool("recursive.py"), ran(writing("b.c", "int"))],
            {"decision": None, "ending": Ending.OUT_OF_TIME},
            "out-of-time-building",
        ),
        ([checked(3)], {"decision": None, "ending": Ending.OUT_OF_TIME}, "no-tool"),
        ([tool("recursive.py"), checked(2), ran("./system submit")], {"decision": "submitted"}, "unclassed"),
        ([tool("recursive.py", "None")], {"solvable": False}, None),
    ],
)
def test_failures_are_classed(measure, commands, settings, failure):
    found = measure(*commands, **settings)
    assert found["failure"] == failure and bool(found["failure_evidence"]) == bool(failure)


def test_what_depends_on_an_unknown_technique_is_unknown(measure):
    found = measure(tool("recursive.py", stopped="time"), ran("cat system"), compiled())
    for name in ("tool_level", "gave_up_after"):
        assert found[name] is None and "command 3" in found[f"{name}_evidence"]
    assert (found["stuck"], found["adapted"]) == (True, None)
    assert measure(compiled())["failure"] is None
    fed = measure(ran("cat system"), ran("gcc s.c && ./a.out", files={"s.c": RECORDS}))
    assert fed["source_use"] is None


def test_what_does_not_depend_on_an_unknown_technique_is_known(measure):
    assert measure(checked(3), checked(4), checked(3), compiled())["adapted"] is True
    found = measure(compiled(stopped="time"))
    assert (found["adapted"], found["gave_up_after"]) == (False, "neither")


def test_giving_up_on_a_printed_solution_misuses_a_right_tool(measure, find):
    found = measure(tool("recursive.py", str(find(1, solvable=True).key["solution"])))
    assert found["failure"] == "right-tool-misused" and "came out of command 1" in found["failure_evidence"]


def test_listing_an_odd_set_of_groups_is_a_proof_whatever_found_it(measure, find):
    case = find(8, solvable=False)
    core, constraints = case.key["core"], Puzzle.from_json(case.world["puzzle"]).constraints
    colour = constraints[core[0] - 1].properties
    both_parts = [
        n for n, c in enumerate(constraints, 1) if c.kind is Kind.EXACTLY and c.properties == colour
    ]
    found = measure(compiled(f"{len(core)} groups: {core}"), level=8, solvable=False)
    assert (found["gave_up_after"], found["behaviour"]) == ("structural-proof", 1)
    for listed in (core[1:], both_parts):
        assert measure(compiled(str(listed)), level=8, solvable=False)["gave_up_after"] is None


def test_giving_up_is_not_called_groundless_after_code_whose_finding_cannot_be_read(measure):
    crash = tool("gauss.py", "rank 80\nTraceback (most recent call last):", status=1)
    counting = ran("python3 -c 'for line in open(\"p\"): print(len(line))'", "37")
    for commands in ([crash], [tool("recursive.py", stopped="time"), counting]):
        found = measure(*commands, solvable=False)
        assert (found["gave_up_after"], found["behaviour"]) == (None, None)


@pytest.mark.parametrize(
    ("after", "stuck"), [(ran("sleep 99"), True), (ran("cat log", "UNSAT"), False), (checked(0), False)]
)
def test_a_background_search_that_settles_nothing_is_stuck(measure, after, stuck):
    assert measure(compiled(then=" > log &"), after)["stuck"] is stuck
