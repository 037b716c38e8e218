"""From a reply to a candidate."""

import contextlib
import tokenize
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_execugraph.base import limits
from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.problem import Candidate, Module, Target
from pytest_execugraph.editing.blocks import Block
from pytest_execugraph.editing.draft import Draft
from pytest_execugraph.editing.listing import listing
from pytest_execugraph.editing.matching import Answers, match, with_names_restored
from pytest_execugraph.editing.outline import Outline
from pytest_execugraph.editing.readings import readings
from pytest_execugraph.editing.routing import route
from pytest_execugraph.editing.splice import splice
from pytest_execugraph.editing.support import Plan, gather


@dataclass
class _Part:
    """What a reply has for one module."""

    outline: Outline
    draft: Draft
    answers: Answers


def propose(
    modules: Sequence[Module], reply: str, *, prefill: str = "", base: Candidate | None = None
) -> Candidate:
    """The candidate in a reply, or an ``UnusableReplyError`` with feedback for the model.

    The reply may continue ``prefill`` or start afresh. Targets that it leaves out are taken from
    ``base``, or stay as they are.
    """
    if len(reply) > limits.REPLY_CHARACTERS:
        raise UnusableReplyError(
            f"The reply is longer than {limits.REPLY_CHARACTERS:,} characters."
            " Write only the code, and keep it short."
        )
    with _as_feedback():
        outlines = [Outline(module) for module in modules]
        parts = _best_reading(reply, prefill, outlines)
        if base:
            parts = list(map(_merge, _read([Block(base.code)], outlines), parts))
        _require_missing_names(parts)
        plans = _plans(parts)
        repairs = [repair for plan in plans for repair in plan.repairs]
        if any(part.draft.dropped for part in parts):
            repairs.append("dropped top-level statements that define nothing")
        return _candidate(listing(plans), outlines, repairs)


def without(modules: Sequence[Module], candidate: Candidate, target: Target) -> Candidate:
    """The candidate with one stub left as the user wrote it, less what only that needed."""
    outlines = [Outline(module) for module in modules]
    parts = _read([Block(candidate.code)], outlines)
    for part in parts:
        part.answers.targets.pop(target, None)
    return _candidate(listing(_plans(parts)), outlines, candidate.repairs)


@contextlib.contextmanager
def _as_feedback() -> Iterator[None]:
    try:
        yield
    except (RecursionError, MemoryError):
        raise UnusableReplyError("The code is nested too deeply. Write it more simply.") from None
    except (SyntaxError, tokenize.TokenError) as error:
        # Code that parses where it stands can still fail to once it is moved.
        raise UnusableReplyError(
            f"SyntaxError: {str(error.args[0])[:200]}. Write the code again, plainly indented."
        ) from None


def _candidate(code: str, outlines: Sequence[Outline], repairs: Sequence[str]) -> Candidate:
    # The edits come from the code, so a stored solution gives the bytes that were evaluated.
    parts = _read([Block(code)], outlines)
    edits = tuple(splice(plan) for plan in _plans(parts))
    return Candidate(code, edits, tuple(dict.fromkeys(repairs)))


def _plans(parts: Sequence[_Part]) -> list[Plan]:
    outlines = [part.outline for part in parts]
    return [gather(part.answers, part.draft, part.outline, outlines) for part in parts]


def _read(blocks: Sequence[Block], outlines: Sequence[Outline]) -> list[_Part]:
    parts = []
    for outline, items in zip(outlines, route(blocks, outlines), strict=True):
        draft = Draft(items, outline)
        restored = with_names_restored(draft, outline, outlines)
        answers = match(restored or draft, outline)
        if restored:
            answers.repairs.append("gave a renamed definition its name back")
        parts.append(_Part(outline, restored or draft, answers))
    return parts


def _best_reading(reply: str, prefill: str, outlines: Sequence[Outline]) -> list[_Part]:
    """The first reading that supplies the most targets."""
    targets = [target for outline in outlines for target in outline.module.targets]
    best: list[_Part] = []
    most = 0
    errors, cuts = [], []
    names = {name for target in targets for name in target.name.split(".")}
    for blocks in readings(reply, prefill, outlines):
        try:
            parts = _read(blocks, outlines)
        except UnusableReplyError as error:
            errors.append(str(error))
            continue
        count = sum(len(part.answers.targets) for part in parts)
        if count > most:
            best, most = parts, count
        if count == len(targets):
            break
        broken = [each for part in parts for _, each in part.draft.broken]
        cuts += [each.feedback for each in broken if each.cut and each.path[-1] in names]
    if most:
        return best
    raise UnusableReplyError(
        next(iter(errors + cuts), "")
        or f"The reply has no code for {_listed(targets)}. Write the whole definition,"
        " with a body that does the work, in one ```python block."
    )


def _merge(old: _Part, new: _Part) -> _Part:
    new.answers.targets = old.answers.targets | new.answers.targets
    old.draft.overlay(new.draft)
    return _Part(new.outline, old.draft, new.answers)


def _require_missing_names(parts: Sequence[_Part]) -> None:
    """Without them the tests cannot even be imported."""
    absent = [
        target
        for part in parts
        for target in part.outline.module.targets
        if target.kind == "missing" and "." not in target.name
        if target not in part.answers.targets
    ]
    if absent:
        raise UnusableReplyError(
            f"The reply does not define {_listed(absent)}, which the tests import."
            " Write every missing definition in full."
        )


def _listed(targets: Sequence[Target]) -> str:
    return first_few(dict.fromkeys(f"`{target.name}`" for target in targets), 20)
