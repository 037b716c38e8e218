"""Keeps keys out of whatever a provider sends back."""

import os
import re
from urllib.parse import quote

# Each provider has variables of its own, so any that is named like a key counts.
_KEY_NAME = re.compile(r"API_?KEY|ACCESS_KEY|(AUTH|BEARER|SESSION|API|HF)_TOKEN|CLIENT_SECRET")
# Shorter keys are placeholders such as "EMPTY", and masking them would damage code.
_SHORTEST_REAL_KEY = 12


def masked(text: str) -> str:
    """Replace each key in the environment with ``***``, spelled plainly or as in a URL."""
    keys: set[str] = set()
    for name, value in os.environ.items():
        if _KEY_NAME.search(name):
            # Word by word: an error about a key with a stray line break shows that as `\n`.
            keys.update(word for word in value.split() if len(word) >= _SHORTEST_REAL_KEY)
    # The longest first, since one may hold another.
    for key in sorted(keys, key=len, reverse=True):
        text = text.replace(key, "***").replace(quote(key, safe=""), "***")
    return text
