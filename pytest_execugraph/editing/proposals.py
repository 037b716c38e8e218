"""Pairs a patch with the candidate that is made from it."""

import contextlib
import tokenize
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from dataclasses import dataclass, field

from pytest_execugraph import patches
from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.problem import Candidate, Edit, Module, Target
from pytest_execugraph.editing.listing import listing
from pytest_execugraph.editing.splice import splice
from pytest_execugraph.source.known_imports import KnownImports
from pytest_execugraph.source.target_module import read_module


@dataclass(frozen=True)
class Proposal:
    """One implementation, as data to recombine and as the candidate to evaluate.

    ``background`` is the code for other parts of the problem. It is in the candidate's edits, so
    the tests run with it, but not in its code, so prompts stay short.

    ``extras`` are the labels of what its reply has beyond it, and that the tests may need.
    ``notes`` say what was not used as the model meant it. They are among the ``repairs`` too.

    Each method raises ``UnusableReplyError`` if its result cannot be put into the files.
    """

    patch: patches.Patch
    candidate: Candidate
    background: patches.Patch = ()
    extras: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # Reads the reply again with some extras, and repeats what has been done to it since.
    _reread: Callable[[Set[str]], "Proposal"] | None = field(
        default=None, compare=False, repr=False
    )

    @property
    def written(self) -> set[Target]:
        """The targets that it has code for, those of the background included."""
        return patches.written_targets((*self.patch, *self.background))

    def with_extras(self, labels: Set[str]) -> "Proposal":
        """Take some of its ``extras`` too."""
        return self._reread(labels) if self._reread and labels else self

    def without(self, targets: Collection[Target]) -> "Proposal":
        """Leave some targets as the user wrote them."""
        return self._changed(lambda patch, _: patches.without(patch, targets), self.background)

    def overlaid_with(self, other: "Proposal") -> "Proposal":
        """Take another proposal's version of every definition that it has."""

        def overlay(patch: patches.Patch, labels: Set[str]) -> patches.Patch:
            # Both may come from one reply, and a header must not lose what it has just gained.
            return patches.overlay(patch, other.with_extras(labels & set(other.extras)).patch)

        return self._changed(overlay, self.background)

    def moved_to(self, files: Sequence[Module], background: patches.Patch = ()) -> "Proposal":
        """Return its code for the targets of these files, in front of another background."""
        return self._changed(lambda patch, _: patches.move(patch, files), background)

    def whole(self) -> "Proposal":
        """Return one proposal for its own targets and those of its background."""
        if not self.background:
            return self
        return self._changed(lambda patch, _: patches.overlay(self.background, patch), ())

    def _changed(
        self,
        change: Callable[[patches.Patch, Set[str]], patches.Patch],
        background: patches.Patch,
        labels: Set[str] = frozenset(),
    ) -> "Proposal":
        """Apply a change to the patch as it is with the extras ``labels``."""
        start = self.with_extras(labels)
        with errors_as_feedback():
            patch = change(start.patch, labels)
            edits = _edits(patch, background)
            candidate = Candidate(listing(patch), edits, start.candidate.repairs)

        def reread(more: Set[str]) -> Proposal:
            return self._changed(change, background, {*labels, *more})

        return Proposal(
            patch,
            candidate,
            background,
            start.extras,
            start.notes,
            reread if start.extras else None,
        )


def read_stubs(
    files: Sequence[Module],
    reply: str,
    prefill: str,
    base: Proposal | None,
    background: patches.Patch,
    extras: Set[str],
    known: KnownImports | None,
) -> Proposal:
    """Return a reply's code for the targets of files in which nothing else may change."""
    with errors_as_feedback():
        modules = list(map(read_module, files))
        earlier = patches.move(base.patch, files) if base else ()
        read = patches.read_reply(
            modules, reply, prefill, base=earlier, background=background, extras=extras, known=known
        )
        # The store keeps only the code. Reading that back here means that a stored solution gives
        # the very bytes that were evaluated.
        code = listing(read)
        patch = patches.read_code(modules, code)
        edits = _edits(patch, background)

    offered = tuple(dict.fromkeys(label for part in read for label in part.extras.offered))
    notes = [note for part in read for note in part.notes]
    if offered:
        notes.append(
            f"left out {first_few(map('`{}`'.format, offered), 10)}, for which no need showed"
        )
    repairs = [repair for part in read for repair in part.repairs]
    candidate = Candidate(code, edits, tuple(dict.fromkeys(repairs + notes)))

    def reread(labels: Set[str]) -> Proposal:
        return read_stubs(files, reply, prefill, base, background, {*extras, *labels}, known)

    return Proposal(
        patch,
        candidate,
        background,
        offered,
        tuple(dict.fromkeys(notes)),
        reread if offered else None,
    )


def _edits(patch: patches.Patch, background: patches.Patch) -> tuple[Edit, ...]:
    return splice(patches.overlay(background, patch) if background else patch)


@contextlib.contextmanager
def errors_as_feedback() -> Iterator[None]:
    """Turn the ways in which moving code can fail into an ``UnusableReplyError``."""
    try:
        yield
    except (RecursionError, MemoryError):
        raise UnusableReplyError("The code is nested too deeply. Write it more simply.") from None
    except (SyntaxError, tokenize.TokenError) as error:
        # Code that parses where it stands can still fail to once it is moved.
        raise UnusableReplyError(
            f"SyntaxError: {str(error.args[0])[:200]}. Write the code again, plainly indented."
        ) from None
