"""What tokens cost: as the user says, or as the price list bundled with genai-prices does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from ogive.core.moves import Json, Usage
from ogive.core.player import Tariff
from ogive.providers.endpoint import Endpoint
from ogive.providers.presets import Preset

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice


@dataclass(frozen=True)
class _Rates:
    """Dollars per million tokens, for calls whose input is longer than `above`."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    reasoning: float
    fee: float = 0.0  # Dollars per call.
    above: int = -1

    def cost(self, inputs: int, outputs: int, usage: Usage) -> float:
        cached = min(usage.cached_tokens or 0, inputs)
        written = min(usage.cache_write_tokens or 0, inputs - cached)
        reasoning = min(usage.reasoning_tokens or 0, outputs)
        uncached = inputs - cached - written
        for_input = uncached * self.input + cached * self.cache_read + written * self.cache_write
        return (for_input + (outputs - reasoning) * self.output + reasoning * self.reasoning) / 1e6 + self.fee

    def worst(self, inputs: int, outputs: int) -> float:
        input_rate = max(self.input, self.cache_read, self.cache_write)
        return (inputs * input_rate + outputs * max(self.output, self.reasoning)) / 1e6 + self.fee

    def by_name(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in ("input", "output", "cache_read", "cache_write")}


@dataclass(frozen=True)
class _Prices:
    current: Callable[[], Sequence[_Rates]]  # Tiers, lowest first. Some prices change with the hour.
    possible: Sequence[_Rates]
    source: str

    def cost(self, usage: Usage) -> float | None:
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        rates = next(tier for tier in reversed(self.current()) if usage.input_tokens > tier.above)
        return rates.cost(usage.input_tokens, usage.output_tokens, usage)

    def worst(self, input_tokens: int, output_tokens: int) -> float:
        reachable = [tier for tier in self.possible if input_tokens > tier.above]
        return max(tier.worst(input_tokens, output_tokens) for tier in reachable)

    def describe(self) -> Json:
        base, *higher = self.current()
        prices = base.by_name()
        if higher:
            prices["tiers"] = [{"above": tier.above, **tier.by_name()} for tier in higher]
        return {**prices, "source": self.source}


def given_tariff(preset: Preset, price: tuple[float, float]) -> Tariff:
    read, written = price
    tiers = [_Rates(read, written, read * preset.cache_read_share, read * preset.cache_write_share, written)]
    return _Prices(lambda: tiers, tiers, "--price")


def listed_tariff(endpoint: Endpoint, model: str) -> Tariff | None:
    """The price at the endpoint's address if that is listed, and otherwise the named provider's.

    A maker's model behind a gateway most likely costs the maker's price, and the source says that this is
    assumed. A server of one's own has no list price, whatever its model is called.
    """
    hosted = endpoint.preset.key_required
    if not (hosted or endpoint.base_url.startswith("https://")):
        return None
    source = f"genai-prices {version('genai-prices')}"
    info = _find(model, None, endpoint.base_url)
    if hosted and not info:
        info = _find(model, endpoint.preset.name, None)
        source += f", assuming that {endpoint.public_url} charges {endpoint.preset.name}'s price"
    return _listed(info, source) if info else None


def _find(model: str, provider: str | None, url: str | None) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    try:
        return get_snapshot().find_provider_model(model.removeprefix("models/"), None, provider, url)[1]
    except LookupError:
        return None


def _listed(info: "ModelInfo", source: str) -> Tariff | None:
    now = datetime.now(UTC)
    coming = [info.get_prices(now + timedelta(minutes=30 * step)) for step in range(48 * 7)]
    lists = {id(prices): prices for prices in coming}
    if any(prices.input_mtok is None or prices.output_mtok is None for prices in lists.values()):
        return None
    tiers = {key: _tiers(prices) for key, prices in lists.items()}

    def current() -> Sequence[_Rates]:
        prices = info.get_prices(datetime.now(UTC))
        return tiers.get(id(prices)) or _tiers(prices)

    return _Prices(current, [tier for each in tiers.values() for tier in each], source)


def _tiers(prices: "ModelPrice") -> list[_Rates]:
    starts = {tier.start for price in vars(prices).values() for tier in getattr(price, "tiers", ())}
    return [_rates(prices, above) for above in sorted({-1, *starts})]


def _rates(prices: "ModelPrice", above: int) -> _Rates:
    def rate(name: str, otherwise: float = 0.0) -> float:
        price: Any = getattr(prices, name)
        if hasattr(price, "tiers"):
            price = next((tier.price for tier in reversed(price.tiers) if tier.start <= above), price.base)
        return otherwise if price is None else float(price)

    read, written = rate("input_mtok"), rate("output_mtok")
    return _Rates(
        read,
        written,
        rate("cache_read_mtok", read),
        rate("cache_write_mtok", read),
        rate("output_reasoning_mtok", written),
        rate("requests_kcount") / 1000,
        above,
    )
