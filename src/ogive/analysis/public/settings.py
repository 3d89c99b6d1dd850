"""The settings that a public card may show. Any other has a placeholder for its value."""

import re
from collections.abc import Mapping

from ogive.analysis.public.placeholders import Placeholders, only
from ogive.core.moves import Json
from ogive.providers.presets import PRESETS
from ogive.store.records import StoredPlan

# Of players, plans and the facts that families record.
_SHOWN = {
    *("trials", "precision", "schedule", "levels", "repeats", "minutes", "episode_tokens", "sandbox"),
    *("concurrency", "retries", "price", "max_tokens", "temperature", "reasoning_effort", "upstream"),
    *("label", "protocol", "agent_runtime", "image", "git", "reasoning_gym", "duel"),
}
_NAMES = {"model", "played_by"}
_USUAL_ADDRESSES = {preset.base_url for preset in PRESETS.values()}
_VERSION = re.compile(r"\d+(\.\d+)*")
_RATES = ("input", "output", "cache_read", "cache_write", "above")
_PRICE_SOURCE = re.compile(r"--price|genai-prices [\w.]+")


def public_settings(settings: Json, hide: Placeholders) -> Json:
    """The names must be ogive's own."""
    return {name: _value(name, value, hide) for name, value in settings.items()}


def public_plan(plan: StoredPlan, hide: Placeholders) -> StoredPlan:
    settings = public_settings(plan.settings, hide)
    grid = [(axis, _grid_name(axis, name, settings, hide)) for axis, name in plan.grid or ()]
    tariff = plan.tariff and _tariff(plan.tariff)
    return only(plan, "version meta", settings=settings, tariff=tariff, grid=grid)


def _value(name: str, value: object, hide: Placeholders) -> object:
    if value is None or name in _SHOWN:
        return value
    if name in _NAMES:
        return hide.name(str(value))
    if name == "base_url" and value in _USUAL_ADDRESSES:
        return value
    if name == "agent_version" and _VERSION.fullmatch(str(value)):
        return value
    if name == "headers" and isinstance(value, list):
        return [hide.hidden(header.lower()) for header in value]
    return hide.hidden(value)


def _grid_name(axis: str, name: str, settings: Json, hide: Placeholders) -> str:
    """A name that the user gave is shown, as a label is. One made from a value is as public as the value."""
    start = f"{axis.replace('_', '-')}="
    if axis in _NAMES:
        return hide.name(name)
    if axis in _SHOWN or axis == "meta" or not name.startswith(start):
        return name
    return f"{start}{settings.get(axis) or hide.hidden(name)}"


def _tariff(tariff: Json) -> Json:
    listed = _PRICE_SOURCE.match(tariff["source"])
    source = listed[0] if listed else "a source on the private card"
    if listed and listed[0] != tariff["source"]:
        source += ", assuming that the server charges the provider's price"
    return {**_rates(tariff), "tiers": [_rates(tier) for tier in tariff.get("tiers", ())], "source": source}


def _rates(prices: Mapping[str, float]) -> dict[str, float]:
    return {name: prices[name] for name in _RATES if name in prices}
