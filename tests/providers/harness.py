"""Drives a model player against the scripted server, with one attempt at each call."""

import asyncio
import json
from dataclasses import replace
from random import Random

import pytest

from ogive.core.cases import Brief
from ogive.core.errors import Fault
from ogive.core.json_encoding import to_json
from ogive.core.moves import Observation, Tool
from ogive.core.player import PlayerContext, View
from ogive.core.settings import Settings
from ogive.core.transcripts import Turn
from ogive.players.model import ModelPlayer
from testkit.server import PLAYERS, Server, in_turn, pass_probe

BASH = Tool("bash", "Runs a command.", {"type": "object", "properties": {"command": {"type": "string"}}})
every_protocol = pytest.mark.parametrize("protocol", PLAYERS)


class ModelHarness:
    """A player, named by protocol or in full, before a server that gives these replies in turn."""

    def __init__(self, player, *replies, probe=pass_probe, url="{}", strict=None, tls=None, **settings):
        script = replies[0] if replies and callable(replies[0]) else in_turn(*replies)
        self.server = Server(script, probe, strict, tls)
        self._name, self._url, self._settings = PLAYERS.get(player, player), url, settings
        self.requests, self.replies = [], []

    def __enter__(self):
        self.server.__enter__()
        self._runner = asyncio.Runner()
        url = self._url(self.server) if callable(self._url) else self._url.format(self.server.url)
        self.player = ModelPlayer(self._name, Settings(base_url=url, **self._settings))
        return self

    def __exit__(self, *error):
        self.run(self.player.close())
        self._runner.close()
        self.server.__exit__(*error)

    @property
    def sent(self):
        return self.server.requests[-1]

    def run(self, coroutine):
        return self._runner.run(coroutine)

    async def call_once(self, request):
        self.requests.append(request)
        self.replies.append(await request.send())
        return self.replies[-1].move

    async def moving(self, prompt="What is 2 + 2?", turns=(), tools=()):
        context = PlayerContext(
            1, Brief(prompt, tools), self.call_once, Random(0), bool(tools), None, None, None
        )
        async with self.player.join(context) as mover:
            return await mover(View(turns))

    def move(self, *arguments, **options):
        return self.run(self.moving(*arguments, **options))

    def fault(self, *arguments, **options):
        with pytest.raises(Fault) as caught:
            self.move(*arguments, **options)
        return caught.value

    def loop(self, *observations, **options):
        """Play a tool loop. Each echo passes through JSON, as it does when an episode is resumed."""
        turns = []
        for observation in (*observations, Observation()):
            move = self.move(turns=tuple(turns), tools=(BASH,), **options)
            turns.append(Turn(replace(move, echo=json.loads(to_json(move.echo))), observation))
        return [turn.move for turn in turns]

    def preflight(self, tools=False):
        return {check.name: check for check in self.run(self.player.preflight(self.call_once, tools=tools))}


def move_for(player, reply, **settings):
    with ModelHarness(player, reply, **settings) as harness:
        return harness.move()


def fault_for(player, reply, **settings):
    with ModelHarness(player, reply, **settings) as harness:
        return harness.fault()


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}
