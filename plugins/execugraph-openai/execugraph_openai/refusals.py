"""Settings that a server refuses: how its error names them, and how a request does without."""

import re
from collections.abc import Container, Iterator
from typing import Any

_REFUSING_STATUSES = (400, 422)
# Each setting that a request can do without, and the words by which errors name it.
_WORDS = {
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_completion_tokens",
    "temperature": "temperature",
    "seed": "seed",
    "stream_options": "stream.options|include_usage",
    "stream": "stream|streaming",
    "response_format": "response_format|json_schema",
    "system": "system|developer instruction",
}
_INSTEAD = {
    "max_tokens": "max_completion_tokens is sent instead",
    "temperature": "the model's own is used",
    "stream": "replies come whole, and cannot be stopped early",
    "system": "the system message goes into the prompt",
}
# The fields of an error that can name a setting, the most exact first. Any other may echo the whole
# request, as pydantic's `input` does. OpenRouter puts its provider's error in `metadata.raw`.
_FIELDS = ("param", "loc", "error", "detail", "message", "msg", "metadata", "raw")


def refused_setting(status: int, complaint: object, body: dict[str, Any]) -> str | None:
    """Return the setting in a request's ``body`` that an HTTP error names first, or None."""
    if status not in _REFUSING_STATUSES:
        return None
    sent = {*body, *(message["role"] for message in body["messages"])}
    names = "|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items() if name in sent)
    found = re.search(rf"\b(?:{names})\b", " ".join(_texts(complaint)), re.IGNORECASE)
    return found.lastgroup if found else None


def without(refused: Container[str], body: dict[str, Any]) -> dict[str, Any]:
    """Return a request's body with the refused settings replaced or left out."""
    body = dict(body)
    if "max_tokens" in refused:
        body["max_completion_tokens"] = body["max_tokens"]
    if "stream" in refused:
        del body["stream_options"]
    if "system" in refused:
        prompt = "\n\n".join(message["content"] for message in body["messages"])
        body["messages"] = [{"role": "user", "content": prompt}]
    return {name: value for name, value in body.items() if name not in refused}


def explain(setting: str, refused: Container[str]) -> str:
    """Return the end of a sentence about a model, which says what became of a refused setting."""
    instead = _INSTEAD.get(setting, "it is left out")
    if setting == "max_tokens" and "max_completion_tokens" in refused:
        instead = "it is left out"
    return f"refuses the setting {setting}: {instead}"


def _texts(complaint: object) -> Iterator[str]:
    """Yield the strings in an error that say what is wrong."""
    if isinstance(complaint, str):
        yield complaint
    elif isinstance(complaint, list):
        for item in complaint:
            yield from _texts(item)
    elif isinstance(complaint, dict):
        for field in _FIELDS:
            yield from _texts(complaint.get(field))
