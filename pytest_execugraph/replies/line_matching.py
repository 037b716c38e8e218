"""Applies the edits of a diff, or of SEARCH/REPLACE blocks, to the texts of modules.

Rows are compared without their indentation, comments, blank rows and docstrings, all of which
models get wrong or leave out.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import product

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.replies.entities import without_entities
from pytest_execugraph.replies.fences import TRIPLE_QUOTES, mask_strings
from pytest_execugraph.replies.line_edits import LineEdit, line_edits
from pytest_execugraph.source.secrets import mask_secrets
from pytest_execugraph.source.syntax import is_python, parse, walk_definitions
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.indentation import indent_of

_MOST_EDITS = 100
_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|#.*""")
_TOP_LEVEL = re.compile(r"(?:async def|def|class) |@")


@dataclass(frozen=True)
class _Match:
    """Where an edit fits: for the index of each of its old rows with code, a row of the file."""

    module: TargetModule
    edit: LineEdit
    rows: dict[int, int]

    @property
    def first(self) -> int:
        return min(self.rows.values())


def edited_texts(
    reply: str, prefill: str, modules: Sequence[TargetModule]
) -> dict[str, str] | None:
    """Return the new text of each module that a reply edits by lines, or None if it has no edits.

    Raise ``UnusableReplyError`` with feedback for an edit that fits nowhere, or in several places.
    """
    # A few lines do not show whether they are inside a string. So entities are first left as they
    # are, and decoded in the edited file.
    decoded = without_entities(reply)
    if decoded != reply:
        with suppress(UnusableReplyError):
            if texts := _edited_texts(reply, prefill, modules):
                return {name: without_entities(text) for name, text in texts.items()}
    return _edited_texts(decoded, prefill, modules)


def _edited_texts(
    reply: str, prefill: str, modules: Sequence[TargetModule]
) -> dict[str, str] | None:
    if not (edits := line_edits(reply, prefill)):
        return None
    if len(edits) > _MOST_EDITS:
        raise UnusableReplyError(f"The reply has more than {_MOST_EDITS} edits. Write less.")
    texts: dict[TargetModule, list[str]] = {module: module.code.lines for module in modules}
    refusals, done = [], []
    for edit in edits:
        if edit in done:  # Models repeat themselves.
            continue
        done.append(edit)
        named = [module for module in modules if is_named(module, edit.label)]
        try:
            module, rows = _applied(edit, {m: texts[m] for m in named or modules})
        except UnusableReplyError:
            if named or not edit.label:
                raise
            refusals.append(
                f"{edit.label[:200]} may not change. Change only the code that is shown."
            )
        else:
            texts[module] = rows
    changed = {
        m.file.name: "\n".join(rows) for m, rows in texts.items() if rows is not m.code.lines
    }
    if not changed:
        raise UnusableReplyError(refusals[0])
    return changed


def is_named(module: TargetModule, label: str) -> bool:
    """Return True if a path or a dotted name ends like a module's, or the reverse."""
    label = re.sub(r"^[ab]/|\.py$", "", label.replace("\\", "/")).removesuffix("/__init__")
    dotted, name = "." + label.replace("/", "."), f".{module.file.name}"
    return bool(label) and (dotted.endswith(name) or name.endswith(dotted))


def _applied(
    edit: LineEdit, texts: dict[TargetModule, list[str]]
) -> tuple[TargetModule, list[str]]:
    """Return the module that an edit is for, and its rows with the edit in place."""
    if not any(_keys(edit.old)):
        return _appended(edit, texts)
    for variant in _with_less_context(edit):
        matches = [
            each for module, rows in texts.items() for each in _matches(variant, module, rows)
        ]
        if matches:
            match = _only(matches, texts)
            options = list(_results(match, texts[match.module]))
            valid = (rows for rows in options if is_python("\n".join(rows)))
            return match.module, next(valid, options[0])
    if found := _within_a_row(edit, texts):
        return found
    raise UnusableReplyError(_not_found(edit, texts))


def _keys(rows: Sequence[str]) -> list[str]:
    """Return what each row is compared by, which is "" if it is blank, a comment or a docstring."""
    keys, quote, in_docstring = [], "", False
    for row in rows:
        was_open = quote
        in_docstring = in_docstring if quote else row.lstrip().lstrip("r").startswith(TRIPLE_QUOTES)
        quote = mask_strings(row, quote)[1]
        code = row if was_open else _COMMENT.sub(lambda found: found[1] or "", row)
        keys.append("" if in_docstring else "".join(code.split()).replace("'", '"'))
    return keys


def _with_less_context(edit: LineEdit) -> Iterator[LineEdit]:
    """Yield an edit, and then the same with fewer and fewer rows around its changes."""
    changed = [index for index, (mark, _) in enumerate(edit.rows) if mark != " "]
    above, below = changed[0], len(edit.rows) - 1 - changed[-1]
    cuts = product(
        {0, *range(max(0, above - 3), above + 1)}, {0, *range(max(0, below - 3), below + 1)}
    )
    for first, last in sorted(cuts, key=lambda cut: (sum(cut), cut)):
        yield replace(edit, rows=edit.rows[first : len(edit.rows) - last])
    # A hunk may begin inside a docstring, so that its closing quotes seem to open one.
    for index, (_, row) in enumerate(edit.rows[:above]):
        if row.rstrip().endswith(TRIPLE_QUOTES):
            yield replace(edit, rows=edit.rows[index + 1 :])


def _matches(edit: LineEdit, module: TargetModule, rows: Sequence[str]) -> Iterator[_Match]:
    indexes = [index for index, (mark, _) in enumerate(edit.rows) if mark != "+"]
    wanted = {index: key for index, key in zip(indexes, _keys(edit.old), strict=True) if key}
    own = [(row, key) for row, key in enumerate(_keys(rows)) if key]
    keys, pattern = [key for _, key in own], list(wanted.values())
    for start in range(len(own) if pattern else 0):
        if keys[start] == pattern[0] and keys[start : start + len(pattern)] == pattern:
            found = [row for row, _ in own[start : start + len(pattern)]]
            yield _Match(module, edit, dict(zip(wanted, found, strict=True)))


def _only(matches: list[_Match], texts: dict[TargetModule, list[str]]) -> _Match:
    """Return the match that is meant. Raise if nothing tells."""
    edit = matches[0].edit

    def scopes(match: _Match) -> list[str]:
        text = "\n".join(texts[match.module])
        found = walk_definitions(parse(text).body) if is_python(text) else ()
        return [name for name, n in found if n.lineno <= match.first + 1 <= (n.end_lineno or 0)]

    def is_under_heading(match: _Match) -> bool:
        named = re.findall(r"(?:def|class) (\w+)", edit.heading)
        return any(scope.rpartition(".")[2] in named for scope in scopes(match))

    def is_in_target(match: _Match) -> bool:
        return not match.module.target_names.isdisjoint(scopes(match))

    def is_exact(match: _Match) -> bool:
        return all(texts[match.module][row] == edit.rows[at][1] for at, row in match.rows.items())

    def is_at_its_number(match: _Match) -> bool:
        return match.first + 1 == edit.row

    for fits in (is_under_heading, is_in_target, is_exact, is_at_its_number):
        if len(matches) > 1:
            matches = list(filter(fits, matches)) or matches
    if len(matches) > 1:
        first = edit.rows[min(matches[0].rows)][1].strip()[:200]
        raise UnusableReplyError(
            f"The lines to replace occur {len(matches)} times, starting with:\n    {first}\n"
            "Include more of the lines around them, or write the whole definition."
        )
    return matches[0]


def _results(match: _Match, rows: Sequence[str]) -> Iterator[list[str]]:
    """Yield the file's rows with the edit, for each way to read the indentation of its new rows."""
    edit = match.edit
    # A diff's context often lacks its mark, so removed rows show best how far the new ones are off.
    removed = [index for index in match.rows if edit.rows[index][0] == "-"]
    references: dict[int, str] = {}  # the file's indentation, by the width of the reply's
    for index in removed or match.rows:
        references.setdefault(_width(edit.rows[index][1]), indent_of(rows[match.rows[index]]))
    widths = [_width(text) for mark, text in edit.rows if mark == "+" and text.strip()]
    as_given, after_a_blank = {0: ""}, {1: ""}
    is_regular = all(width % _width(match.module.unit) == 0 for width in widths)
    if not removed and is_regular and _is_off_by_one(references):
        yield _with_edit(match, rows, as_given)
    flush = {widths[0]: next(iter(references.values()))} if widths else as_given
    for option in (references, as_given, flush, after_a_blank):
        yield _with_edit(match, rows, option)


def _is_off_by_one(references: dict[int, str]) -> bool:
    """Return True if the rows of context have lost a blank to the column of marks, or none."""
    return all(len(indent.expandtabs(4)) - width in (0, 1) for width, indent in references.items())


def _with_edit(match: _Match, rows: Sequence[str], references: dict[int, str]) -> list[str]:
    result, done, quote = list(rows[: match.first]), match.first, ""
    for index, (mark, text) in enumerate(match.edit.rows):
        if mark == "+":
            result.append(text if quote else _indented(text, references, match.module.unit))
            quote = mask_strings(text, quote)[1]
        elif index in match.rows:
            # The file's comments and docstrings among removed rows are put back with its layout.
            row = match.rows[index]
            result += rows[done : row + 1] if mark == " " else []
            done = row + 1
        elif (
            mark == " "
            and match.first < done < len(rows) - 1
            and rows[done].strip() == text.strip()
        ):
            result.append(rows[done])  # a blank row or a comment, which new ones may follow
            done += 1
    return [*result, *rows[done:]]


def _width(row: str) -> int:
    return len(indent_of(row).expandtabs(4))


def _indented(row: str, references: dict[int, str], unit: str) -> str:
    """Indent a new row as the file does the old row that is nearest to it in depth."""
    if not row.strip():
        return ""
    nearest = min(references, key=lambda width: abs(width - _width(row)))
    width = max(0, len(references[nearest].expandtabs(4)) + _width(row) - nearest)
    return ("\t" * (width // 4) + " " * (width % 4) if unit == "\t" else " " * width) + row.lstrip()


def _appended(
    edit: LineEdit, texts: dict[TargetModule, list[str]]
) -> tuple[TargetModule, list[str]]:
    """Apply an edit that has nothing to search for: an import, or a definition for the end."""
    new = "\n".join(text for mark, text in edit.rows if mark == "+").strip("\n")
    if len(texts) > 1 or indent_of(new) or not new:
        raise UnusableReplyError(
            "An edit does not say where it goes. Include the lines of code around it, or write the"
            " whole definition."
        )
    [(module, rows)] = texts.items()
    if new.startswith(("import ", "from ")) and not _TOP_LEVEL.search(new):
        imports = [at for at, row in enumerate(rows) if re.match(r"(?:import|from(?! __)) ", row)]
        at = imports[0] if imports else next((at for at, key in enumerate(_keys(rows)) if key), 0)
        return module, [*rows[:at], *new.split("\n"), *rows[at:]]
    return module, ("\n".join(rows).rstrip("\n") + f"\n\n\n{new}\n").split("\n")


def _within_a_row(
    edit: LineEdit, texts: dict[TargetModule, list[str]]
) -> tuple[TargetModule, list[str]] | None:
    """Apply a SEARCH/REPLACE block that has only a part of one row, if that occurs once."""
    parts = [text.strip() for _, text in edit.rows if text.strip()]
    if edit.is_diff or len(parts) != 2 or len([row for row in edit.old if row.strip()]) != 1:
        return None
    pattern = re.compile(rf"(?<!\w){re.escape(parts[0])}(?!\w)")
    found = []
    for module, rows in texts.items():
        for at, key in enumerate(_keys(rows)):
            found += [(module, at)] * len(pattern.findall(rows[at]) if key else ())
    if len(found) != 1:
        return None
    [(module, at)] = found
    rows = texts[module]
    return module, [*rows[:at], pattern.sub(lambda _: parts[1], rows[at]), *rows[at + 1 :]]


def _not_found(edit: LineEdit, texts: dict[TargetModule, list[str]]) -> str:
    """Return feedback that quotes the first row which the code lacks, and the nearest one."""
    own: dict[str, str] = {}
    for module in texts:
        rows = mask_secrets(module.code.text).split("\n")  # The feedback goes into a prompt.
        own.update(zip(_keys(rows), map(str.strip, rows), strict=True))
    advice = "Copy the lines exactly, or write the whole definition."
    for key, row in zip(_keys(edit.old), edit.old, strict=True):
        if key and key not in own:
            near = [
                f"The nearest is:\n    {own[each][:200]}\n"
                for each in get_close_matches(key, own, 1)
            ]
            return f"The code has no such line:\n    {row.strip()[:200]}\n{''.join(near)}{advice}"
    return f"The lines to replace do not follow each other in the code. {advice}"
