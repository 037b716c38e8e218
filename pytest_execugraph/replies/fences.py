"""Splitting a reply at its code fences, and removing the model's thinking."""

import re
from dataclasses import dataclass

from pytest_execugraph.backends.thinking import THOUGHT_TAG
from pytest_execugraph.source.syntax import is_python
from pytest_execugraph.source.text.indentation import indent_of

_THOUGHT_START = re.compile(rf"\A\s*<{THOUGHT_TAG}>", re.I)
# A tag that a quote follows is part of the code.
_THOUGHT_END = re.compile(rf"""</{THOUGHT_TAG}>(?!['"])""", re.I)
_FENCE = re.compile(r"[ \t]*(?:(?:[-*]|\d+\.) +)?(?:`{3,}|~{3,})([^`]*)")
_TAG = re.compile(r"[ \t]*(?:<(/?)(?:code|python|answer|solution)>|\[(/?)PYTHON\])[ \t]*", re.I)
_OPENS_AFTER_PROSE = re.compile(r"(?<=[^`\s]) ?(```(?:python3?|py))[ \t]*$", re.I)
_CODE_AFTER_FENCE = re.compile(r"[ \t]*```(?:python3? +|py +)?(?=(?:def|class|import|from) )")
_END_OF_TEXT = re.compile(r"(?:<\|\w{1,20}\|>|</s>|<end_of_turn>)\s*\Z")
_STRING_OR_COMMENT = re.compile(r"""\#.*|"{3}|'{3}|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?""")
_DEFINITION = re.compile(r"[ \t]*(?:async def|def|class) \w+ *[(:\[]")
TRIPLE_QUOTES = ('"""', "'''")


@dataclass(frozen=True, eq=False)
class Block:
    """A stretch of a reply, inside a fence or between two. Blocks compare by identity.

    ``label`` is the line before the fence, with the fence's own text. A block that is not
    ``closed`` runs to the end of the reply, which may have been cut off.
    """

    text: str
    fenced: bool = True
    label: str = ""
    closed: bool = True


def without_thinking(reply: str) -> str:
    """Return what follows the model's thinking."""
    if is_python(reply):
        return reply
    *thoughts, answer = _THOUGHT_END.split(reply)
    if thoughts:
        return answer[1:] if indent_of(answer) == " " else answer
    # Thinking that never ends holds drafts at best, but they are all there is.
    return _THOUGHT_START.sub("", reply)


def split_blocks(reply: str, *, inside: bool = False) -> list[Block]:
    """Return the stretches between fences. With ``inside``, the reply starts in an open one."""
    if is_python(reply):
        return [Block(reply, closed=False)]
    blocks: list[Block] = []
    # The block so far: its lines, and whether it is fenced or has a definition.
    lines: list[str] = []
    fenced, is_code, label = inside, inside, ""
    quote = ""  # the triple quote that is open, inside which a fence is mere text
    quotes_left = {mark: reply.count(mark) for mark in TRIPLE_QUOTES}
    pending = _END_OF_TEXT.sub("", reply).split("\n")[::-1]
    while pending:
        line = pending.pop()
        if not quote and (parts := _detach_fence(line, fenced or is_code)):
            pending += reversed(parts)
            continue
        info = None if quote else _fence_info(line)
        if info is None:
            lines.append(line)
            is_code = is_code or bool(_DEFINITION.match(line))
            for mark in quotes_left:
                quotes_left[mark] -= line.count(mark)
            quote = mask_strings(line, quote)[1] if is_code or fenced else ""
            # A string that never ends must not hide the fence that ends the block.
            quote = quote if quotes_left.get(quote) else ""
            continue
        # A lone bare fence after code closes it: the opening one was left out.
        closes = fenced or (is_code and not blocks and "" not in map(_fence_info, pending))
        opens = bool(info) or not closes
        blocks.append(Block("\n".join(lines), fenced or not opens, label))
        before = "" if fenced else next((line for line in reversed(lines) if line.strip()), "")
        label = f"{before} {info}"[-300:] if opens else ""
        lines, fenced, is_code = [], opens, False
    blocks.append(Block("\n".join(lines), fenced, label, closed=False))
    return [block for block in blocks if block.text.strip()]


def mask_strings(line: str, quote: str) -> tuple[str, str]:
    """Return a line without its strings and comment, and the triple quote that it leaves open.

    ``quote`` is the one that was open before it. Unlike ``tokenize``, this accepts any text.
    """
    kept: list[str] = []
    offset = 0
    while True:
        if quote:
            marks = re.compile(rf"\\.|{quote}").finditer(line, offset)
            end = next((mark for mark in marks if mark[0] == quote), None)
            if end is None:
                return "".join(kept), quote
            offset, quote = end.end(), ""
        found = _STRING_OR_COMMENT.search(line, offset)
        if not found:
            return "".join(kept) + line[offset:], ""
        kept.append(line[offset : found.start()])
        offset = found.end()
        if found[0] in TRIPLE_QUOTES:
            quote = found[0]


def _fence_info(line: str) -> str | None:
    """Return the text after a fence, such as ``python``, or None if the line is no fence."""
    if len(line) > 300:
        return None
    if fence := _FENCE.fullmatch(line):
        return fence[1].strip(" \t~")
    if tag := _TAG.fullmatch(line):
        return "" if tag[1] or tag[2] else "python"
    return None


def _detach_fence(line: str, in_code: bool) -> list[str]:
    """Split a line that holds a fence and something else. Return nothing for any other line."""
    if "```" not in line or len(line) > 2_000:
        return []
    if start := _CODE_AFTER_FENCE.match(line):
        return ["```python", line[start.end() :]]
    if _fence_info(line) is not None:
        return []
    if not in_code and (opening := _OPENS_AFTER_PROSE.search(line)):
        return [line[: opening.start()], opening[1]]
    code, quote = mask_strings(line, "")
    if in_code and not quote and code.rstrip().endswith("```") and line.rstrip().endswith("```"):
        return [line.rstrip().rstrip("`"), "```"]
    return []
