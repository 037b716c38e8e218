"""A proposal that is made of hunks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from pytest_execugraph import patches
from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Candidate, Edit, Module, Target, joined
from pytest_execugraph.editing.fixes import storage
from pytest_execugraph.editing.fixes.changed_code import changed_code, whole_source
from pytest_execugraph.editing.fixes.hunks import (
    Hunk,
    edit_with,
    hunks_between,
    module_in,
    numbered,
)
from pytest_execugraph.editing.fixes.subsets import subset
from pytest_execugraph.editing.proposals import Proposal, errors_as_feedback
from pytest_execugraph.source.target_module import TargetModule, read_module
from pytest_execugraph.source.text.encoding import decode, unix_newlines


@dataclass(frozen=True)
class Fix(Proposal):
    """Changes to existing code. It has ``hunks`` in the place of a patch, and no background."""

    files: tuple[Module, ...] = ()
    hunks: tuple[Hunk, ...] = ()

    @property
    def stored(self) -> str:
        """The text for the store, which ``propose`` reads back as the same edits."""
        return storage.dump(changed_modules(self.files, self.hunks), self.hunks)

    @property
    def written(self) -> set[Target]:
        """The targets whose code it changes or adds."""
        found = set()
        for edit in self.candidate.edits:
            before, after = read_module(edit.module), module_in(edit)
            for target in edit.module.targets:
                if _sources(before, target.name) != _sources(after, target.name):
                    found.add(target)
        return found

    def without(self, targets: Collection[Target]) -> "Fix":
        """Leave some targets as the user wrote them."""
        kept = []
        for hunk in self.hunks:
            module = changed_modules(self.files, [hunk])[0]
            if not any(_is_inside(hunk, module, target) for target in targets):
                kept.append(hunk)
        return with_hunks(self, kept)

    def overlaid_with(self, other: Proposal) -> "Fix":
        """Add another proposal's changes. Where both change a row, take the other's."""
        theirs = hunks(other)
        same = {replace(hunk, number=0) for hunk in theirs}
        own = []
        for hunk in self.hunks:
            if replace(hunk, number=0) not in same and not any(map(hunk.overlaps, theirs)):
                own.append(hunk)
        files = joined([*self.files, *(edit.module for edit in other.candidate.edits)])
        return fix_of(files, [*own, *theirs], self.candidate.repairs, self.notes)

    def moved_to(self, files: Sequence[Module], background: patches.Patch = ()) -> "Fix":
        """Return its changes to these files, which may have other targets."""
        names = {file.name for file in files}
        kept = [hunk for hunk in self.hunks if hunk.module in names]
        return fix_of(files, kept, self.candidate.repairs, self.notes)


def fix_of(
    files: Sequence[Module],
    changes: Sequence[Hunk],
    repairs: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Fix:
    """Return the proposal with these hunks. Raise ``UnusableReplyError`` if it does not compile."""
    return _fix_of(files, numbered(changes), repairs, notes)


def _fix_of(
    files: Sequence[Module], changes: Sequence[Hunk], repairs: Sequence[str], notes: Sequence[str]
) -> Fix:
    edits, texts = [], []
    with errors_as_feedback():
        for file in files:
            if own := [hunk for hunk in changes if hunk.module == file.name]:
                edits.append(edit_with(read_module(file), own))
                code = changed_code(read_module(file).code, module_in(edits[-1]).code)
                texts.append(f"# module: {file.name}\n{code}" if len(files) > 1 else code)
            elif file.original is None and changes:  # a new package's __init__.py
                edits.append(Edit(file, b"", frozenset()))
    code = "\n\n\n".join(texts) + "\n" if texts else ""
    candidate = Candidate(code, tuple(edits), tuple(dict.fromkeys([*repairs, *notes])))
    return Fix((), candidate, notes=tuple(notes), files=tuple(files), hunks=tuple(changes))


def propose_texts(files: Sequence[Module], texts: Mapping[str, str]) -> Proposal:
    """Return the fix that gives modules, by name, exactly these texts.

    Their encodings and line ends stay. Raise ``UnusableReplyError`` if a text does not compile, or
    none differs from its file.
    """
    by_name, changes = {file.name: file for file in files}, []
    for name, text in texts.items():
        changes += hunks_between(read_module(by_name[name]), unix_newlines(text))
    if not changes:
        raise UnusableReplyError("The text is the same as the file's.")
    return fix_of(files, changes)


def hunks(proposal: Proposal) -> tuple[Hunk, ...]:
    """Return a proposal's smallest independent changes, in the order of its files."""
    if isinstance(proposal, Fix):
        return proposal.hunks
    found = []
    for edit in proposal.candidate.edits:
        found += hunks_between(read_module(edit.module), decode(edit.content))
    return tuple(numbered(found))


def with_hunks(proposal: Proposal, kept: Collection[Hunk]) -> Fix:
    """Return a proposal with only some of its hunks, and the imports and helpers that those use.

    Raise ``UnusableReplyError`` if the result is not valid Python, or lacks a name that a dropped
    hunk defines.
    """
    edited = [edit.module for edit in proposal.candidate.edits]
    files = proposal.files if isinstance(proposal, Fix) else edited
    own, numbers = hunks(proposal), {hunk.number for hunk in kept}
    wanted = [hunk for hunk in own if hunk.number in numbers]
    with errors_as_feedback():
        staying = subset(changed_modules(files, own), own, wanted)
    return _fix_of(files, staying, proposal.candidate.repairs, proposal.notes)


def changed_modules(files: Sequence[Module], changes: Sequence[Hunk]) -> list[TargetModule]:
    names = {hunk.module for hunk in changes}
    return [read_module(file) for file in files if file.name in names]


def _sources(module: TargetModule, name: str) -> list[str]:
    nested = [node for each, node in module.all_definitions if each == name]
    return [whole_source(module.code, node) for node in nested or module.definitions(name)]


def _is_inside(hunk: Hunk, module: TargetModule, target: Target) -> bool:
    """Return True if a hunk changes a target's code, or adds a target that was missing."""
    if target.module != hunk.module:
        return False
    alone = module_in(edit_with(module, [hunk])) if target.kind == "missing" else None
    if alone:
        return bool(alone.definitions(target.name))
    node = module.find(target.name, target.line)[0]
    first, end = module.code.first_row(node), module.code.last_row(node) + 1
    if hunk.start == hunk.end == end:
        text = next((row for row in hunk.rows if row.strip()), "")
        return len(text) - len(text.lstrip()) > len(module.code.indent(node))
    return first < hunk.end and hunk.start < end
