import time

import pytest

from testkit.fault_scenarios import UNANNOUNCED_LIMIT, many_interrupted_episodes
from testkit.server import Server
from testkit.simulated import measure, solving

pytestmark = pytest.mark.real


def test_200_interrupted_episodes_buy_again_only_what_was_in_flight(tmp_path):
    run = many_interrupted_episodes(tmp_path)
    print(run)
    assert (run.scored, run.thrown_away, run.kills) == (200, 0, 20)
    assert run.outages and run.throttles
    assert 0 <= run.bought - run.needed <= run.in_flight_at_kills <= 4 * run.kills


def test_a_limit_that_lifts_after_a_minute_costs_no_trial(tmp_path):
    times = []

    def script(asked):
        times.append(time.monotonic())
        return UNANNOUNCED_LIMIT if times[-1] < times[0] + 60 else solving(asked)

    with Server(script) as server:
        card = measure(server, tmp_path, trials=8, levels=[3], retries=0)
    assert [trial["outcome"] for trial in card.trials] == ["pass"] * 8
    assert len(server.requests) < 8 + 20
