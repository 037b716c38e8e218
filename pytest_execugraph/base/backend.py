"""The interface of a backend, which runs a model, and the data that it takes and returns."""

import abc
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

# For estimates: up to four letters, a run of spaces, or any other character but a single space.
_TOKEN = re.compile(r"[A-Za-z]{1,4}| {2,8}|[^A-Za-z ]")
_CODE_BLOCK = re.compile(r"```.*?(```|$)", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Request:
    """One call to a model.

    ``prefill`` is the start of the reply, for a backend that can continue one. The reply's text
    never includes it; a backend that cannot prefill ignores it. ``schema`` is a JSON schema for
    constrained decoding, where the backend has that. ``problem`` and ``agent`` say who is asking,
    and ``tests`` has the node ids of that problem's failing tests.
    """

    prompt: str
    system: str = ""
    prefill: str = ""
    max_tokens: int = 512
    temperature: float = 0.0
    seed: int = 0
    schema: Mapping[str, Any] | None = None
    problem: str = ""
    agent: str = ""
    tests: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reply:
    """A model's answer. ``truncated`` means that it was cut off before its end.

    A backend sets ``unfinished`` when a stream closed without its final message. The request is
    then sent once more, and a second such reply counts as truncated.
    """

    text: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    truncated: bool = False
    unfinished: bool = False

    def prose(self, prefill: str = "") -> str:
        """Return the words alone: no thinking, code blocks, repeated lines or half a last line.

        ``prefill`` is put back in front, if the reply goes on from it.
        """
        text = _CODE_BLOCK.sub("", self.text.rpartition("</think>")[2])
        if text.strip() and text[0].isspace() and not text.lstrip().startswith(prefill):
            text = prefill + text
        lines = list(dict.fromkeys(line.rstrip() for line in text.splitlines() if line.strip()))
        if len(lines) > 1 and (self.truncated or lines[-1].endswith(":")):
            lines.pop()
        return "\n".join(lines).strip()


class Thought(str):
    """A piece of a model's thinking, which a backend passes to ``more`` and leaves out of the text.

    It may be empty, for a model that keeps its thoughts to itself.
    """

    __slots__ = ()


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """The description of an open model.

    ``context_tokens`` is the window in force, for prompt and reply together. ``digest`` identifies
    the weights, and goes into reports with ``quantization``.

    With ``parallel`` above 1, ``complete`` may be called from that many threads at once.
    ``prefills`` promises that every reply goes on from the request's prefill, so the prompt
    need not repeat what that says.
    """

    context_tokens: int
    digest: str | None = None
    quantization: str | None = None
    parallel: int = 1
    prefills: bool = False


@dataclass(frozen=True, kw_only=True)
class BackendOptions:
    """The user's settings for any backend.

    ``context_tokens`` is the largest window to ask for, and ``timeout`` the seconds that a server
    may stay silent. ``say`` prints a lasting line; ``status`` shows one that the next replaces.

    ``hosts`` are servers that share the load. ``parallel`` is how many replies each may write at
    once. Under pytest-xdist this is ``worker`` of the ``workers`` on its machine, counted from 0.
    ``threads`` is for a model that runs in this process, and counts for those workers together.
    """

    context_tokens: int = 8192
    timeout: float = 300.0
    hosts: tuple[str, ...] = ()
    parallel: int | None = None
    threads: int | None = None
    worker: int = 0
    workers: int = 1
    say: Callable[[str], None] = lambda line: None
    status: Callable[[str], None] = lambda line: None


class Backend(abc.ABC):
    """A model, named on the command line as ``SCHEME:NAME``.

    Creating one must be cheap. ``open`` is called once, and only when a reply is needed. Any
    method reports trouble with a ``BackendError``.
    """

    scheme: ClassVar[str]

    def __init__(self, name: str, options: BackendOptions) -> None:
        self.name = name
        self.options = options

    def open(self) -> ModelInfo:
        """Load the model, or check that the server has it."""
        return ModelInfo(context_tokens=self.options.context_tokens)

    @abc.abstractmethod
    def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
        """Answer one request.

        A backend that streams passes each new piece of text to ``more``, and ends the reply when
        that returns False. Such a reply is not truncated.

        Thinking that arrives apart from the text goes to ``more`` too, as a ``Thought``, and is a
        sign of life like any text. Thinking between ``<think>`` tags in the text needs no care.
        """

    def count_tokens(self, text: str) -> int:
        """Return the length of a text in tokens. The default is an estimate that errs high."""
        return len(_TOKEN.findall(text))

    def close(self) -> None:  # noqa: B027
        """Release what ``open`` took."""

    @classmethod
    def diagnose(cls) -> str:
        """Say, for ``execugraph doctor``, whether this backend can work and what to do if not."""
        return "no check available"
