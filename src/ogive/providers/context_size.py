"""Asks a self-hosted server how large its context is. The question costs nothing."""

from contextlib import suppress
from typing import Any

from ogive.providers.connection import Connection
from ogive.providers.json_fields import SHAPE_ERRORS, token_count


async def reported_context(connection: Connection, model: str) -> int | None:
    """The tokens that one request may use, or None if the server does not say."""
    base = connection.endpoint.base_url
    root = base.removesuffix("/v1")
    for url, read in ((f"{base}/models", _vllm), (f"{root}/props", _llama_cpp), (f"{root}/api/ps", _ollama)):
        body = await connection.get_json(url)
        with suppress(*SHAPE_ERRORS):
            size = read(body, model)
            if size:
                return size
    return None


def _vllm(body: Any, model: str) -> int | None:
    """SGLang answers in the same form."""
    listed = {each["id"]: each for each in body["data"]}
    return token_count(listed[model], "max_model_len")


def _llama_cpp(body: Any, model: str) -> int | None:
    return token_count(body, "default_generation_settings", "n_ctx")


def _ollama(body: Any, model: str) -> int | None:
    loaded = {each["name"].removesuffix(":latest"): each for each in body["models"]}
    return token_count(loaded[model.removesuffix(":latest")], "context_length")
