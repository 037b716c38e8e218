"""Turns single edits of a candidate's code into variants of its files, for a screening."""

import difflib
from collections.abc import Sequence

from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.sandbox.protocol.screening import Variant
from pytest_execugraph.source.single_edits import SingleEdit
from pytest_execugraph.source.text.encoding import decode
from pytest_execugraph.source.text.indentation import indent_of


def as_variants(candidate: Candidate, edits: Sequence[SingleEdit]) -> list[Variant]:
    """Return a variant for each edit. One whose lines are in no file has no lines, and never runs.

    Splicing each edit anew would take longer than testing it. The candidate's code and its files
    have the same lines but for their indentation, so the changed ones are simply exchanged.
    """
    old, places = candidate.code.split("\n"), _places(candidate)
    variants = []
    for edit in edits:
        own = [places[number] for number in edit.lines if number in places]
        module = own[0][0] if own else ""
        changes = []
        for number, line in enumerate(edit.code.split("\n"), 1):
            if line != old[number - 1] and number in places and places[number][0] == module:
                _, in_file, text = places[number]
                changes.append((in_file, indent_of(text) + line.lstrip()))
        variants.append(Variant(module, changes, [in_file for _, in_file, _ in own]))
    return variants


def _places(candidate: Candidate) -> dict[int, tuple[str, int, str]]:
    """Return the module, number and text that each line of the code has in the files."""
    in_files = []
    for edit in candidate.edits:
        for number, line in enumerate(decode(edit.content).split("\n"), 1):
            if number in edit.lines:
                in_files.append((edit.module.name, number, line))
    in_code = [line.strip() for line in candidate.code.split("\n")]
    stripped = [line.strip() for _, _, line in in_files]
    places: dict[int, tuple[str, int, str]] = {}
    matcher = difflib.SequenceMatcher(a=in_code, b=stripped, autojunk=False)
    for row, place, size in matcher.get_matching_blocks():
        places.update(enumerate(in_files[place : place + size], row + 1))
    return places
