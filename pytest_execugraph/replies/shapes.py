"""The forms that a reply can take. To read a new one, write a function and add it to ``SHAPES``.

A shape is given the reply, and returns one of three things:

- None, if the reply does not have that form;
- a string, if the form is a wrapper: the text inside, which the later shapes then see instead;
- readings, each a list of blocks. The first reading that supplies the most targets is used.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pytest_execugraph.replies.bodies import HEADER, PREAMBLE, open_function, with_header
from pytest_execugraph.replies.entities import without_entities
from pytest_execugraph.replies.fences import Block, split_blocks, without_thinking
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.encoding import unix_newlines
from pytest_execugraph.source.text.indentation import indent_of

Reading = list[Block]


@dataclass(frozen=True)
class RawReply:
    """A reply without its thinking, and the prefill without its opening fence."""

    text: str
    prefill: str
    modules: Sequence[TargetModule]


def quotation(reply: RawReply) -> str | None:
    """Unwrap a reply whose fences are all inside a Markdown quotation."""
    if re.search(r"^> ?```", reply.text, re.M) and not re.search(r"^```", reply.text, re.M):
        return re.sub(r"^> ?", "", reply.text, flags=re.M)
    return None


def inline_code(reply: RawReply) -> str | None:
    """Unwrap a reply that stands between single backticks."""
    inline = re.fullmatch(r"`([^`]+)`", reply.text.strip())
    return inline[1] if inline else None


def continuation(reply: RawReply) -> Iterator[Reading]:
    """Read the reply as the rest of the prefill, unless it plainly starts afresh."""
    text, prefill = reply.text, reply.prefill
    first = next((line for line in text.split("\n") if not PREAMBLE.match(line)), "")
    if not prefill.strip() or not first or first.lstrip().startswith(("```", "~~~")):
        return
    opened = {header["name"] for header in HEADER.finditer(prefill)}
    if opened:
        repeated = HEADER.match(first)
        if repeated and repeated["name"] in opened:
            return
        # After a header or a docstring, only an indented line goes on with the definition.
        if not indent_of(first) and prefill.endswith(("\n", ":", '"', "'")):
            return
        if prefill.rstrip(" ").endswith((":", '"', "'")) and not text.startswith("\n"):
            prefill = prefill.rstrip(" ") + "\n"
    yield split_blocks(prefill + text, inside=True)


def whole_answer(reply: RawReply) -> Iterator[Reading]:
    """Read the reply on its own, with or without fences and prose."""
    yield split_blocks(reply.text)


def bare_body(reply: RawReply) -> Iterator[Reading]:
    """Read the reply as a body whose header is in the prefill, or is that of the only stub."""
    function = open_function(reply.prefill, reply.modules)
    if function and all(each["name"] != function.name for each in HEADER.finditer(reply.text)):
        yield from with_header(split_blocks(reply.text), function)


# Wrappers first, then readings from the likeliest down.
SHAPES: list[Callable[[RawReply], str | Iterable[Reading] | None]] = [
    quotation,
    inline_code,
    continuation,
    whole_answer,
    bare_body,
]


def readings(text: str, prefill: str, modules: Sequence[TargetModule]) -> Iterator[Reading]:
    """Yield the ways to read a reply, the likeliest first."""
    text = without_thinking(unix_newlines(text).removeprefix("\ufeff"))
    prefill = re.sub(r"\A\s*```\w*\n?", "", unix_newlines(prefill))
    original = reply = RawReply(_normalized(text), prefill, modules)
    for shape in SHAPES:
        found = shape(reply)
        if not isinstance(found, str):
            yield from found or ()
        elif reply is original:  # what is inside one wrapper is not unwrapped again
            reply = replace(reply, text=_normalized(found))


def _normalized(text: str) -> str:
    """Return text with plain newlines, no entities, and no lone surrogates, which are no UTF-8."""
    return without_entities(unix_newlines(text)).encode(errors="replace").decode()
