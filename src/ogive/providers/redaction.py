"""Keeps keys out of whatever a server sends back."""

import json
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

_MARK = "[redacted]"


class Redactor:
    """Removes secrets from text. A model's reply loses only those that could not be a word or a number.

    Local servers are given keys such as "x" or "none", and removing those would spoil answers.
    """

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        spellings = {spelling for secret in secrets if len(secret) >= 4 for spelling in _spellings(secret)}
        self._all = sorted(spellings, key=lambda secret: (-len(secret), secret))
        self._distinctive = [secret for secret in self._all if _distinctive(secret)]

    def error(self, text: str) -> str:
        return _without(self._all, text)

    def reply(self, text: str) -> str:
        return _without(self._distinctive, text)


def _spellings(secret: str) -> set[str]:
    escaped = json.dumps(secret)[1:-1]
    as_sent_in_a_query = quote_plus(secret, safe="/?:@!$'()*,")
    return {secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe=""), as_sent_in_a_query}


def _distinctive(secret: str) -> bool:
    return len(secret) >= 16 or (len(secret) >= 8 and not secret.isalpha() and not secret.isdigit())


def _without(secrets: Iterable[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, _MARK)
    return text
