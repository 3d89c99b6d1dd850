"""The anomalies that a reply can carry. Studies store these sentences, so never reword one."""

from collections.abc import Mapping

UNPARSED_TOOL_CALLS = (
    "A tool call came back as text, so it was not run. Start the server with a tool parser: "
    "--enable-auto-tool-choice --tool-call-parser NAME in vLLM, --tool-call-parser NAME in SGLang, "
    "or --jinja in llama.cpp."
)
CAP_LOWERED = (
    "A reply was cut at a cap that had been lowered to fit the server's context. "
    "Raise the context: --max-model-len in vLLM, or --context-length in SGLang."
)
CONTEXT_FULL = (
    "A reply was cut because the server's context was full. Raise the context: -c in llama.cpp, "
    "--max-model-len in vLLM, or OLLAMA_CONTEXT_LENGTH in Ollama."
)
CONTEXT_PASSED = (
    "A prompt and its reply were longer than the server's context, so the model lost the start of its task. "
    "Raise OLLAMA_CONTEXT_LENGTH."
)
OUTPUT_LIMIT_REACHED = "A reply was cut at the server's own output limit, which is below the token cap."
STOPPED_SHORT = "The server cut replies well below the token cap: its own limit or its context is smaller."
RAN_OVER = "The server let replies run past the token cap. They count as truncated."
ONLY_REASONING = "Some finished replies held only reasoning. The server may be filing answers under it."
PRICE_TOO_LOW = (
    "The router charged more than the price used here, so costs are too low. Give its host's --price."
)
CRASHED = "The agent exited with an error in some episodes. They were graded as they stood."
REFUSED = "Some of the agent's requests were refused, as their cost had no bound. The transcripts say why."

# A public card shows no other.
ANOMALIES = (
    *(UNPARSED_TOOL_CALLS, CAP_LOWERED, CONTEXT_FULL, CONTEXT_PASSED, OUTPUT_LIMIT_REACHED),
    *(STOPPED_SHORT, RAN_OVER, ONLY_REASONING, PRICE_TOO_LOW, CRASHED, REFUSED),
)

# A higher cap would not help these.
CUT_BY_THE_SERVER = (CAP_LOWERED, CONTEXT_FULL, OUTPUT_LIMIT_REACHED)

FLAG_OF: Mapping[str, str] = {
    UNPARSED_TOOL_CALLS: "unparsed-tool-calls",
    CAP_LOWERED: "context-limited",
    CONTEXT_FULL: "context-limited",
    CONTEXT_PASSED: "context-limited",
}
