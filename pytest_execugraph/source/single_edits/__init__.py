"""Single edits: the programs that are one small change away from a piece of code.

``mends`` answer an error's message, and ``mutations`` undo the usual slips. Both work on the
``sites`` in the bodies of functions, and take their names from a ``vocabulary`` of the project.
No test is read, so no expected value can get into the code.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_execugraph.source.single_edits.mends import mends
from pytest_execugraph.source.single_edits.mutations import mutations
from pytest_execugraph.source.single_edits.sites import sites_of
from pytest_execugraph.source.single_edits.vocabulary import Vocabulary
from pytest_execugraph.source.syntax import is_python
from pytest_execugraph.source.text.snippets import ParsedCode

__all__ = ["SingleEdit", "Vocabulary", "single_edits"]


@dataclass(frozen=True)
class SingleEdit:
    """The whole ``code`` after one change. Its comments, layout and line numbers are as before."""

    code: str
    # The lines of the changed statement, or of its header. Only a test that runs one can notice.
    lines: range
    # Such as "`a < b` to `a <= b`".
    description: str
    # It answers the error's message.
    mends: bool


def single_edits(code: str, vocabulary: Vocabulary, error: str = "") -> Iterator[SingleEdit]:
    """Yield each edit of the functions in ``code`` once, the most natural first.

    ``error`` is what the code raised, as in ``"NameError: name 'x' is not defined"``. An edit
    changes one place, except that a wrong name is replaced wherever it stands. Raises
    ``SyntaxError`` if the code does not parse.
    """
    sites, seen = list(sites_of(ParsedCode(code))), {code}
    groups = (mends(sites, vocabulary, error), True), (mutations(sites, vocabulary), False)
    for changes, is_mend in groups:
        for change in changes:
            edited = change.apply()
            if edited not in seen and edited.count("\n") == code.count("\n") and is_python(edited):
                seen.add(edited)
                yield SingleEdit(edited, change.site.lines, change.describe(), is_mend)
