"""When to end a reply early. On a CPU every needless token costs about 50 ms."""

import re
from collections import Counter
from collections.abc import Container, Sequence, Set
from itertools import islice

from pytest_execugraph.replies.completeness import is_finished, undefined_names
from pytest_execugraph.replies.fences import mask_strings

FENCE = "```python\n"
_LOOP_CHARACTERS = 600
_SHORTER_LOOPS = range(200, _LOOP_CHARACTERS + 1, 100)
_LONGEST_WATCHED = 20_000
_NUMBER = re.compile(r"\d+")
_TOP_LEVEL_FUNCTION = re.compile(r"^(?:async )?def (\w+)", re.MULTILINE)
_FENCED = re.compile(r"^```\w*\n(.*?)(?:^```|\Z)", re.DOTALL | re.MULTILINE)
_DEFINITION = re.compile(r"(?:async\s+def|def|class)\s+(\w+)\W")
_ASSIGNMENT = re.compile(r"(\w+)\s*(?::[^=]+)?=[^=]")
# A line that starts like this does not show yet whether its statement is of use.
_NEUTRAL = ("import ", "from ", "@", "#", ")", "]", "}")
_MODULE_LABEL = "# module:"
_FILE_LABEL = re.compile(r"^# (?:module: |.*\.py$)", re.MULTILINE)
_TRIES_THE_CODE = re.compile(
    r"print\(|assert |if __name__ ==|(?:async )?def test_|class Test[A-Z]|import pytest\b"
    r"|# *(?:example usage|usage example|test cases?)\b",
    re.IGNORECASE,
)
# A tool call, an edit or a further file, whose lines say nothing of where the answer ends.
_PACKED = re.compile(
    r"""\A\s*(?:\[?\s*\{\s*["']|\[TOOL|<[a-z|])|^[<-]{3,} *SEARCH|^<tool_call>"""
    r"|<\|?file_sep\w*\|?>(?!test|conftest)[\w./]+\.py$",
    re.MULTILINE,
)
# The lines of prose that may introduce the block for another module.
_CAPTION_LINES = 1


def code_so_far(text: str) -> str:
    """Return what stands in a reply's fenced blocks, the last of which may still be open."""
    return "".join(_FENCED.findall(text))


def is_looping(text: str) -> bool:
    """Return True if the text ends with one passage repeated four times or more."""
    return _is_periodic(text, _LOOP_CHARACTERS)


def seems_to_loop(text: str) -> bool:
    """Like ``is_looping``, but sooner, and whatever the numbers are: ``a[0] + a[2] + ...``.

    A table of numbers looks the same, so this is for replies that there is no time to wait for.
    """
    tail = _NUMBER.sub("0", text[-2 * _LOOP_CHARACTERS :])
    return any(_is_periodic(tail, length) for length in _SHORTER_LOOPS)


def _is_periodic(text: str, length: int) -> bool:
    """Return True if the last ``length`` characters repeat a passage of up to a quarter of that."""
    tail, quarter = text[-length:], length // 4
    if len(tail) < length:
        return False
    period = tail.find(tail[:quarter], 1)
    return 0 < period <= quarter and tail[period:] == tail[:-period]


def end_of_function(prefill: str, text: str, target: str) -> int | None:
    """Return the end of the line after which a module's lone target needs nothing more.

    That saves the few tokens which ``end_of_code`` must see before it knows that the code is over.
    """
    code, newline, _ = text.rpartition("\n")
    if not (newline and prefill.startswith(FENCE)):
        return None
    written = prefill.removeprefix(FENCE) + code
    names = _TOP_LEVEL_FUNCTION.findall(written)
    return len(code) + 1 if names[-1:] == [target] and is_finished(written) else None


def end_of_code(
    prefill: str,
    text: str,
    targets: Sequence[str],
    known: Set[str] = frozenset(),
    importable: Container[str] = (),
) -> int | None:
    """Return the offset at which to cut a reply that continues the prefill, or None to go on.

    A reply that starts afresh is never cut: its answer may follow prose or a draft. Nor is one
    that still needs a helper, which is a name that it reads and neither it nor ``known`` has.
    After the closing fence, an ``importable`` name is no reason to go on.
    """
    if len(text) > _LONGEST_WATCHED or not _continues(prefill, text):
        return None
    whole = prefill + text
    names = Counter(target.rpartition(".")[2] for target in targets)
    headers = [_header(whole, name, count) for name, count in names.items()]
    last_header = max(header.end() if header else len(whole) for header in headers)
    target_depth = min((len(header[1] or "") for header in headers if header), default=0)
    offset, quotes, in_code = len(prefill), 0, True
    in_other_module = False  # There is no telling which of its definitions are stubs.
    written = [prefill.removeprefix(FENCE)]
    for line in text.splitlines(keepends=True):
        code = line.lstrip()
        indent = line.removesuffix(code)
        is_fence = line.startswith("```") and not quotes % 2
        if is_fence:
            # A helper may follow in another block. An unknown method is more likely inherited.
            owed = undefined_names("".join(written)) - known if in_code else set()
            goes_on = _MODULE_LABEL in whole[offset:] or any(
                name[0] != "." and name not in importable for name in owed
            )
            if in_code and not goes_on:
                return offset - len(prefill)
            in_code = not in_code
        elif in_code:
            is_past_targets = offset > last_header and len(indent) <= target_depth
            in_other_module |= is_past_targets and code.startswith(_MODULE_LABEL)
            if code and is_past_targets and not in_other_module and not quotes % 2:
                before = "".join(written)
                useless = _is_surplus(code, before, targets) or _begins_examples(code, before)
                useless &= not (indent and _may_be_an_extra(code, before))
                # The definition completes a decorator that stands on the line before.
                if useless and not undefined_names(f"{before}{indent}def _(): ...") - known:
                    return offset - len(prefill)
            written.append(line)
            quotes += line.count('"""') + line.count("'''")
        offset += len(line)
    return None


def end_of_fix(prefill: str, text: str) -> int | None:
    """Return the offset at which to cut a reply that is a fix, or None to go on.

    Any definition may be part of a fix, so its code ends only at the closing fence, or where tests
    or sample calls begin. A reply that starts afresh is never cut. Nor is one at a fence if it has
    labelled its code with a module, until the next lines show that no further block follows.
    """
    if len(text) > _LONGEST_WATCHED or not _continues_a_fix(prefill, text):
        return None
    is_labelled = bool(_FILE_LABEL.search(prefill + text))
    offset, quote, in_code = 0, "", True
    closed_at, prose_lines = 0, 0  # of the last block
    previous = ""
    for line in prefill.removeprefix(FENCE).splitlines():
        quote = mask_strings(line, quote)[1]
    for line in text.splitlines(keepends=True):
        if line.startswith("```") and not quote:
            if in_code and not is_labelled:
                return offset
            closed_at, prose_lines, in_code = offset, 0, not in_code
        elif not in_code:
            prose_lines += bool(line.strip()) and line.endswith("\n")
            if prose_lines > _CAPTION_LINES:
                return closed_at
        else:
            is_outermost = not quote and (offset or prefill.endswith("\n"))
            if is_outermost and _TRIES_THE_CODE.match(line) and not previous.startswith("@"):
                return offset
            quote, previous = mask_strings(line.rstrip("\n"), quote)[1], line
        offset += len(line)
    return None


def _continues_a_fix(prefill: str, text: str) -> bool:
    """Return True if the reply goes straight on with the prefill, which may end inside a line."""
    if not prefill.startswith("```") or text.lstrip().startswith("```") or _PACKED.search(text):
        return False
    is_value = re.match(r"[\w.]+ *(?::.*)?[-+|]?= |[\w.]+\(", text.lstrip("\n"))
    return not prefill.endswith("\n") or _continues(prefill, text) or bool(is_value)


def _continues(prefill: str, text: str) -> bool:
    """Return True if the reply goes straight on with the prefill's code."""
    if _PACKED.search(text):
        return False
    if re.search(r"^\s*((async )?def|class) ", prefill, re.MULTILINE):
        return text.lstrip("\n")[:1] in (" ", "\t") and not text.lstrip().startswith("```")
    return text.startswith(("def ", "async def ", "class ", "import ", "from ", "@", "# "))


def _header(text: str, name: str, count: int) -> re.Match[str] | None:
    """Find the header of the last of ``count`` targets that share a name."""
    pattern = rf"^([ \t]*)((async )?def |class ){name}\b|^(){name}\b"
    return next(islice(re.finditer(pattern, text, re.MULTILINE), count - 1, None), None)


def _begins_examples(code: str, before: str) -> bool:
    """Return True for a comment after finished code: models follow it with sample calls."""
    may_be_label = _MODULE_LABEL.startswith(code)
    return code.startswith("#") and not may_be_label and is_finished(before)


def _may_be_an_extra(code: str, before: str) -> bool:
    """Return True for a class attribute, or a decorated method such as a property."""
    previous = before.rstrip().rpartition("\n")[2].lstrip()
    return previous.startswith("@") or bool(_ASSIGNMENT.match(code))


def _is_surplus(code: str, before: str, targets: Sequence[str]) -> bool:
    """Return True if a line after the last target starts something that the code does not use."""
    if code.startswith(_NEUTRAL) or not re.search(r"[(\n]", code):
        return False
    if found := _DEFINITION.match(code) or _ASSIGNMENT.match(code):
        name = found[1]
        if name.isupper() or name.startswith("_") or any(t.endswith(name) for t in targets):
            return False
        # The methods of a target that is a class sit deeper than its header, and never get here.
        return not re.search(rf"\b{name}\b", before)
    return code.startswith(("print(", "assert ", "if __name__"))
