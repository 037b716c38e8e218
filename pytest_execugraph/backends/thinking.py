"""Recognizes thinking that a model writes into its reply, between tags such as ``<think>``."""

import re

THOUGHT_TAG = r"(?:think|thinking|thought|reasoning)"
_START = re.compile(rf"\s*<{THOUGHT_TAG}>", re.IGNORECASE)
_END = re.compile(rf"</{THOUGHT_TAG}>", re.IGNORECASE)


def starts_with_thinking(text: str) -> bool:
    """Return True if a reply opens with a thought. An empty one says that thinking is off."""
    start = _START.match(text)
    return bool(start and _END.split(text[start.end() :], maxsplit=1)[0].strip())


def has_answer(text: str) -> bool:
    """Return True if a reply has any text besides the thought that it opens with."""
    if _START.match(text):
        text = "".join(_END.split(text, maxsplit=1)[1:])
    return bool(text.strip())
