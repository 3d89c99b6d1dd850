"""Costs agree with the price list's own arithmetic, and the worst case is never passed."""

from random import Random

import genai_prices
import pytest
from genai_prices.data import providers

from ogive.core.moves import Usage
from ogive.core.settings import Settings
from ogive.players.model import PRICE_TOO_LOW, ModelPlayer
from testkit.server import Raw
from tests.providers.harness import chunk, move_for

CLAUDE = "anthropic/claude-sonnet-4-5"


def tariff(name, **settings):
    return ModelPlayer(name, Settings(**settings)).tariff


def random_usage(random):
    inputs, outputs = (
        random.choice([100, 200_000, 200_001, random.randrange(1, 900_000)]),
        random.randrange(32_000),
    )
    cached = random.randint(0, inputs)
    return Usage(inputs, outputs, random.randint(0, outputs), cached, random.randint(0, inputs - cached))


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "openrouter"])
def test_costs_match_the_library_and_stay_within_the_worst_case(provider):
    random, compared = Random(0), 0
    (listed,) = (each for each in providers if each.id == provider)
    for model in random.sample(listed.models, 25):
        if (prices := tariff(f"{provider}/{model.id}")) is None:
            continue
        for usage in (random_usage(random) for _ in range(4)):
            theirs = genai_prices.Usage(
                input_tokens=usage.input_tokens,
                output_tokens=usage.output_tokens,
                output_reasoning_tokens=usage.reasoning_tokens,
                cache_read_tokens=usage.cached_tokens,
                cache_write_tokens=usage.cache_write_tokens,
            )
            expected = genai_prices.calc_price(theirs, model.id, provider_id=provider).total_price
            assert prices.cost(usage) == pytest.approx(float(expected)), model.id
            assert prices.cost(usage) <= prices.worst(usage.input_tokens, usage.output_tokens) + 1e-12
            compared += 1
    assert compared >= 40


def test_the_worst_case_covers_the_dearest_hour():
    (listed,) = (each for each in providers if each.id == "deepseek")
    dearest = max(float(each.prices.output_mtok) for each in listed.find_model("deepseek-chat").prices)
    assert tariff("deepseek/deepseek-chat").worst(0, 1_000_000) == pytest.approx(dearest)


def test_a_given_price_replaces_the_list():
    prices = tariff(CLAUDE, price=(2, 10))
    assert prices.describe() == {
        "input": 2,
        "output": 10,
        "cache_read": 0.2,
        "cache_write": 2.5,
        "source": "--price",
    }
    assert prices.cost(Usage(1_000_000, 100_000, 50_000, 500_000, 100_000)) == pytest.approx(
        0.8 + 0.1 + 0.25 + 1
    )
    assert prices.worst(1_000_000, 100_000) == pytest.approx(3.5)


def test_no_discount_is_assumed_where_none_is_known():
    assert tariff("ollama/m", price=(2, 10)).cost(
        Usage(1_000_000, 0, cached_tokens=900_000)
    ) == pytest.approx(2)


@pytest.mark.parametrize("usage", [Usage(), Usage(5), Usage(None, 5)])
def test_unknown_usage_has_no_cost(usage):
    assert tariff(CLAUDE).cost(usage) is None


def test_an_unlisted_model_or_ones_own_server_has_no_price():
    assert tariff("openai/no-such-model") is None
    assert tariff("ollama/gpt-oss-20b") is None
    assert tariff("compatible/gpt-4o", base_url="http://127.0.0.1:1/v1") is None


def test_a_gateway_is_assumed_to_charge_the_makers_price_and_says_so():
    direct, gateway = tariff(CLAUDE).describe(), tariff(CLAUDE, base_url="http://127.0.0.1:1").describe()
    assert gateway["input"] == direct["input"]
    assert ("assuming" in gateway["source"], "assuming" in direct["source"]) == (True, False)


def test_a_listed_address_has_its_own_price():
    assert tariff("compatible/gpt-4o", base_url="https://api.openai.com/v1").describe()["input"] == 2.5


@pytest.mark.parametrize(("charged", "anomalies"), [(0.003, ()), (0.006, (PRICE_TOO_LOW,)), (None, ())])
def test_a_routers_dearer_host_is_noticed(charged, anomalies):
    usage = {"prompt_tokens": 1000, "completion_tokens": 1000, "cost": charged}
    reply = Raw([{**chunk("stop", content="a"), "usage": usage}])
    assert move_for("openrouter/m", reply, price=(1, 2)).anomalies == anomalies
