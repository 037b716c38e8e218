"""Putting a header over a reply that is only the body of a function."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pytest_execugraph.replies.fences import Block, mask_strings
from pytest_execugraph.source.syntax import FunctionNode, is_python, parameter_names
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.indentation import UNIT, indent_of

HEADER = re.compile(r"^(?P<indent>[ \t]*)(?:async )?(?:def|class) +(?P<name>\w+)", re.M)
# A line that may come before the code proper.
PREAMBLE = re.compile(r"\s*(?:$|[#@]|import |from )")
_LEAVES_FUNCTION = re.compile(r"^[ \t]*(?:[^\n:#]{1,80}: *)?(?:return|yield|raise)\b", re.M)
# Each try reads the whole reply again.
_BODIES_TRIED = 2


class OpenFunction(NamedTuple):
    """A header that awaits a body at ``indent``, inside the headers of any classes."""

    header: str
    indent: str
    name: str
    parameters: Sequence[str]


def open_function(prefill: str, modules: Sequence[TargetModule]) -> OpenFunction | None:
    """Return the function that the prefill ends in, or else the only function that is a stub."""
    headers = list(HEADER.finditer(prefill))
    if headers:
        last, header = headers[-1], prefill.rstrip()
        # A docstring shows how deep the body is.
        indent = indent_of(header.rpartition("\n")[2])
        if len(indent) <= len(last["indent"]) or not header.endswith(('"', "'")):
            indent = last["indent"] + UNIT
        signature = header[last.end() :].partition(":\n")[0]
        return OpenFunction(header, indent, last["name"], re.findall(r"[(,*]\s*(\w+)", signature))
    found = []
    for module in modules:
        for target in module.targets:
            # A suspect may be code that has no definition of its own.
            node = module.node(target) if module.definitions(target.name) else None
            if isinstance(node, FunctionNode):
                found.append((module, node, target.name.split(".")[:-1]))
    if len(found) != 1:
        return None
    module, node, owners = found[0]
    lines = []
    for depth, owner in enumerate(owners):
        is_function = ".".join(owners[: depth + 1]) in module.outer_functions
        lines.append(UNIT * depth + (f"def {owner}():" if is_function else f"class {owner}:"))
    lines += [UNIT * len(owners) + line for line in module.code.header(node).split("\n")]
    indent = UNIT * (len(owners) + 1)
    return OpenFunction("\n".join(lines), indent, node.name, parameter_names(node))


def with_header(blocks: list[Block], function: OpenFunction) -> Iterator[list[Block]]:
    """Yield the blocks again for each way in which one of them could be the function's body."""
    bodies = [block for block in blocks if _is_like_a_body(block.text, function)]
    # Fenced blocks are tried first, and later ones before earlier.
    for block in sorted(bodies, key=lambda block: block.fenced)[::-1][:_BODIES_TRIED]:
        others = [each for each in blocks if each is not block]
        for before, body in _indentations(block.text, function.indent):
            whole = replace(block, text=f"{function.header}\n{body}", fenced=True)
            yield [*others, Block(before), whole]


def _is_like_a_body(text: str, function: OpenFunction) -> bool:
    """Return True if text, outside its own definitions, returns or works on a parameter."""
    own: list[str] = []
    definition_depth: int | None = None
    for line in text.split("\n"):
        depth = len(indent_of(line))
        if PREAMBLE.match(line) or (definition_depth is not None and depth > definition_depth):
            continue
        definition_depth = depth if HEADER.match(line) else None
        if definition_depth is None:
            own.append(line)
    code = "\n".join(own)
    if _LEAVES_FUNCTION.search(code):
        return True
    # Prose can name a parameter too, so unindented text has to take an attribute or an item of it.
    use = r"\b" if own and indent_of(own[0]) else r"(?:\.\w|\[)"
    touches = any(re.search(rf"\b{re.escape(name)}{use}", code) for name in function.parameters)
    return touches and f"{function.name}(" not in code


def _indentations(text: str, indent: str) -> Iterator[tuple[str, str]]:
    """Yield each way to indent text as a body, with what is then left to go above the header."""
    lines = text.strip("\n").split("\n")
    first = next(row for row, line in enumerate(lines) if line.lstrip()[:1] not in ("", "#"))
    yield "", _shift(lines, indent_of(lines[first]), indent)
    indented = [row for row, line in enumerate(lines) if indent_of(line) and line.strip()]
    if indent_of(lines[first]) or not indented:
        return
    if _is_statement(lines[first]):
        # Some servers strip the blanks that a reply starts with.
        yield "", _shift([UNIT + lines[first], *lines[first + 1 :]], UNIT, indent)
        yield "", "\n".join([indent + lines[first], *lines[first + 1 :]])
    # Prose and imports at the left edge, then an indented body.
    above, body = lines[: indented[0]], lines[indented[0] :]
    if not any(_is_statement(line) for line in above if not PREAMBLE.match(line)):
        yield "\n".join(above), _shift(body, indent_of(body[0]), indent)


def _is_statement(line: str) -> bool:
    """Return True if a line can be the first of a statement."""
    endings = ("", " pass", "\n pass\nfinally: pass", ")", "]", "}")
    return any(is_python(line + ending) for ending in endings)


def _shift(lines: list[str], old: str, new: str) -> str:
    """Replace one indentation with another, except inside strings."""
    shifted, quote = [], ""
    for line in lines:
        moves = not quote and line.startswith(old)
        shifted.append(new + line[len(old) :] if moves else line)
        quote = mask_strings(line, quote)[1]
    return "\n".join(shifted)
