"""What a judge inherits from the player that it judges, and what it adds to the row's condition."""

from collections.abc import Mapping

from ogive.core.errors import UsageError
from ogive.core.json_encoding import fingerprint
from ogive.core.moves import Json
from ogive.core.player import Player
from ogive.core.settings import Settings, validated
from ogive.engine.setting_values import merged
from ogive.players.unsent_settings import check_sent, without_unsent


def judge_facts(judges: Mapping[str, Player]) -> Json:
    """A hash of the judges' extra bodies, so that trials that were judged differently do not pool."""
    bodies = {name: judge.condition().get("extra_body") for name, judge in judges.items()}
    return {"judge_extra_body": fingerprint(bodies)} if any(bodies.values()) else {}


def judge_settings(name: str, own: Json, player: Player, settings: Settings) -> Settings:
    for setting in ("system", "template", "label", "grid"):
        if setting in own:
            raise UsageError(f"The judge {name} takes no {setting}: its family decides that. Leave it out.")
    check_sent([name], own)
    # One provider's key must never go to the address that was given for another.
    provider = name.partition("/")[0]
    same_provider = provider == (player.played_by or player.name).partition("/")[0]
    inherited: dict[str, object] = {}
    if same_provider or provider == "compatible":
        inherited = {"base_url": settings.base_url, "price": settings.price}
        if "base_url" not in own and (same_provider or settings.base_url):
            inherited |= {"headers": settings.headers, "api_key_env": settings.api_key_env}
    return without_unsent(name, validated(Settings, merged(inherited, own), "judge setting"))
