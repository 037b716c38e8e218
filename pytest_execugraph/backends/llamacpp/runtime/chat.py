"""Turns a request into tokens, laid out by the model's own chat template."""

import uuid
from datetime import datetime
from os.path import commonprefix
from typing import Any

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from pytest_execugraph import BackendError
from pytest_execugraph.backends.llamacpp.runtime.model import LlamaModel
from pytest_execugraph.backends.llamacpp.runtime.reasoning import answer_start

# Marks the places where tokenizing starts afresh. No user's text can contain it.
_BREAK = uuid.uuid4().hex
# Messages that can be found again in what a template makes of them.
_QUESTION, _ANSWER = "ExampleQuestion", "ExampleAnswer"
_PLAIN_TEMPLATE = "{% for message in messages %}{{ message.content + '\\n\\n' }}{% endfor %}"
_SPECIAL = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
# Such a token swallows the spaces beside it, as Phi-3's </s> does.
_STRIPPING = llama_cpp.LLAMA_TOKEN_ATTR_LSTRIP | llama_cpp.LLAMA_TOKEN_ATTR_RSTRIP
_TEMPLATE_DATE = datetime(2025, 7, 8)


class _FixedDateFormatter(Jinja2ChatFormatter):
    """Gives templates a fixed date in place of today's, so that a seed repeats a run tomorrow."""

    @staticmethod
    def strftime_now(f: str) -> str:
        return _TEMPLATE_DATE.strftime(f)


class ChatFormat:
    """A model's chat template. Creating it raises ``BackendError`` if the template is broken."""

    def __init__(self, model: LlamaModel) -> None:
        self._model = model
        self._bos: int = llama_cpp.llama_vocab_bos(model.vocabulary)
        try:
            self._formatter = _FixedDateFormatter(
                template=model.chat_template or _PLAIN_TEMPLATE,
                bos_token=model.spelling(self._bos),
                eos_token=model.spelling(llama_cpp.llama_vocab_eos(model.vocabulary)),
            )
            new_turn = self._render("", _QUESTION).rpartition(_QUESTION)[2]
        except Exception as error:
            raise BackendError(
                f"The model's chat template does not work ({error}). "
                "Upgrade llama-cpp-python, or use another GGUF file of this model."
            ) from None
        # How the end of each rendered prompt changes, so that the answer is what comes next.
        start = answer_start(new_turn, self._finished_turn())
        same = len(commonprefix([new_turn, start]))  # noqa: RUF071
        self._old_end, self._new_end = new_turn[same:], start[same:]

    def tokens(self, system: str, prompt: str, prefill: str) -> list[int]:
        """Return the whole prompt as tokens, ending with the prefill as the start of the answer."""
        # SmolLM3's template turns thinking on if the system text has "/think", even in a path.
        system = system.replace("/think", f"/{_BREAK}think")
        text = self._render(self._escape(system), self._escape(prompt))
        text = text.removesuffix(self._old_end) + self._new_end + self._escape(prefill)
        first, *others = text.split(_BREAK)
        tokens = self._model.tokenize(first, special=True)
        for part in others:
            tokens += self._model.tokenize_rest(part)
        needs_bos = llama_cpp.llama_vocab_get_add_bos(self._model.vocabulary)
        if needs_bos and tokens[:1] != [self._bos]:
            tokens.insert(0, self._bos)
        return tokens

    def ends_inside_token(self, prefill: str) -> bool:
        """Return True if indented code after the prefill would change its last token."""
        alone = self._model.tokenize(prefill)
        return self._model.tokenize(f"{prefill}    x")[: len(alone)] != alone

    def _render(self, system: str, prompt: str) -> str:
        messages: list[Any] = [{"role": "system", "content": system}] if system else []
        messages.append({"role": "user", "content": prompt})
        try:
            return self._formatter(messages=messages, enable_thinking=False).prompt
        except ValueError:
            if not system:
                raise
            # Some templates refuse the system role.
            return self._render("", f"{system}\n\n{prompt}")

    def _finished_turn(self) -> str | None:
        """Return what the template puts between a question and its answer, if it can show both."""
        messages: list[Any] = [
            {"role": "user", "content": _QUESTION},
            {"role": "assistant", "content": _ANSWER},
        ]
        try:
            text = self._formatter(messages=messages, enable_thinking=False).prompt
        except Exception:  # a template is a program, and may want more of an answer than its text
            return None
        between, found, _ = text.rpartition(_QUESTION)[2].partition(_ANSWER)
        return between if found else None

    def _escape(self, text: str) -> str:
        """Break up control tokens, so that code with ``<|im_end|>`` cannot end its own message."""
        for token in set(self._model.tokenize(text, special=True)):
            if self._is_markup(token):
                spelling = self._model.spelling(token)
                text = text.replace(spelling, spelling[:1] + _BREAK + spelling[1:])
        return text

    def _is_markup(self, token: int) -> bool:
        """Return True for a control token, or a tag of the template's own such as ``<think>``."""
        kind = llama_cpp.llama_vocab_get_attr(self._model.vocabulary, token)
        if kind & (_SPECIAL | _STRIPPING):
            return True
        if not kind & llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED:
            return False
        # These may also be plain text, such as a run of spaces.
        spelling = self._model.spelling(token)
        return spelling.startswith(("<", "[")) and spelling in self._model.chat_template
