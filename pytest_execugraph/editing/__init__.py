"""From a ``Patch``, or a fix, to the bytes of the user's files.

- ``reading``: the way in. A reply that may change existing code goes to ``fixes``.
- ``proposals`` pairs a patch with the ``Candidate`` that is made from it.
- ``listing``: a patch as compact Python, which is a candidate's ``code``.
- ``splice``: a patch applied to a file, which is a candidate's ``edits``. It asks ``ordering``,
  ``imports`` and ``spacing`` where new statements go.
- ``headers``: the insertions that give a stub's header its new decorators, parameters and bases.
- ``formatting`` takes a formatter's changes to the new lines of an edit.
- ``merging`` joins the edits of several problems to one file.
- ``diffs`` shows an edit, and ``files`` writes it.
"""

from pytest_execugraph.editing.diffs import diff
from pytest_execugraph.editing.files import write
from pytest_execugraph.editing.fixes.proposal import hunks, propose_texts, with_hunks
from pytest_execugraph.editing.fixes.storage import stored_modules
from pytest_execugraph.editing.merging import merge
from pytest_execugraph.editing.proposals import Proposal
from pytest_execugraph.editing.reading import propose

__all__ = [
    "Proposal",
    "diff",
    "hunks",
    "merge",
    "propose",
    "propose_texts",
    "stored_modules",
    "with_hunks",
    "write",
]
