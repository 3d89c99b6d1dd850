"""A model's sampling settings: one record, from the flag or study file to the request and the store.

To add a setting, add a field here, and send it in each wire format that has it.
"""

from dataclasses import dataclass, field
from typing import Any

PROMPT_MARK = "{prompt}"
PRIVATE_SETTINGS = ("system", "template", "extra_body")  # A user's own text, which no public card shows.


def _setting(metavar: str, description: str, **limits: float) -> Any:
    """A field that is also a flag. `limits` are pydantic's, such as `ge` and `le`."""
    return field(default=None, metadata={"metavar": metavar, "description": description, **limits})


@dataclass(frozen=True)
class Sampling:
    """None leaves a setting to the provider, and is never sent. Every other value is part of a row."""

    max_tokens: int | None = _setting(
        "N", "The cap on each reply. By default it depends on the model.", ge=1, le=10**9
    )
    temperature: float | None = _setting("T", "Sent only when given.", ge=0, le=2)
    reasoning_effort: str | None = _setting("E", "Such as low or high. Sent only when given.")
    upstream: str | None = _setting("HOST", "The one host that OpenRouter may use.")
    system: str | None = _setting("TEXT", "A system prompt. @FILE reads it from a file.")
    template: str | None = _setting("TEXT", "Wraps each task, which {prompt} stands for. Or @FILE.")
    extra_body: dict[str, Any] | None = _setting("JSON", "More fields for each request. Or @FILE.")  # noqa: RUF009

    def wrapped(self, prompt: str) -> str:
        """A task inside the template. Any other braces in the template are plain text."""
        return prompt if self.template is None else self.template.replace(PROMPT_MARK, prompt)

    def given(self) -> dict[str, Any]:
        """The settings that have a value."""
        return {name: value for name, value in vars(self).items() if value is not None}
