"""Reads the output of any checking tool as findings, and compares those of two runs.

No tool is known by name. A finding is a line of output, with the place that it names, if any. The
source that is quoted around it, and the totals at the end, are none.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

_LONGEST_LINE = 1_000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)")
_PLACE = re.compile(r"""(?:^|[:='"] ?)\s*((?:[A-Za-z]:)?[^:='"]*?\.\w+):(\d+)\b""")
# Ruff and rustc put the place under the message, and go on about it until an empty line.
_PLACE_BELOW = re.compile(r"\s*--> (.+?:\d+(?::\d+)?)\s*$")
_FRAME = re.compile(r'\s*File "(.+)", line (\d+)')
# Under a finding: its source, numbered or not, and the marks that point into that.
_DETAIL = re.compile(r"\s|\d+(\s|$)|[|^~]")
_COUNT = re.compile(
    r"\b(\d+) (?:\w+ )?(?:error|warning|issue|problem|finding|violation|failure)s?\b", re.IGNORECASE
)
# Totals, good news, and the notes that mypy prints without failing for them.
_REMARK = re.compile(
    r"\b\d+ (?:\w+ )?(?:files?|fix|fixes|fixable)\b|has been rated at|^All checks passed"
    r"|^Success:|(?:^|[:.] ?)(?:ok|passed)\W*$",
    re.IGNORECASE,
)
_NOTE = re.compile(r":\d+: note: ")
# A number that is not part of a rule's code, as in E711, with the noun that it may count.
_NUMBER = re.compile(r"0x[0-9a-f]+|(?<![A-Za-z\d])[-+]?\d+(?:( [a-z]+?)s?\b)?")


@dataclass(frozen=True)
class Finding:
    """One complaint. ``path`` and ``line`` are those that its ``text`` names, if it names any."""

    text: str
    path: str | None = None
    line: int | None = None
    is_crash: bool = False

    @property
    def identity(self) -> str:
        """What stays the same when code is added above it."""
        return _NUMBER.sub(r"#\1", " ".join(self.text.split()))


@dataclass(frozen=True)
class Output:
    """What a command printed. ``total`` adds up its own counts, as in "Found 2 errors"."""

    findings: Sequence[Finding]
    total: int
    lines: Sequence[str]

    @property
    def names_lines(self) -> bool:
        """True if it is a list of findings by line, which can be compared with confidence."""
        return any(each.line and not each.is_crash for each in self.findings)

    @property
    def has_crash(self) -> bool:
        return any(each.is_crash for each in self.findings)


def read_output(text: str) -> Output:
    """Return the findings in a command's output, in their order."""
    lines = [line[:_LONGEST_LINE].rstrip() for line in re.split(r"\r\n?|\n", _COLOUR.sub("", text))]
    findings, total = [], 0
    for finding in _entries(lines):
        if finding.line or finding.is_crash:
            findings += [] if _NOTE.search(finding.text) else [finding]
        elif counts := _COUNT.findall(finding.text):
            total += sum(int(number[:18]) for number in counts)
        elif not _REMARK.search(finding.text):
            findings.append(finding)
    return Output(findings, total, [line for line in lines if line.strip()])


def new_findings(
    before: Sequence[Finding], after: Sequence[Finding], is_on_new_line: Callable[[Finding], bool]
) -> list[Finding]:
    """Return the findings that ``after`` has more of. Of several alike, the old lines' are old."""
    old = Counter(finding.identity for finding in before)
    new = set()
    for number in sorted(range(len(after)), key=lambda number: is_on_new_line(after[number])):
        identity = after[number].identity
        old[identity] -= 1
        if old[identity] < 0:
            new.add(number)
    return [after[number] for number in sorted(new)]


def _entries(lines: Sequence[str]) -> Iterator[Finding]:
    """Yield each line that says something of its own, and each traceback as one."""
    number = 0
    while number < len(lines):
        line, start = lines[number], number + 1
        below = _PLACE_BELOW.match(lines[start]) if start < len(lines) else None
        if below:
            number = _end(lines, start, bool)
            yield _finding(f"{below[1]}: {line}")
        elif line.startswith("Traceback (most recent call last)"):
            number = _end(lines, start, lambda each: each.startswith(" ")) + 1
            yield _crash(lines[start:number])
        elif line.startswith("@@ "):
            # In a diff, only the changed lines are complaints.
            number = _end(lines, start, _is_in_hunk)
            yield from (Finding(each) for each in lines[start:number] if each[:1] in ("+", "-"))
        elif (finding := _finding(line)).line:
            number = _end(lines, start, _is_detail)
            yield finding
        else:
            number = start
            if re.search(r"\w", line):
                yield finding


def _end(lines: Sequence[str], start: int, belongs: Callable[[str], object]) -> int:
    """Return the index of the first line from ``start`` that does not belong."""
    return next((n for n in range(start, len(lines)) if not belongs(lines[n])), len(lines))


def _is_in_hunk(line: str) -> bool:
    return line[:1] in ("", " ", "+", "-", "\\") and not line.startswith("--- ")


def _is_detail(line: str) -> bool:
    # Some tools indent their findings, but quoted source may hold something like "db.host:5432".
    return bool(_DETAIL.match(line)) and not re.match(r"[^|'\"]*\.pyi?:\d", line)


def _finding(line: str) -> Finding:
    place = _PLACE.search(line) if re.search(r"\w:\d", line) else None
    return Finding(line.strip(), place[1], int(place[2][:9])) if place else Finding(line.strip())


def _crash(traceback: Sequence[str]) -> Finding:
    """Return a traceback's error, at the innermost of its frames that is in the project."""
    error = traceback[-1] if traceback else "a traceback"
    for number in reversed(range(len(traceback) - 1)):
        frame = _FRAME.match(traceback[number])
        if frame and not re.match(r"[</~\\]|[A-Za-z]:|.*site-packages", frame[1]):
            # A bare `assert` is told from another only by its source.
            source = traceback[number + 1].strip() if traceback[number + 1][:4].isspace() else ""
            text = f"{frame[1]}:{frame[2]}: {error}" + f" (at `{source}`)" * bool(source)
            return Finding(text, frame[1], int(frame[2][:9]), is_crash=True)
    return Finding(error, is_crash=True)
