"""Takes the results of a candidate back to the lines of the files as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from pytest_execugraph.base.naming import relative_path
from pytest_execugraph.base.problem import Edit
from pytest_execugraph.base.runs import TestResult


def in_original_lines(
    results: Mapping[str, TestResult], edits: Sequence[Edit], root: Path
) -> dict[str, TestResult]:
    """Return the results with each line's old number, and without the lines that are new."""
    old = {relative_path(edit.module.path, root): _old_numbers(edit) for edit in edits}

    def moved(by_path: Mapping[str, frozenset[int]]) -> dict[str, frozenset[int]]:
        found = dict(by_path)
        for path in old.keys() & by_path.keys():
            found[path] = frozenset(old[path][line] for line in by_path[path] if line in old[path])
        return found

    found = {}
    for test, result in results.items():
        frames = []
        for frame in result.traceback:
            if frame.path not in old:
                frames.append(frame)
            elif frame.line in old[frame.path]:
                frames.append(replace(frame, line=old[frame.path][frame.line]))
        lines, on_import = moved(result.lines), moved(result.lines_on_import)
        found[test] = replace(
            result, lines=lines, lines_on_import=on_import, traceback=tuple(frames)
        )
    return found


def _old_numbers(edit: Edit) -> dict[int, int]:
    """Map each line that an edit has kept to its number before, both counted from 1."""
    before, after = (edit.module.original or b"").splitlines(), edit.content.splitlines()
    numbers = {}
    for old, new, size in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_matching_blocks():
        numbers.update({new + step: old + step for step in range(1, size + 1)})
    return {new: old for new, old in numbers.items() if new not in edit.lines}
