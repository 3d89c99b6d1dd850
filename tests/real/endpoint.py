"""The real model that the environment names, if any.

    OGIVE_TEST_URL=http://localhost:8080/v1 OGIVE_TEST_MODEL=name make test-real

OGIVE_TEST_KEY gives the key, if one is needed. OGIVE_TEST_PROTOCOLS names those that the server speaks, if
not all of chat,responses,messages. OGIVE_TEST_MAX_TOKENS raises the cap of 200 for a model that reasons.
OGIVE_TEST_TRIALS changes the three trials that each family gets in a run.
"""

import os

import pytest

from ogive.providers.presets import PRESETS

URL, MODEL = os.environ.get("OGIVE_TEST_URL"), os.environ.get("OGIVE_TEST_MODEL")
PROTOCOLS = os.environ.get("OGIVE_TEST_PROTOCOLS", "chat,responses,messages").split(",")
CAP = int(os.environ.get("OGIVE_TEST_MAX_TOKENS", "200"))
TRIALS = int(os.environ.get("OGIVE_TEST_TRIALS", "3"))
_PROVIDERS = {"chat": "compatible", "responses": "openai", "messages": "anthropic"}

needs_endpoint = pytest.mark.skipif(
    not (URL and MODEL), reason="Set OGIVE_TEST_URL and OGIVE_TEST_MODEL to name an endpoint."
)


def player_and_key(protocol):
    """The model's name as a player, and the variable that gives it the key."""
    provider = _PROVIDERS[protocol]
    key = {PRESETS[provider].key_variables[0]: os.environ.get("OGIVE_TEST_KEY", "none")}
    return f"{provider}/{MODEL}", key
