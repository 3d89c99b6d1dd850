import json
import re
from functools import partial

import pytest

import ogive as library
from ogive.analysis.study import load_study
from ogive.families.registry import load_family
from testkit import ROOT
from testkit.cli import ogive, ogive_json
from tests.analysis.running import json_of, text_of

EXAMPLE = ROOT / "examples" / "sorting.py"
FEW_PROMPTS = "numbers = [9, random.randrange(3)]"


def edited(tmp_path, old, new):
    assert old in EXAMPLE.read_text()
    path = tmp_path / "mine.py"
    path.write_text(EXAMPLE.read_text().replace(old, new))
    return path


def test_the_example_gets_the_search_the_card_and_the_audit(tmp_path):
    rows = library.run(
        ["baseline/weak", "baseline/medium"],
        f"{EXAMPLE}:largest=999",
        out=tmp_path,
        seed=1,
        trials=25,
        concurrency=1,
    ).rows
    assert [row["family"] for row in rows] == ["sorting:largest=999"] * 2
    assert rows[0]["threshold"]["high"] < rows[1]["threshold"]["low"]
    assert ogive_json("audit", EXAMPLE, "-n", 3)["ok"]


def test_audit_fails_a_check_that_passes_anything(tmp_path):
    path = edited(tmp_path, "given == list(map(str, key)) if given else None", "True")
    assert not ogive_json("audit", path, "-n", 1, status=1)["ok"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("import re\n", "import re\n1 / 0\n", "line 4: ZeroDivisionError"),
        ("import re\n", "import re(\n", "SyntaxError"),
        ("import re\n", "raise SystemExit(0)\n", "SystemExit"),
        ("def check(", "def chick(", "Write its methods: check"),
        ("ogive.TextFamily", "object", "defines 0 families"),
        ('name = "sorting"', 'name = "sat"', "Rename it"),
        ('name = "sorting"', 'name, guess_rate = "sorting", 25', "a number from 0 to below 1"),
        ("2, 500", "500, 2", "cannot run from 500 to 2"),
        ("2, 500", "0.1, 0.9", "smaller step"),
        ("return prompt, sorted(numbers)", "return prompt", "two things"),
        ("random.sample", "Random().sample", "different cases for one seed"),
        ("sorted(numbers)\n\n", "set(numbers)\n\n", "not a JSON value"),
        ("def attempt(", "def unused(", "no baseline strategies"),
    ],
)
def test_a_broken_file_gets_one_message_and_changes_nothing(tmp_path, old, new, words):
    with pytest.raises(library.UsageError, match=re.escape(words)):
        library.run("baseline/weak", edited(tmp_path, old, new), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_check_that_crashes_stops_its_own_row_and_regrade_recovers_the_reply(tmp_path):
    path = edited(tmp_path, "given == list", "1 / 0 == list")
    with pytest.warns(RuntimeWarning, match="ZeroDivisionError"):
        rows = library.run("baseline/weak", [path, "sat"], out=tmp_path / "out", trials=3).rows
    assert [(row["trials"], row["outcomes"]["fault"]) for row in rows] == [(0, 1), (3, 0)]
    path.write_text(EXAMPLE.read_text())
    assert [change["was"] for change in ogive_json("regrade", tmp_path / "out")["changed"]] == ["fault"]


def test_an_edited_prompt_starts_a_new_row_and_reading_runs_no_file(tmp_path):
    for wording in ("Sort these", "Order these"):
        path = edited(tmp_path, "Sort these", wording)
        library.run("baseline/weak", path, out=tmp_path / "out", trials=2)
    path.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert [row["trials"] for row in library.load(tmp_path / "out").rows] == [2, 2]
    assert not (tmp_path / "ran").exists()


def test_entry_points_are_found_and_a_broken_one_stops_nothing_else(tmp_path):
    (tmp_path / "mine.py").write_text(EXAMPLE.read_text())
    (info := tmp_path / "mine-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[ogive.families]\nbroken = gone:Gone\nsorting = mine:Sorting\n")
    done = ogive("families", "--json", env={"PYTHONPATH": str(tmp_path)})
    assert json.loads(done.stdout)["families"][-1]["name"] == "sorting"
    assert "Skipped broken: Cannot load gone" in done.stderr


def test_functions_play_plain_or_async_with_text_or_messages(tmp_path):
    def by_hand(prompt):
        return "ANSWER: " + " ".join(sorted(re.findall(r"\d+", prompt), key=int))

    async def quitter(messages):
        return "giveup" if len(messages) == 3 else "check"

    (row,) = library.run(by_hand, EXAMPLE, out=tmp_path / "a", trials=4).rows
    assert (row["player"], row["outcomes"]["pass"], row["cost_usd"]) == ("python/by_hand", 4, None)
    trials = library.run(quitter, "constraints", out=tmp_path / "b", trials=5).trials
    assert sorted((t["outcome"], t["turns"]) for t in trials) == [("pass", 2)] * 2 + [("wrong", 2)] * 3


def test_a_function_that_raises_is_a_fault_and_not_a_failure(tmp_path):
    (tmp_path / "pipeline.py").write_text("def solve(prompt):\n    raise ConnectionError('no index')\n")
    with pytest.warns(RuntimeWarning, match="no index"):
        card = library.run(f"python/{tmp_path}/pipeline.py:solve", out=tmp_path / "out", trials=2)
    assert {trial["outcome"] for trial in card.trials} == {"fault"}


def test_two_functions_of_one_name_are_refused(tmp_path):
    with pytest.raises(library.UsageError, match="__name__"):
        library.run([lambda prompt: "a", lambda prompt: "b"], out=tmp_path)


def test_a_regrade_does_not_count_a_case_twice_that_was_since_played_again(tmp_path):
    path, out = edited(tmp_path, "given == list", "1 / 0 == list"), tmp_path / "out"
    with pytest.warns(RuntimeWarning):
        library.run("baseline/weak", path, out=out, trials=1)
    path.write_text(EXAMPLE.read_text())
    library.run("baseline/weak", path, out=out, trials=1)
    assert [change["trial"] for change in ogive_json("regrade", out)["changed"]] == [1, 2]
    (row,) = library.load(out).rows
    assert (row["trials"], row["outcomes"]["fault"], row["outcomes"]["invalid"]) == (1, 0, 1)


def test_a_function_with_another_setting_is_another_row(tmp_path):
    def pipeline(prompt, guess):
        return f"ANSWER: {guess}"

    for guess in (1, 1, 2):
        card = library.run(partial(pipeline, guess=guess), "arithmetic", out=tmp_path, trials=2)
    assert [row["trials"] for row in card.rows] == [2, 2]


@pytest.mark.parametrize("error", [StopIteration, SystemExit])
def test_no_error_of_a_function_hangs_or_ends_the_run(tmp_path, error):
    def pipeline(prompt):
        raise error

    with pytest.warns(RuntimeWarning, match=error.__name__):
        card = library.run(pipeline, "arithmetic", out=tmp_path, trials=1)
    assert {trial["outcome"] for trial in card.trials} == {"fault"}


def test_a_check_may_use_up_its_key_and_an_edited_file_grades_anew(tmp_path):
    path = edited(tmp_path, "list(map(str, key)) if", "[str(key.pop(0)) for _ in key[:]] if")
    (case,) = library.sample(str(path), 3, seed=1)
    reply = "ANSWER: {} {} {}".format(*case["key"]["key"])
    assert [library.reward(str(path), case, reply) for _ in range(2)] == [1, 1]
    edited(tmp_path, "given == list", "given != list")
    assert library.reward(str(path), case, reply) == 0


def test_audit_counts_distinct_prompts_and_fails_a_family_of_few(tmp_path):
    path = edited(tmp_path, "numbers = random.sample(range(self.options.largest + 1), level)", FEW_PROMPTS)
    printed = text_of("audit", path, "-n", 1, status=1)
    assert "level 500: 3 distinct prompts in 100 cases" in printed
    assert "only 3 in 1,000 cases" in printed and "all sound" not in printed


def test_few_prompts_at_the_easiest_level_are_reported_and_do_not_fail():
    found = json_of("audit", "digits", "-n", 1)
    easiest, *_, hardest = found["prompts"]["levels"]
    assert found["ok"] and easiest["distinct"] < easiest["drawn"] and hardest["distinct"] == hardest["drawn"]


def test_a_reasoning_gym_task_takes_its_guess_rate_as_an_option():
    assert load_family("reasoning-gym:guess-rate=0.5").design.guess == 0.5


def test_a_guess_rate_reaches_the_rows_that_are_already_stored(tmp_path):
    for line, player in (("", "baseline/weak"), ("guess_rate = 0.25", "baseline/medium")):
        path = edited(tmp_path, 'name = "sorting"', f'name = "sorting"\n    {line}')
        library.run(player, path, out=tmp_path / "out", trials=2)
    assert [row.condition.design.guess for row in load_study(tmp_path / "out").rows] == [0.25, 0.25]
