"""Single edits: the programs that are one small change away from a piece of code.

``mends`` answer an error's message, and ``mutations`` undo the usual slips. Both work on the
``sites`` in the bodies of functions, and take their names from a ``vocabulary`` of the project.
No test is read, so no expected value can get into the code. ``mutants`` are those edits that are
worth making in code that works, to see whether its tests notice.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_execugraph.source.single_edits.mends import mends
from pytest_execugraph.source.single_edits.mutations import mutations
from pytest_execugraph.source.single_edits.sites import sites_of
from pytest_execugraph.source.single_edits.vocabulary import Vocabulary
from pytest_execugraph.source.syntax import is_python
from pytest_execugraph.source.text.snippets import ParsedCode

__all__ = ["SingleEdit", "Vocabulary", "single_edits"]

_MEND = -1  # the rank of an edit that answers the error


@dataclass(frozen=True)
class SingleEdit:
    """The whole ``code`` after one change. Its comments, layout and line numbers are as before."""

    code: str
    # The lines of the changed statement, or of its header. Only a test that runs one can notice.
    lines: range
    # Such as "`a < b` to `a <= b`".
    description: str
    # Lower for a more natural edit.
    rank: int
    # It is outside any function's body, so only importing the module anew brings it in.
    on_import: bool

    @property
    def mends(self) -> bool:
        """True if it answers the error's message."""
        return self.rank == _MEND


def single_edits(
    code: str, vocabulary: Vocabulary, error: str = "", *, on_import: bool = False
) -> Iterator[SingleEdit]:
    """Yield each edit of the functions in ``code`` once, the most natural first.

    ``error`` is what the code raised, as in ``"NameError: name 'x' is not defined"``. An edit
    changes one place, except that a wrong name is replaced wherever it stands. With ``on_import``,
    assignments outside functions and the defaults of parameters are edited too. Raises
    ``SyntaxError`` if the code does not parse.
    """
    sites = [site for site in sites_of(ParsedCode(code)) if on_import or not site.on_import]
    answers = ((_MEND, change) for change in mends(sites, vocabulary, error))
    seen = {code}
    for rank, change in itertools.chain(answers, mutations(sites, vocabulary)):
        edited, site = change.apply(), change.site
        if edited not in seen and edited.count("\n") == code.count("\n") and is_python(edited):
            seen.add(edited)
            yield SingleEdit(edited, site.lines, change.describe(), rank, site.on_import)
