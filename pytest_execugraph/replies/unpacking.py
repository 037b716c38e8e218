"""Rewrites a reply that is packed in tool calls or file separators as fenced blocks and edits."""

import re
from collections.abc import Sequence

from pytest_execugraph.replies.fences import without_thinking
from pytest_execugraph.replies.line_edits import line_edits
from pytest_execugraph.replies.line_matching import is_named
from pytest_execugraph.replies.routing import is_test_file
from pytest_execugraph.replies.separators import split_files
from pytest_execugraph.replies.tool_calls import FileText, split_tool_calls
from pytest_execugraph.source.syntax import is_python, parse, walk_definitions
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.encoding import unix_newlines

_DEFINITION = re.compile(r"^[ \t]*(?:async )?(?:def|class) +\w+ *[(:\[]", re.M)
_STATEMENT = re.compile(r"^[-+ \t]*(?:(?:return|yield|raise)\b|[\w.\[\]]+(?:: \S+)? [-+]?= )", re.M)
_FENCE = re.compile(r"^[ \t]*```", re.M)


def unpack(reply: str, prefill: str, modules: Sequence[TargetModule]) -> tuple[str, str]:
    """Return a reply in the usual forms, and the prefill if the reply may still continue it."""
    text = without_thinking(unix_newlines(reply))
    if is_python(text) and any(walk_definitions(parse(text).body)):
        return reply, prefill
    head, following = split_files(text)
    if following and not _has_code(head):
        # The answer is yet to come, unless it is in a tool call.
        head += next((each.text for each in following if not each.path and each.text.strip()), "")
    rest, written = split_tool_calls(head)
    files = [each for each in written if _may_be_python(each)]
    if not (files or following):
        return reply, prefill
    if not files:
        rest = head
    is_answered = _has_code(rest) or (bool(_DEFINITION.search(prefill)) and rest[:2] == "  ")
    if is_answered:
        # Beside the answer, a call with no path and no definition only tries the code out.
        files = [f for f in files if f.path or f.old is not None or _DEFINITION.search(f.text)]
    files += [each for each in following if each.path.endswith(".py")]
    ours = [each for each in files if not each.path or _module_at(each.path, modules)]
    if not (ours or is_answered):
        # The model has made a name up for its answer. Later files would only use that.
        ours = sorted(files, key=lambda each: is_test_file(each.path))[:1]
        ours = [each for each in files if each.path == ours[0].path] if ours else []
    blocks = [_as_block(each, modules) for each in ours]
    if is_answered or not blocks:
        return "\n".join([rest, *blocks]), prefill
    return "\n".join(blocks), ""


def _has_code(text: str) -> bool:
    return bool(_DEFINITION.search(text) or _STATEMENT.search(text) or line_edits(text, ""))


def _may_be_python(file: FileText) -> bool:
    if re.search(r"\.\w+$", file.path):
        return file.path.endswith(".py")
    return file.old is not None or _has_code(file.text)


def _module_at(path: str, modules: Sequence[TargetModule]) -> TargetModule | None:
    """Return the module that a path names. Of `a.b` and `b`, the path `a/b.py` names the first."""
    named = [module for module in modules if is_named(module, path)]
    depth = path.replace("\\", "/").removesuffix("/__init__.py").count("/")
    return min(named, key=lambda module: abs(module.file.name.count(".") - depth), default=None)


def _as_block(file: FileText, modules: Sequence[TargetModule]) -> str:
    """Return a file's text under its name, in a fence unless it has its own."""
    module = _module_at(file.path, modules)
    path = file.path if re.fullmatch(r"[\w./\\-]+\.py", file.path) else ""
    label = f"{module.file.name}.py" if module else path
    text = unix_newlines(file.text)
    if file.old is not None:
        old, new = _whole_lines(unix_newlines(file.old), text, [module] if module else modules)
        return f"{label}\n```\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n```"
    if not is_python(text):
        if len(_FENCE.findall(text)) > 1:
            return f"{label}\n{text}"
        # After a separator, a lone fence closes the block that the reply began in.
        text = _FENCE.split(text)[0]
    return f"{label}\n```python\n{text}\n```"


def _whole_lines(old: str, new: str, modules: Sequence[TargetModule]) -> tuple[str, str]:
    """Widen an edit to whole lines. An editing tool replaces a piece of text, not lines."""
    texts = [module.code.text for module in modules]
    if old and sum(text.count(old) for text in texts) == 1:
        before, _, after = next(text for text in texts if old in text).partition(old)
        if is_python(before + new + after):
            start = before.rpartition("\n")[2]
            end = "" if old.endswith("\n") else after.partition("\n")[0]
            old, new = start + old + end, start + new + end
    return old.removesuffix("\n"), new.removesuffix("\n")
