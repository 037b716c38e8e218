"""From a reply to a fix."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.problem import Edit, Module, joined
from pytest_execugraph.editing.fixes import storage
from pytest_execugraph.editing.fixes.destinations import Destinations
from pytest_execugraph.editing.fixes.draft_imports import ImportRepair
from pytest_execugraph.editing.fixes.drafting import draft
from pytest_execugraph.editing.fixes.elisions import with_markers
from pytest_execugraph.editing.fixes.fragments import as_function
from pytest_execugraph.editing.fixes.hunks import module_in, module_with
from pytest_execugraph.editing.fixes.layout import hunks_for
from pytest_execugraph.editing.fixes.omissions import EMPTIED, Doubts
from pytest_execugraph.editing.fixes.plans import Plan
from pytest_execugraph.editing.fixes.proposal import Fix, fix_of, hunks
from pytest_execugraph.editing.proposals import Proposal
from pytest_execugraph.replies.bodies import HEADER
from pytest_execugraph.replies.fences import split_blocks
from pytest_execugraph.replies.line_matching import edited_texts
from pytest_execugraph.replies.shapes import Reading, readings
from pytest_execugraph.replies.unpacking import unpack
from pytest_execugraph.source.known_imports import KnownImports
from pytest_execugraph.source.syntax import is_python
from pytest_execugraph.source.target_module import TargetModule, read_module
from pytest_execugraph.source.text.changes import TextChange

_WHAT_TO_WRITE = "Write each definition that has to change in full, in one ```python block."
_NOT_THE_TESTS = "Tests and fixtures may not change."


def read_stored(files: Sequence[Module], text: str, base: Proposal | None) -> Fix:
    """Return a fix from its ``stored`` text, on top of the changes of ``base``."""
    fix = fix_of(files, storage.load(_open_modules(files), text))
    if base:
        earlier = [*files, *(edit.module for edit in base.candidate.edits)]
        return fix_of(joined(earlier), hunks(base)).overlaid_with(fix)
    return fix


def read_fix(
    files: Sequence[Module],
    reply: str,
    prefill: str,
    earlier: Sequence[Edit],
    extras: Set[str],
    known: KnownImports | None,
) -> Fix:
    """Return the fix in a reply that builds on the ``earlier`` edits, of which the last count.

    Raise ``UnusableReplyError`` with feedback if it has no code, or changes nothing.
    """
    originals = _open_modules(files)
    contents = {edit.module.path: edit.content for edit in earlier}
    starts = []
    for module in originals:
        content = contents.get(module.file.path)
        starts.append(module_in(Edit(module.file, content, frozenset())) if content else module)

    as_given = reply, prefill
    reply, prefill = unpack(reply, prefill, starts)
    doubts, repairs, notes, cut_off, has_tests = Doubts(extras), [], [], "", False
    try:
        drafts = _from_line_edits(reply, prefill, starts, originals)
    except UnusableReplyError:
        # Beside a diff that does not fit, a reply may have the result in full.
        whole = [b.text for b in split_blocks(reply) if HEADER.search(b.text) and is_python(b.text)]
        if not whole:
            raise
        drafts, reply, prefill = None, whole[-1], ""
    if drafts:
        plans = [Plan(module) for module in starts]
    else:
        found = _best_reading(reply, prefill, starts, originals)
        plans, cut_off = list(found.plans.values()), found.cut_off
        drafts = {plan.module: draft(plan, doubts) for plan in plans}
        has_tests = found.dropped
        if found.dropped:
            repairs.append("dropped top-level statements that define nothing")
        if found.ignored:
            notes.append(f"ignored {_listed(found.ignored)}, whose file or code may not change")

    changes = []
    for original, plan in zip(originals, plans, strict=True):
        repair = ImportRepair(plan, drafts, known, doubts)
        changes += hunks_for(original, repair.run().code.text)
        repairs += repair.repairs

    def reread(labels: Set[str]) -> Fix:
        return read_fix(files, *as_given, earlier, {*extras, *labels}, known)

    if changes:
        fix = fix_of(files, changes, repairs, notes)
        return replace(
            fix, extras=tuple(doubts.offered), _reread=reread if doubts.offered else None
        )
    # If that is all that the reply changes, it is no accident.
    if meant := {label for label in doubts.offered if not label.startswith(EMPTIED)}:
        return reread(meant)
    shown = [name for plan in plans for own in plan.versions for name in own.names]
    verb = "are just as they were" if len(set(shown)) > 1 else "is just as it was"
    same = f"{_listed(shown) if shown else 'the code'} {verb}"
    unchanged = f"The reply changes nothing: {'; '.join([same, *notes])}."
    if has_tests and not shown:
        unchanged += f" {_NOT_THE_TESTS}"
    raise UnusableReplyError(cut_off or f"{unchanged} Find the mistake, and write different code.")


def _open_modules(files: Sequence[Module]) -> list[TargetModule]:
    return [read_module(file) for file in files if file.editable or file.targets]


def _from_line_edits(
    reply: str, prefill: str, starts: Sequence[TargetModule], originals: Sequence[TargetModule]
) -> Mapping[TargetModule, TargetModule] | None:
    """Return each module's draft, if the reply is a diff or has SEARCH/REPLACE blocks."""
    try:
        texts = edited_texts(reply, prefill, starts)
    except UnusableReplyError:
        if list(starts) == list(originals):
            raise
        # The model may have started again from the user's code.
        texts = edited_texts(reply, prefill, originals)
    if texts is None:
        return None
    drafts = {}
    for module in starts:
        text = texts.get(module.file.name)
        whole = [] if text is None else [TextChange(0, len(module.code.text), text)]
        drafts[module] = module_with(module, whole)
    return drafts


def _best_reading(
    reply: str, prefill: str, starts: Sequence[TargetModule], originals: Sequence[TargetModule]
) -> Destinations:
    """Return the plans of the first reading that has code for the modules."""
    comments: set[str] = set()
    for module in starts:
        comments.update(row.strip() for row in module.code.lines if "#" in row)
    fallback, errors, has_tests = None, [], False
    for blocks in _readings(reply, prefill, starts, originals):
        blocks = [replace(block, text=with_markers(block.text, comments)) for block in blocks]
        try:
            found = Destinations(blocks, starts)
        except UnusableReplyError as error:
            errors.append(str(error))
            continue
        if any(plan.snippets for plan in found.plans.values()):
            return found
        errors += filter(None, [found.cut_off])
        has_tests |= found.dropped
        if found.ignored or any(plan.imports for plan in found.plans.values()):
            fallback = fallback or found
    if fallback and not errors:
        return fallback
    advice = f"{_NOT_THE_TESTS} {_WHAT_TO_WRITE}" if has_tests else _WHAT_TO_WRITE
    raise UnusableReplyError([*errors, f"The reply has no code to put in. {advice}"][0])


def _readings(
    reply: str, prefill: str, starts: Sequence[TargetModule], originals: Sequence[TargetModule]
) -> Iterator[Reading]:
    """Yield the ways to read a reply. Lines without a header may be from inside a function."""
    for blocks in readings(reply, prefill, originals):
        if not any(HEADER.search(block.text) for block in blocks):
            code = [block for block in blocks if block.fenced]
            # An earlier block is more likely to quote the mistake.
            if code and (function := as_function(code[-1], starts)):
                yield [function]
        yield blocks


def _listed(names: Sequence[str]) -> str:
    return first_few(dict.fromkeys(f"`{name}`" for name in names), 10)
