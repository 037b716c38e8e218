"""Notices a reply that uses a name which an earlier attempt has shown not to exist.

An attribute is ruled out with its receiver's text and for one function, since it may be right on
another object. A bare name is ruled out only in a finished reply that neither imports nor
defines it, since either may follow its use.
"""

import ast
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from importlib.util import decode_source

from pytest_execugraph.base.failure import ErrorFacts
from pytest_execugraph.base.problem import Edit
from pytest_execugraph.replies import code_so_far, undefined_names
from pytest_execugraph.source.scopes import stored_attributes
from pytest_execugraph.source.syntax import FunctionNode, parse
from pytest_execugraph.source.target_module import short_name
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job

_HEADER = re.compile(r"^[ \t]*(?:async )?def (\w+)", re.MULTILINE)
# The part of a line that asks what an object is.
_GUARD = re.compile(r"\b(?:isinstance|hasattr|type)\([\w.]+")
# The part of a line that gives names a meaning.
_BINDING = re.compile(
    r"^[\w., ]+(?=(?::.+)?=(?!=))|\w+ ?:=|\bfor .+? in\b|\b(?:as|def|class) \w+|\bimport .+"
)
# A name, and not what it is read from: `self.a = 1` gives `self` no new meaning.
_BOUND_NAME = re.compile(r"\w+\b(?!\.)")
# What must follow an attribute to show that it is whole, and is read instead of assigned.
_IS_READ = r"(?=[ \t]*(?:[^\w \t=]|==)|[ \t]+\w)"


@dataclass(frozen=True)
class WrongAttribute:
    """An expression such as ``self.line_set``, which raised ``AttributeError`` in a function."""

    expression: str
    function: str
    # The failed candidate's lines. Any other line that binds one of the expression's names may
    # make it right: `user.id` fails after `user = users.filter()`, and works after `users.get()`.
    lines: frozenset[str]

    def find(self, code: str, start: int) -> int | None:
        """Return the offset, from ``start`` on, at which some code makes the same mistake."""
        words = re.findall(r"\w+|\S", self.expression)
        pattern = r"(?<![\w.])" + r"\s*".join(map(re.escape, words)) + _IS_READ
        for use in re.compile(pattern).finditer(code, start):
            before = code[: use.start()]
            *lines, own_line = before[start:].split("\n")
            may_be_assigned = not own_line.strip() and code[use.end()] in ":,"
            if (
                may_be_assigned
                or "#" in own_line
                or _HEADER.findall(before)[-1:] != [self.function]
            ):
                continue
            new_lines = {line.strip() for line in lines} - self.lines
            # Its own line can only guard it: an assignment there takes effect afterwards.
            if _bound_names(new_lines).isdisjoint(words) and not _GUARD.search(own_line):
                return use.start()
        return None


class WrongNames:
    """What the attempts of one part have ruled out. It reads new attempts when it is asked."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._entries_read = 0
        self._attributes: set[WrongAttribute] = set()
        self._bare: set[str] = set()

    def find(self, prefill: str, text: str, finished: bool) -> int | None:
        """Return the offset of a reply's first wrong name. With a prefill, a ``ReplyFilter``."""
        self._read_history()
        # A missing name can become a target, and is then about to exist.
        targets = self._job.discovered.problem.targets
        to_write = {short_name(target) for target in targets if target.kind == "missing"}
        whole = prefill + text + "\n" * finished
        offsets = []
        for wrong in self._attributes:
            name = wrong.expression.rpartition(".")[2]
            if name in text and name not in to_write:
                offsets.append(wrong.find(whole, len(prefill)))
        if finished and self._bare:
            for name in (undefined_names(code_so_far(whole)) & self._bare) - to_write:
                use = re.compile(rf"(?<![\w.]){name}\b").search(whole, len(prefill))
                offsets.append(use.start() if use else None)
        return min((each - len(prefill) for each in offsets if each is not None), default=None)

    def _read_history(self) -> None:
        entries = self._job.history.entries
        for entry in entries[self._entries_read :]:
            for error, edit, line in _own_errors(entry):
                if error.type_name == "NameError":
                    self._bare.update(error.missing_names)
                elif error.type_name == "AttributeError" and "NoneType" not in error.classes:
                    self._attributes.update(_wrong_attributes(error, edit, line))
        self._entries_read = len(entries)


def _own_errors(entry: HistoryEntry) -> Iterator[tuple[ErrorFacts, Edit, int]]:
    """Yield each error that a candidate's own line raised, with the edit and the line."""
    if entry.candidate is None or entry.waits or entry.repeated:
        return
    edits = {edit.module.name: edit for edit in entry.candidate.edits}
    for error in {result.error for result in entry.evaluation.results.values()}:
        module, line = error.looked_up_at or ("", 0)
        if module in edits and line in edits[module].lines:
            yield error, edits[module], line


def _wrong_attributes(error: ErrorFacts, edit: Edit, line: int) -> Iterator[WrongAttribute]:
    """Yield the expression behind an ``AttributeError``, if there is no doubt that it is wrong."""
    source = decode_source(edit.content)
    tree = parse(source)
    # An attribute that the module sets was only read too early, and a class that is being
    # written can get any member.
    written_classes = set(map(short_name, edit.module.targets))
    names = set(error.missing_names) - stored_attributes(tree)
    if written_classes.intersection(error.classes):
        return
    expressions, function = set(), ""
    for node in ast.walk(tree):  # Outer functions come before inner ones.
        if isinstance(node, FunctionNode) and _spans(node, line):
            function = node.name
        elif isinstance(node, ast.Attribute) and node.attr in names and _spans(node, line):
            expressions.add(ast.get_source_segment(source, node) or "")
    # Of `a.total + b.total`, either may have failed.
    if len(expressions) == 1 and function:
        numbered = enumerate(source.split("\n"), start=1)
        lines = frozenset(text.strip() for number, text in numbered if number in edit.lines)
        yield WrongAttribute(expressions.pop(), function, lines)


def _spans(node: ast.stmt | ast.expr, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or node.lineno)


def _bound_names(lines: Set[str]) -> set[str]:
    """Return the names that lines of unfinished code, which cannot be parsed, bind or test."""
    names = set()
    for line in lines:
        for binding in (*_BINDING.findall(line), *_GUARD.findall(line)):
            names.update(_BOUND_NAME.findall(binding))
    return names
