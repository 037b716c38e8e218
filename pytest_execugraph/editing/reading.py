"""The way in: reads a reply as code for stubs, or as a fix."""

from collections.abc import Sequence

from pytest_execugraph import patches
from pytest_execugraph.base import limits
from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Module, is_fix
from pytest_execugraph.editing.fixes.reading import read_fix, read_stored
from pytest_execugraph.editing.fixes.storage import is_stored_fix
from pytest_execugraph.editing.proposals import Proposal, errors_as_feedback, read_stubs
from pytest_execugraph.editing.splice import splice
from pytest_execugraph.source.known_imports import KnownImports


def propose(
    files: Sequence[Module],
    reply: str,
    *,
    prefill: str = "",
    base: Proposal | None = None,
    background: patches.Patch = (),
    known: KnownImports | None = None,
) -> Proposal:
    """Return the proposal in a reply, or raise ``UnusableReplyError`` with feedback for the model.

    The reply may continue ``prefill`` or start afresh, or be a fix's ``stored`` text. What it
    leaves out is taken from ``base``, or stays as it is. Imports that it forgets or gets wrong
    come from ``known``.

    If any of the files is editable, the result is a fix, which has the background among its own
    changes.
    """
    if len(reply) > limits.REPLY_CHARACTERS:
        raise UnusableReplyError(
            f"The reply is longer than {limits.REPLY_CHARACTERS:,} characters."
            " Write only the code, and keep it short."
        )
    if not is_fix(files):
        return read_stubs(files, reply, prefill, base, background, frozenset(), known)
    with errors_as_feedback():
        if is_stored_fix(reply):
            return read_stored(files, reply, base)
        earlier = [*splice(background), *(base.candidate.edits if base else ())]
        return read_fix(files, reply, prefill, earlier, frozenset(), known)
