"""What a model's chat template does with a request, and with a prefill above all.

``shown`` is the server's answer to ``/api/show``. A prefill is sent as a last message from the
assistant, which works only if the prompt then ends with it, at the place where an answer begins.
"""

import re
from typing import Any

from pytest_execugraph import Request

# A request to have rendered, to see where its prefill lands.
SAMPLE = Request(prompt="Write a function.", prefill="def sample():\n", max_tokens=1)

_RENDERER = re.compile(r"^RENDERER ", re.MULTILINE)
# Any marker of a template that is about thinking: <think>, [/THINK], <|END_THINKING|>.
_THINKING_MARKER = re.compile(r"[<\[][^<>\[\]\s]*(?:think|thought|reason)[^<>\[\]\s]*[>\]]", re.I)
_CLOSING = re.compile(r"/|end", re.I)
# In the formats that have channels, an answer begins after one of these.
_ANSWER_CHANNELS = ("<|channel|>final<|message|>", "<channel|>")


def writes_text(shown: dict[str, Any]) -> bool:
    """Return False for a model that makes only embeddings or images. Old servers do not say."""
    return "completion" in (shown.get("capabilities") or ["completion"])


def thinks(shown: dict[str, Any]) -> bool:
    """Return True if the server knows that the model can think."""
    return "thinking" in (shown.get("capabilities") or [])


def is_bare(shown: dict[str, Any]) -> bool:
    """Return True if the template passes a prompt on as it is, as a base model's does."""
    template = shown.get("template") or ""
    has_roles = re.search(r"\.(Messages|System|Response)\b", template) or _has_renderer(shown)
    return ".Prompt" in template and not has_roles and not _prose_of(template)


def must_be_rendered(shown: dict[str, Any]) -> bool:
    """Return True unless the template's text is enough to tell whether a prefill works."""
    is_jinja = "{%" in (shown.get("template") or "")
    return thinks(shown) or is_jinja or _has_renderer(shown) or is_bare(shown)


def closes_last_message(shown: dict[str, Any]) -> bool:
    """Return True if a Go template would turn a prefill into a finished, empty answer.

    That is so if it treats all messages alike, with no way to tell which is the last.
    """
    template = shown.get("template") or ""
    return ".Messages" in template and not re.search(r"\.Response|\b(len|slice)\b", template)


def continues_sample(rendered: str) -> bool:
    """Return True if, in the prompt made of ``SAMPLE``, the answer goes on from the prefill."""
    turn = rendered.rpartition(SAMPLE.prompt)[2]
    before, found, after = turn.rpartition(SAMPLE.prefill.rstrip())
    if not found or after not in ("", "\n"):
        return False
    if "<|start|>" in before or "<|channel" in before:
        return before.rstrip().endswith(_ANSWER_CHANNELS)
    # Not in a thought that is still open.
    markers = _THINKING_MARKER.findall(before)
    return not markers or bool(_CLOSING.search(markers[-1]))


def _has_renderer(shown: dict[str, Any]) -> bool:
    """Return True if code in the server builds the prompt, and the template is not used."""
    return bool(shown.get("renderer") or _RENDERER.search(shown.get("modelfile") or ""))


def _prose_of(template: str) -> str:
    """Return a template's own text, apart from its form for filling in the middle of a file."""
    template = re.sub(r"\{\{-? *if \.Suffix.*?\{\{-? *else", "{{", template, flags=re.DOTALL)
    return re.sub(r"\{\{.*?\}\}", "", template, flags=re.DOTALL).strip()
