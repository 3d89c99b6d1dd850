"""What the scripted server is asked, and what it can be told to answer, in no particular protocol."""

from dataclasses import dataclass, field

from ogive.core.moves import ToolCall


@dataclass
class Said:
    """One message of the history."""

    role: str  # "system", "user", "assistant" or "tool".
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""  # Of a tool result.


@dataclass
class Asked:
    protocol: str  # "chat", "responses" or "messages".
    history: list[Said]
    tools: list[str]
    cap: int | None
    body: dict
    headers: dict  # With names in lower case.
    query: dict
    size: int  # Bytes of the body.
    path: str = ""
    number: int = 0  # Counts from 0, probes apart.
    billed: tuple[int, int] | None = None  # Input and output tokens, once a reply has been made.

    @property
    def prompt(self):
        return next((said.text for said in self.history if said.role == "user"), "")

    @property
    def results(self):
        return [said.text for said in self.history if said.role == "tool"]

    @property
    def turn(self):
        return sum(said.role == "assistant" for said in self.history)


@dataclass
class Answer:
    """A model's reply. Counts left as None are worked out at four characters a token."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    finish: str | None = "stop"  # "stop", "length", "refusal", None, or any word to send as it is.
    input_tokens: int | None = None
    output_tokens: int | None = None  # A reply that ends with "length" defaults to the cap.
    reasoning_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    usage: bool = True  # Whether to report it. It is billed all the same.
    model: str = ""
    upstream: str = ""
    delay: float = 0.0
    pieces: int = 1  # How many deltas the text is streamed in.
    freeform: bool = False  # Responses alone: the calls are of custom tools, whose input is any text.
    plain: bool = False  # Answer with one JSON body, even when a stream was asked for.
    # How the stream fails after its text: "cut" (closed cleanly), "reset", "error", "stall" or "endless".
    broken: str = ""


@dataclass
class Failure:
    """An error body in the protocol's form. With status 200 it is an error inside a success."""

    status: int = 500
    message: str = "The server had an error."
    kind: str = "server_error"
    headers: dict = field(default_factory=dict)
    delay: float = 0.0


@dataclass
class Raw:
    """Exactly these bytes. A dict is sent as JSON, and a list as a stream of events."""

    body: bytes | dict | list
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0.0


def throttled(seconds=0):
    return Failure(429, "Rate limit reached.", "rate_limit_error", {"Retry-After": str(seconds)})


FAILURES = {
    "500": Failure(),
    "503": Failure(503, "Service unavailable."),
    "overloaded": Failure(529, "Overloaded", "overloaded_error"),
    "throttled": throttled(),
    "quota": Failure(429, "You exceeded your current quota.", "insufficient_quota"),
    "bad-key": Failure(401, "Incorrect API key provided.", "authentication_error"),
    "no-model": Failure(404, "The model does not exist.", "not_found_error"),
    "rejected": Failure(400, "The request is malformed.", "invalid_request_error"),
    "overflow": Failure(400, "prompt is too long for the context window", "context_length_exceeded"),
    "error-in-200": Failure(200, "The upstream host failed."),
    "empty-200": Raw(b""),
    "html": Raw(b"<html>Bad gateway</html>", 502),
    "cut": Answer("ANSWER: 1", broken="cut"),
    "reset": Answer("ANSWER: 1", broken="reset"),
    "stream-error": Answer("ANSWER: 1", broken="error"),
    "unknown-finish": Answer("ANSWER: 1", finish="mystery"),
}
