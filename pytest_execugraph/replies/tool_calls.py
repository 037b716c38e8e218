"""Reads the tool calls that a model trained as an agent writes as text. None is carried out.

Tools have many names and few kinds of arguments, so a call is known by those alone: a path, a
file's content, or an old and a new text.
"""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pytest_execugraph.replies.literals import Markup
from pytest_execugraph.source.syntax import is_python, parse

# The names of arguments, in lower case and without underscores.
_TEXT = r"(?:str|string|text|code|contents?|lines?|source)"
_PATH = re.compile(r"(?:target|relative|absolute)?(?:file)?(?:path)?|filename")
_OLD = re.compile(rf"(?:old|search|find|original|before|target){_TEXT}?")
_NEW = re.compile(rf"(?:new|replace|replacement|updated|after)(?:with|{_TEXT})?")
_CONTENT = re.compile(rf"(?:file|insert)?{_TEXT}|body|codeedit|{_NEW.pattern}")

_TAG = r"path|content|diff|(?:file|old|new)_\w{1,10}"
_START = Markup(
    # JSON or a Python literal, a Python call with keywords, or the tag of one argument.
    r"""(?P<data>(?:\[\s*)?\{(?=\s*["']))"""
    r"|(?<![\w.])(?P<call>\[?(?:print\()?[\w.]{1,60}\((?=\s*\w+ ?=))"
    r"""|<parameter(?:=| name=)["']?(?P<parameter>\w+)[^<>\n]*>"""
    r"|<arg_key>(?P<arg_value>\w+)</arg_key>\s*<arg_value>"
    rf"|<(?P<tag>{_TAG})>"
)
_BRACKET = Markup(r"[(\[{}\])]")
# What a value follows if it is part of the code: an operator, a keyword, or the start of an
# indented line or of an assignment.
_IN_CODE = re.compile(r"(?:[=(\[{,+]|\breturn)\s*\Z|^(?:[ \t]+\S|.*[=({]).*\Z", re.M)
# What it follows if it is a call all the same: a tag, another call, or the key of the arguments.
_IN_CALL = re.compile(r"""(?:>|\A\s*,|"(?:arguments|parameters)":)\s*\Z""")
_CONTEXT_CHARACTERS = 200
# A start that leads nowhere may cost a pass over the reply.
_MOST_STARTS = 50


class FileText(NamedTuple):
    """Text for the file at ``path``, which may be "". With ``old``, it replaces only that."""

    path: str
    text: str
    old: str | None = None


def split_tool_calls(reply: str) -> tuple[str, list[FileText]]:
    """Return a reply without its tool calls, and what they would write."""
    calls: list[object] = []
    tagged: dict[str, str] = {}  # the last call whose arguments each have a tag
    rest, done, offset = [], 0, 0
    for _ in range(_MOST_STARTS):
        start = next((each for each in _START.find(reply, offset) if _is_call(each, done)), None)
        if start is None:
            break
        offset = start.end()
        if name := start["parameter"] or start["arg_value"] or start["tag"]:
            closing = f"</{start['tag'] or ('parameter' if start['parameter'] else 'arg_value')}>"
            if (end := reply.find(closing, offset)) < 0:
                continue
            if not tagged or name in tagged:
                calls.append(tagged := {})
            tagged[name] = reply[offset:end].removeprefix("\n").removesuffix("\n")
            offset = end + len(closing)
        elif found := _value_at(reply, start.start()):
            value, offset = found
            if not any(_file_texts(value, "")):
                continue
            calls.append(value)
        else:
            continue
        rest.append(reply[done : start.start()])
        done = offset
    return "".join(rest) + reply[done:], list(_file_texts(calls, ""))


def _is_call(start: re.Match[str], since: int) -> bool:
    """Return False for a dictionary or a call that is part of the reply's code."""
    before = start.string[max(since, start.start() - _CONTEXT_CHARACTERS) : start.start()]
    is_tag = not (start["data"] or start["call"])
    return is_tag or bool(_IN_CALL.search(before)) or not _IN_CODE.search(before)


def _value_at(text: str, start: int) -> tuple[object, int] | None:
    """Return the JSON or Python value at an offset, and where it ends."""
    with suppress(ValueError):
        return json.JSONDecoder(strict=False).raw_decode(text, start)
    depth = 0
    for bracket in _BRACKET.find(text, start):
        depth += 1 if bracket[0] in "([{" else -1
        if not depth:
            with suppress(SyntaxError):
                return _as_data(parse(text[start : bracket.end()]).body[0]), bracket.end()
            break
    return None


def _as_data(node: ast.AST | None) -> object:
    """Return the literals of an expression, with a call as a dictionary of its keywords."""
    match node:
        case ast.Expr(value):
            return _as_data(value)
        case ast.Constant(constant):
            return constant
        case ast.List(items) | ast.Call(args=items, keywords=[]):
            return list(map(_as_data, items))
        case ast.Call(keywords=keywords):
            return {str(each.arg): _as_data(each.value) for each in keywords}
        case ast.Dict(keys, values):
            return {str(_as_data(k)): _as_data(v) for k, v in zip(keys, values, strict=True)}
    return None


def _file_texts(value: object, path: str) -> Iterator[FileText]:
    """Yield what the calls at any depth of a value would write. An outer path holds inside."""
    if isinstance(value, list):
        for each in value:
            yield from _file_texts(each, path)
    if not isinstance(value, dict):
        return
    arguments = {key: _decoded(key, each) for key, each in value.items()}
    path = (_argument(arguments, _PATH) or path).strip()
    old, new = _argument(arguments, _OLD), _argument(arguments, _NEW)
    if old is not None and new is not None:
        yield FileText(path, new, old)
        return
    for key, each in arguments.items():
        if not isinstance(each, str):
            yield from _file_texts(each, path)
        elif key.endswith(".py"):
            yield FileText(key, each)
        elif _is_named(key, _CONTENT) or ("\n" in each.strip() and not _is_named(key, _OLD)):
            yield FileText(path, each)


def _decoded(key: str, value: object) -> object:
    """Undo a second layer of encoding: JSON in a string, escaped newlines, or a list of lines."""
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        return "\n".join(each.removesuffix("\n") for each in value)
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        if _is_named(key, _CONTENT) or _is_named(key, _OLD):
            if "\\n" in value and "\n" not in value and re.search(r":\\n\s", value):
                return value if is_python(value.strip()) else json.loads(f'"{value}"')
        elif value.lstrip().startswith(("{", "[")):
            return json.loads(value, strict=False)
    return value


def _argument(arguments: dict[str, object], name: re.Pattern[str]) -> str | None:
    """Return the first text among the arguments that goes by such a name."""
    for key, value in arguments.items():
        if isinstance(value, str) and _is_named(key, name):
            return value
    return None


def _is_named(key: str, name: re.Pattern[str]) -> bool:
    return bool(key and name.fullmatch(key.lower().replace("_", "")))
