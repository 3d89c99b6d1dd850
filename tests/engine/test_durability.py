import resource
import signal

import pytest

import ogive as library
from ogive.core.moves import ToolCall
from testkit.cli import ogive
from testkit.fault_scenarios import killed_run, start, wait_until
from testkit.server import FAILURES, KEYS, PLAYERS, Answer, Failure, Server
from testkit.simulated import answer, measure, solving


def test_kills_lose_nothing_and_buy_again_only_what_was_in_flight(tmp_path):
    run = killed_run(tmp_path, seed=0, kills=3, trials=200)
    assert (run.scored, run.lost, run.doubled, run.stored_twice) == (200, 0, 0, 0)
    assert run.rebought <= run.in_flight_at_kills <= 3 * 4


def test_an_episode_resumes_part_way_without_buying_its_turns_again(tmp_path):
    def script(asked):
        tool = "Check" if asked.turn < 2 else "GiveUp"
        return FAILURES["quota"] if asked.number == 2 else Answer(calls=(ToolCall("", tool, "{}"),))

    with Server(script) as server:
        assert measure(server, tmp_path, "constraints", trials=1).trials == []
        (trial,) = measure(server, tmp_path, "constraints", trials=1).trials
    assert [asked.turn for asked in server.requests] == [0, 1, 2, 2]
    assert server.requests[2].body == server.requests[3].body
    assert trial["turns"] == 3


def test_ctrl_c_keeps_the_replies_in_flight_and_says_how_to_resume(tmp_path):
    with Server(lambda asked: Answer(answer(asked.prompt), delay=0.5)) as server:
        process = start(
            server, tmp_path, "--trials", 50, "--schedule", "sweep", "--concurrency", 2, "--seed", "test"
        )
        wait_until(lambda: server.requests)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
        assert process.returncode == 130
        assert "To resume, run the same command: ogive run" in errors and "Traceback" not in errors
        server.script = solving
        assert measure(server, tmp_path, trials=50, schedule="sweep").rows[0]["trials"] == 50
    assert len(server.requests) == 50


def test_a_second_run_is_refused_while_report_works(tmp_path):
    with Server(lambda asked: Answer(answer(asked.prompt), delay=600 * (asked.number > 1))) as server:
        process = start(server, tmp_path, "--trials", 5, "--concurrency", 1, "--seed", "test")
        try:
            wait_until(lambda: len(server.requests) == 3)
            with pytest.raises(library.UsageError, match="Another run"):
                measure(server, tmp_path)
            assert library.load(tmp_path).rows[0]["trials"] == 2
        finally:
            process.kill()
            process.communicate()


def test_a_full_disk_stops_the_run_with_the_store_intact(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    with Server(solving) as server:
        process = start(
            server, tmp_path, "--trials", 80, "--seed", "test", fresh=True, preexec_fn=little_room
        )
        _, errors = process.communicate()
        assert process.returncode == 3, errors
        assert "free some disk space" in errors and "Traceback" not in errors
        kept = library.load(tmp_path).trials
        assert 0 < len(kept) < 80
        finished = measure(server, tmp_path, trials=80).trials
    assert len(finished) == 80
    assert all(trial in finished for trial in kept)


def test_a_key_is_in_no_file_and_no_message_even_when_the_server_echoes_it(tmp_path):
    key = KEYS["OPENAI_API_KEY"]

    def script(asked):
        return f"Your key is {key}." if asked.number == 0 else Failure(401, f"Incorrect API key: {key}")

    with Server(script) as server:
        flags = ["-f", "sat", "--base-url", server.url, "--out", tmp_path, "--concurrency", 1]
        done = ogive("run", PLAYERS["responses"], *flags, env=KEYS, status=3)
    shown = ogive("show", tmp_path, 1, "--json").stdout
    assert "Your key is" in shown and "Incorrect API key" in done.stderr
    assert key not in done.stdout + done.stderr + shown
    assert not any(key.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_the_command_to_resume_names_the_same_condition_without_its_secrets(tmp_path):
    with Server(solving) as server:
        url = server.url.replace("://", "://me:hunter22@") + "?api-version=7&key=hunter23"
        flags = ["--base-url", url, "--out", tmp_path, "--price", "3,15", "--budget", 0]
        said = ogive("run", "compatible/scripted", *flags, status=3).stderr
    assert f"{server.url}?api-version=7" in said and "hunter" not in said
