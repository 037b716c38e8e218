"""From a reply to a patch."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.problem import Target
from pytest_execugraph.patches.combining import in_front_of, merge
from pytest_execugraph.patches.extras import named_in, new_definitions
from pytest_execugraph.patches.finished_code import changed_definitions
from pytest_execugraph.patches.linking import link
from pytest_execugraph.patches.matches import Matches
from pytest_execugraph.patches.matching import match
from pytest_execugraph.patches.misnamed import with_names_restored
from pytest_execugraph.patches.patch import Patch
from pytest_execugraph.patches.type_parameters import with_own_type_names
from pytest_execugraph.replies.fences import Block
from pytest_execugraph.replies.line_matching import edited_texts
from pytest_execugraph.replies.routing import route
from pytest_execugraph.replies.shapes import readings
from pytest_execugraph.replies.symbols import SymbolTable
from pytest_execugraph.replies.unpacking import unpack
from pytest_execugraph.source.known_imports import KnownImports
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.snippets import Snippet


def read_reply(
    modules: Sequence[TargetModule],
    reply: str,
    prefill: str,
    *,
    base: Patch = (),
    background: Patch = (),
    extras: Set[str] = frozenset(),
    known: KnownImports | None = None,
) -> Patch:
    """Return the patch in a reply, or raise ``UnusableReplyError`` with feedback for the model.

    The reply may continue ``prefill`` or start afresh. Targets that it leaves out are taken from
    ``base``, or stay as they are. It may use the helpers of ``background``. Of its extras, those
    are taken that ``extras`` names, that it names itself, or that ``base`` has. Imports that
    it forgets or gets wrong come from ``known``.
    """
    reply, prefill = unpack(reply, prefill, modules)
    wanted = named_in(reply).union(extras, *(part.extras.kept for part in base))
    if edited := _edited_files(modules, reply, prefill):
        reply, prefill = edited, ""
    parts = _best_reading(modules, reply, prefill, wanted)
    targets = {name for module in modules for name in module.target_names}
    for part in parts:
        part.extras.offered += new_definitions(part.symbols, part.module, modules)
        if changed := list(changed_definitions(part.symbols, part.module, targets)):
            names = first_few(dict.fromkeys(f"`{name}`" for name in changed), 10)
            part.notes.append(f"ignored the change to {names}, which is finished code")
    if base:
        parts = list(map(merge, base, parts))
    if background:
        parts = [in_front_of(background, part) for part in parts]
    # Without its missing top-level names, a module's tests cannot even be imported.
    absent = []
    for part in parts:
        left_out = (target for target in part.module.targets if target not in part.targets)
        absent += [t for t in left_out if t.kind == "missing" and "." not in t.name]
    if absent:
        raise UnusableReplyError(
            f"The reply does not define {_listed(absent)}, which the tests import."
            " Write every missing definition in full."
        )
    patch = link(parts, known)
    if any(part.symbols.dropped for part in parts):
        patch[-1].repairs.append("dropped top-level statements that define nothing")
    return patch


def read_code(modules: Sequence[TargetModule], code: str) -> Patch:
    """Return the patch in plain Python, such as a candidate's ``code``."""
    return link(_match_blocks(modules, [Block(code)], named_in(code)))


def _edited_files(modules: Sequence[TargetModule], reply: str, prefill: str) -> str:
    """Return the files in full if the reply is a diff of them, or SEARCH/REPLACE blocks, or ""."""
    try:
        texts = edited_texts(reply, prefill, [module for module in modules if module.targets])
    except UnusableReplyError:
        return ""  # It may have the whole definitions too.
    files = [f"````python\n# module: {name}\n{text}\n````" for name, text in (texts or {}).items()]
    return "\n".join(files)


def _best_reading(
    modules: Sequence[TargetModule], reply: str, prefill: str, extras: Set[str]
) -> list[Matches]:
    """Return the matches of the first reading that supplies the most targets."""
    targets = [target for module in modules for target in module.targets]
    names = {name for target in targets for name in target.name.split(".")}
    best: list[Matches] = []
    most = 0
    errors, cut_off = [], []  # feedback, in case no reading supplies anything
    for blocks in readings(reply, prefill, modules):
        try:
            parts = _match_blocks(modules, blocks, extras)
        except UnusableReplyError as error:
            errors.append(str(error))
            continue
        count = sum(len(part.targets) for part in parts)
        if count > most:
            best, most = parts, count
        if count == len(targets):
            break
        broken = [each for part in parts for _, each in part.symbols.broken]
        cut_off += [each.feedback for each in broken if each.cut and each.path[-1] in names]
    if most:
        return best
    no_code = (
        f"The reply has no code for {_listed(targets)}. Write the whole definition,"
        " with a body that does the work, in one ```python block."
    )
    raise UnusableReplyError([*errors, *cut_off, no_code][0])


def _match_blocks(
    modules: Sequence[TargetModule], blocks: Sequence[Block], extras: Set[str]
) -> list[Matches]:
    """Return what one reading has for each module."""
    parts = []
    for module, statements in zip(modules, route(blocks, modules), strict=True):
        for index, each in enumerate(statements):
            if isinstance(each.content, Snippet):
                statements[index] = replace(each, content=with_own_type_names(each.content, module))
        symbols = SymbolTable(statements, module)
        restored = with_names_restored(symbols, module, modules)
        parts.append(match(restored or symbols, module, extras))
        if restored:
            parts[-1].repairs.append("gave a renamed definition its name back")
    return parts


def _listed(targets: Iterable[Target]) -> str:
    return first_few(dict.fromkeys(f"`{target.name}`" for target in targets), 20)
