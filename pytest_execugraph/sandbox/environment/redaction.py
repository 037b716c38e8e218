"""Keeps the secrets that a user hands to the tests out of prompts and reports."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|SALT|DSN", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^@\s]+)@")
# A shorter value, such as "test" or "1", would be found in every other message.
_SHORTEST_SECRET = 8


class Redactor:
    """Replaces the values of variables that are named like secrets, and passwords in URLs."""

    def __init__(self, variables: Iterable[tuple[str, str]]) -> None:
        self._replacements = {}
        for name, value in variables:
            if password := _URL_PASSWORD.search(value):
                self._replacements[f":{password[1]}@"] = ":***@"
                # A driver takes the URL apart, and its traceback shows the password alone. One
                # that is also the scheme or the user, such as "postgres", is no secret.
                if len(password[1]) >= _SHORTEST_SECRET and value.count(password[1]) == 1:
                    self._replacements |= dict.fromkeys([password[1], unquote(password[1])], "***")
            elif _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET:
                # A `repr` spells a backslash or a line break differently.
                self._replacements |= dict.fromkeys([value, repr(value)[1:-1]], f"<{name}>")

    def redact(self, text: str) -> str:
        """Replace each secret in a text, the longest first, since one may hold another."""
        for secret in sorted(self._replacements, key=len, reverse=True):
            if secret in text:
                # Only whole words: a password may be "postgres", as in "postgresql".
                start = r"(?<![^\W_])" if secret[0].isalnum() else ""
                end = r"(?![^\W_])" if secret[-1].isalnum() else ""
                text = re.sub(start + re.escape(secret) + end, self._replacements[secret], text)
        return text
