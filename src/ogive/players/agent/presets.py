"""The agents that need no definition, in the form that a study file gives one.

Each keeps its own prompts and tools. What is changed is what would call out, ask a person, or give up
on a reply that ogive is still retrying.
"""

from collections.abc import Mapping

from ogive.core.moves import Json

_TIMEOUT_SECONDS = 6 * 3600
_TIMEOUT_MS = str(_TIMEOUT_SECONDS * 1000)

_MINI_CAP = "model.model_kwargs.max_tokens={max_tokens}"
_MINI: Json = {
    "version": "2.4.6",
    "pip": ["mini-swe-agent=={version}", "litellm==1.114.2"],
    "protocols": ["chat", "responses", "messages"],
    "command": [
        *("{python}", "-I", "-m", "minisweagent.run.mini", "--task={prompt}"),
        *("--agent-class", "default", "--cost-limit", "0", "--config", "mini.yaml"),
        *("--config", f"model.model_kwargs.timeout={_TIMEOUT_SECONDS}"),
    ],
    "arguments": {
        "chat": ["--model", "openai/{model}"],
        "responses": ["--model", "openai/{model}", "--model-class", "litellm_response"],
        "messages": ["--model", "anthropic/{model}", "--config", _MINI_CAP],
    },
    "environment": {
        "MSWEA_CONFIGURED": "true",
        "MSWEA_SILENT_STARTUP": "1",
        "MSWEA_COST_TRACKING": "ignore_errors",
        # LiteLLM would fetch these two lists at each start.
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
        # Or else it reads a .env file in the task's folder.
        "LITELLM_MODE": "PRODUCTION",
        "HF_HUB_OFFLINE": "1",
    },
    "status_pattern": r'\A\{\s*"returncode": (\d+)',
}

_CLAUDE_CODE: Json = {
    "version": "2.1.358",
    "npm": ["@anthropic-ai/claude-code@{version}"],
    "protocols": ["messages"],
    "command": [
        "{packages}/node_modules/@anthropic-ai/claude-code-linux-*/claude",
        *("--print", "--model", "{model}", "--dangerously-skip-permissions", "--no-session-persistence"),
        *("--disallowed-tools", "WebSearch,WebFetch"),
    ],
    "environment": {
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_ERROR_REPORTING": "1",
        "DISABLE_AUTOUPDATER": "1",
        "CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1",
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "{max_tokens}",
        "CLAUDE_CODE_TMPDIR": "{home}",
        "API_TIMEOUT_MS": _TIMEOUT_MS,
        "CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS": _TIMEOUT_MS,
        "API_FORCE_IDLE_TIMEOUT": "0",
    },
    "status_pattern": r"\AExit code (\d+)",
}

_CODEX_SETTINGS = f"""\
model_provider = "ogive"
web_search = "disabled"
check_for_update_on_startup = false
allow_login_shell = false
analytics.enabled = false
feedback.enabled = false

[features]
api_key_model_discovery = false
apps = false
browser_use = false
computer_use = false
daemon_auto_start = false
daemon_updates = false
enable_request_compression = false
fast_mode = false
image_generation = false
in_app_updates = false
plugins = false
remote_plugin = false
tool_suggest = false

[model_providers.ogive]
name = "ogive"
base_url = "{{base_url}}"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
stream_idle_timeout_ms = {_TIMEOUT_MS}
"""

_CODEX: Json = {
    "version": "0.177.3",
    "npm": ["@openai/codex@{version}"],
    "protocols": ["responses"],
    "command": [
        "{packages}/node_modules/@openai/codex-linux-*/vendor/*/bin/codex",
        *("exec", "--model", "{model}", "--dangerously-bypass-approvals-and-sandbox"),
        *("--skip-git-repo-check", "--ephemeral", "--strict-config"),
    ],
    "home": {".codex/config.toml": _CODEX_SETTINGS, "tmp/.keep": ""},
    # It makes no apply_patch program while its home lies within the temporary folder.
    "environment": {"TMPDIR": "{home}/tmp"},
    "status_pattern": r'(?m)(?:^Process exited with code |^Exit code: |"exit_code":)(\d+)',
}

AGENTS: Mapping[str, Json] = {"mini-swe-agent": _MINI, "claude-code": _CLAUDE_CODE, "codex": _CODEX}
