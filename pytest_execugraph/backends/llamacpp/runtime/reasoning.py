"""Keeps a model's thinking apart from its answer: in the prompt, and in the tokens of a reply."""

import codecs
import re
from collections.abc import Callable

from pytest_execugraph.backends.llamacpp.runtime.model import LlamaModel
from pytest_execugraph.backends.prefill import Continuation
from pytest_execugraph.base.backend import Thought

# Opens a thought at the end of a text, as in <think>, <seed:think> or [THINK].
_OPEN_TAG = re.compile(
    r"([<\[])((?:\w+[:|])?(?:think|thinking|thought|reasoning)(?::\w+)?[>\]])\s*\Z", re.IGNORECASE
)


def answer_start(new_turn: str, finished_turn: str | None) -> str:
    """Return the text that leads from the user's message to the first word of the answer.

    The arguments are what a chat template puts there to ask for a reply, and before an answer that
    is already written, if it can show one. The first may stop inside a thought, as DeepSeek-R1's
    does, or before the choice of a channel, as gpt-oss's does.
    """
    start = new_turn
    if finished_turn is not None:
        # Spacing aside, it may lead further or elsewhere. If it is only shorter, it has dropped the
        # thought, as templates do for earlier turns, and a new turn needs one.
        asked, finished = ("".join(text.split()) for text in (new_turn, finished_turn))
        if not asked.startswith(finished):
            start = finished_turn
    if closing := _closing_tag(start):
        start += f"\n{closing}\n\n"
    return start


def _closing_tag(text: str) -> str:
    """Return the tag that closes the thought which a text ends by opening, or "" if it does not."""
    found = _OPEN_TAG.search(text)
    return f"{found[1]}/{found[2]}" if found else ""


class ReplyDecoder:
    """Turns a reply's tokens into text for ``answer``. A thought before it goes to ``more`` alone.

    The tags around a thought may be control tokens, which leave no trace in the text.
    """

    def __init__(
        self, model: LlamaModel, answer: Continuation, more: Callable[[str], bool]
    ) -> None:
        self._model = model
        self._answer = answer
        self._more = more
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._has_begun = bool(answer.sent.strip())
        self._awaited_tag = ""  # the one that closes the thought under way

    @property
    def text(self) -> str:
        """The answer so far."""
        return self._answer.text

    def add(self, token: int) -> bool:
        """Take the model's next token, and return True if more is wanted."""
        piece = self._decoder.decode(self._model.piece(token))
        if self._awaited_tag:
            if self._model.spelling(token) == self._awaited_tag:
                self._awaited_tag = piece = ""
            return self._more(Thought(piece))
        if not self._has_begun:
            self._awaited_tag = _closing_tag(self._model.spelling(token))
            if self._awaited_tag:
                return self._more(Thought())
            self._has_begun = bool(piece.strip())
        return self._answer.add(piece)
