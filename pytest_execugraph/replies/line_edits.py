"""Reads unified diffs and SEARCH/REPLACE blocks as small models write them.

Line numbers and counts are ignored, since they are usually wrong, and headers may be missing.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pytest_execugraph.replies.fences import without_thinking
from pytest_execugraph.source.syntax import is_python
from pytest_execugraph.source.text.encoding import unix_newlines

_SEARCH = re.compile(r"\s*(?:[<-]{3,} *SEARCH\b.*|(?:# *)?SEARCH:?\s*)")
_DIVIDER = re.compile(r"\s*(?:={4,}\s*|(?:# *)?REPLACE:?\s*)")
_REPLACE = re.compile(r"\s*(?:>{3,}(?: *\w+)?|\+{3,} *REPLACE)\s*")
_FENCE = re.compile(r"\s*```(\w*)\s*")
_FILE_HEADER = re.compile(r"(?:---|\+\+\+|diff --git|\*\*\* Update File:) +(\S+).*")
_HUNK_HEADER = re.compile(r"@@(?: *-(\d+))?(?:.*@@)? *(.*)")
_LABEL = re.compile(r"[\w./\\-]+\.py\b|(?<=module: )[\w.]+")


@dataclass
class LineEdit:
    """Rows to find and change. Each is marked as in a diff: " " stays, "-" goes and "+" is new.

    ``label`` is the file or module that the reply names for it. ``row`` and ``heading`` are the
    line number and the definition that the header of a hunk claims.
    """

    rows: list[tuple[str, str]] = field(default_factory=list)
    label: str = ""
    row: int | None = None
    heading: str = ""
    is_diff: bool = True

    @property
    def old(self) -> list[str]:
        return [text for mark, text in self.rows if mark != "+"]

    @property
    def changes(self) -> bool:
        return any(mark != " " for mark, _ in self.rows)


def line_edits(reply: str, prefill: str) -> list[LineEdit]:
    """Return a reply's edits, or none if it has neither form."""
    text = unix_newlines(without_thinking(reply)).encode(errors="replace").decode()
    rows = text.split("\n")
    if edits := list(_search_blocks(rows)):
        # In the strings of real code, such markers are only text.
        return [] if _is_code(text) else edits
    for block, is_declared in _stretches(rows, is_inside=prefill.lstrip().startswith("```")):
        has_headers = any(row.startswith(("@@", "+++ ")) for row in block)
        has_marks = any(re.match(r"[-+]\s*\S", row) for row in block)
        looks_so = has_marks and (has_headers or _is_bare_diff(block))
        if is_declared or (looks_so and not is_python("\n".join(block))):
            edits += _hunks(block)
    return [edit for edit in edits if edit.changes]


def _is_code(text: str) -> bool:
    blocks = re.findall(r"^```\w*\n(.*?)(?:^```|\Z)", text, re.S | re.M) or [text]
    return all(map(is_python, blocks)) and any('"""' in each or "'''" in each for each in blocks)


def _search_blocks(rows: Sequence[str]) -> Iterator[LineEdit]:
    edit, mark, label = None, "", ""
    for row in [*rows, "```"]:
        is_fence = bool(_FENCE.fullmatch(row))
        if edit and mark == "+":
            has_new = any(each == "+" for each, _ in edit.rows)
            is_end = _REPLACE.fullmatch(row) or _SEARCH.fullmatch(row) or _DIVIDER.fullmatch(row)
            if is_end or (is_fence and has_new):
                yield edit
                edit = None
        if _SEARCH.fullmatch(row):
            edit, mark = LineEdit(label=label, is_diff=False), "-"
        elif not edit:
            label = [label, *_LABEL.findall(row)][-1]
        elif _DIVIDER.fullmatch(row):
            mark = "+"
        elif not is_fence:
            edit.rows.append((mark, row))


def _stretches(rows: Sequence[str], *, is_inside: bool) -> Iterator[tuple[list[str], bool]]:
    """Yield the rows between fences, and True if the fence calls them a diff.

    Of prose only what has a hunk's header is yielded, since a list there looks like a diff.
    """
    block: list[str] = []
    language, label = "", ""
    has_fences = any(map(_FENCE.fullmatch, rows))
    for row in [*rows, "```"]:
        if not (fence := _FENCE.fullmatch(row)):
            block.append(row)
            continue
        if is_inside or not has_fences or any(each.startswith("@@") for each in block):
            yield [f"--- {label}", *block] if label else block, language in ("diff", "patch")
        else:
            label = ["", *_LABEL.findall("\n".join(block).strip().rpartition("\n")[2])][-1]
        is_inside = bool(fence[1]) or not is_inside
        block, language = [], fence[1].lower()


def _is_bare_diff(block: Sequence[str]) -> bool:
    """Return True for rows with no header, in which one that is added follows one that goes."""
    marks = "".join(row[:1] or " " for row in block if not _FILE_HEADER.fullmatch(row))
    is_marked = all(mark in " +-" for mark in marks) and "+" in marks and marks.strip("+ ")
    return "-+" in marks or bool(is_marked)


def _hunks(block: Sequence[str]) -> Iterator[LineEdit]:
    edit = LineEdit()
    has_headers = any(row.startswith("@@") for row in block)
    is_open = not has_headers  # Prose may come before the first header.
    for row in block:
        file, header = _FILE_HEADER.fullmatch(row), _HUNK_HEADER.fullmatch(row)
        if file or row.startswith("# module: "):
            yield edit
            name = file[1] if file else row.removeprefix("# module: ").strip()
            edit = LineEdit(label=edit.label if name == "/dev/null" else name)
            is_open = not has_headers
        elif header or row.strip() == "...":
            yield edit
            edit, is_open = LineEdit(label=edit.label), True
            if header:
                edit.row, edit.heading = int(header[1][:9]) if header[1] else None, header[2]
        elif not is_open or row.startswith(("\\ No newline", "index ", "*** ")):
            continue
        elif row[:1] in ("-", "+", " "):
            edit.rows.append((row[0], row[1:]))
        else:  # The blank that marks a row as context is often left out.
            edit.rows.append((" ", row))
    yield edit
