"""Chooses what a colleague would read before writing the targets, and ranks it."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from pytest_execugraph.base import limits
from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.files import read_text
from pytest_execugraph.base.problem import Module, Problem, Target
from pytest_execugraph.discovery import excerpts
from pytest_execugraph.discovery.cases import Case
from pytest_execugraph.discovery.facts import gather
from pytest_execugraph.discovery.outline import Definition, Outline, walk
from pytest_execugraph.discovery.survey import Survey

_FIRST_TESTS = 3
_EXAMPLE_BODIES = 2


class Rank(IntEnum):
    TASK = 0
    ESSENTIAL = 1
    ASKED_FOR = 2
    NEARBY = 3
    CALLABLE = 4
    EXTRA = 5


@dataclass(frozen=True)
class Piece:
    """Text for one place in one section. A later piece for the same place replaces it.

    ``within`` are the headers of the classes around it.
    """

    section: str
    place: tuple[str, int]
    rank: Rank
    text: str
    within: tuple["Piece", ...] = ()


@dataclass(frozen=True)
class Material:
    """``openings`` has the header and docstring of each function target, within its class.

    If a lone target's opening can stand for the task, ``preamble`` has the imports to put before
    it, and ``in_opening`` the pieces that then say nothing more.
    """

    pieces: list[Piece]
    openings: dict[Target, str]
    preamble: str | None
    in_opening: frozenset[Piece]
    test_literals: frozenset[object]


def collect_material(
    survey: Survey, problem: Problem, visible: Sequence[Case], hidden: Sequence[Case]
) -> Material:
    marks = [mark for case in visible for mark in case.marks]
    definitions = {
        target: definition
        for target in problem.targets
        for definition in survey.definition(target.module, target.name)
        if definition.node.lineno == target.line
    }
    pieces: list[Piece] = []
    for module in problem.modules:
        outline = survey.index.module(module.name)
        if isinstance(outline, Outline):
            pieces += _module_pieces(survey, module, outline, list(definitions.values()))
            pieces += _imported_signatures(survey, outline, problem, Rank.CALLABLE)
    pieces += (
        _context(survey, name) for name in dict.fromkeys(n for m in marks for n in m.context)
    )
    tests = list(_test_pieces(survey, visible, hidden))
    if shows_tests := all(mark.show_tests for mark in marks):
        pieces += tests
        for outline in dict.fromkeys(o for case in visible for o in survey.outlines[case][:1]):
            pieces += _imported_signatures(survey, outline, problem, Rank.EXTRA)
    openings = {
        target: "".join(f"{p.text}\n" for p in _headers(d, "", bare=True))
        + excerpts.opening(d)
        + "\n"
        for target, d in definitions.items()
        if d.kind != "variable"
    }
    # Beside tests, a stub that is left out of the prompt is followed less closely.
    alone = len(problem.targets) == len(openings) == 1 and not shows_tests
    told = excerpts.lone_stub(*definitions.values()) if alone else []
    imports = "".join(f"{definition.text}\n" for definition in told[:-1])
    preamble = (imports and f"{imports}\n\n") if told else None
    places = set(map(_place, told))
    in_opening = frozenset(p for p in pieces if p.place in places)
    reached = {seed for case in visible for seed in survey.reach(case).definitions}
    test_code = walk(seed for seed in reached if seed.outline in survey.test_code)
    literals = frozenset(value for definition in test_code for value in definition.facts.literals)
    return Material(pieces, openings, preamble, in_opening, literals)


def _module_pieces(
    survey: Survey, module: Module, outline: Outline, targets: Sequence[Definition]
) -> Iterator[Piece]:
    section = f"Module `{module.name}`"
    own = [target for target in targets if target.outline is outline]
    owners = {target.parent for target in own}
    for target in module.targets:
        if target.kind == "missing" and "." in target.name:
            owner = survey.definition(module.name, target.name.rpartition(".")[0])[-1]
            owners.add(owner)
            yield _piece(owner, section, Rank.TASK, excerpts.opening(owner))
    mentioned = set(re.findall(r"\w+", " ".join(target.text for target in own)))
    anchor = own[0].node.lineno if own else outline.top[-1].node.lineno if outline.top else 0
    examples = 0
    for definition in sorted(outline.definitions, key=lambda d: abs(d.node.lineno - anchor)):
        node = definition.node
        related = definition.parent in owners and definition.parent is not None
        rank = Rank.NEARBY if related or not definition.parent else Rank.CALLABLE
        rank = Rank.ESSENTIAL if definition.name in mentioned else rank
        if definition in own:
            yield _piece(definition, section, Rank.TASK, excerpts.as_task(definition))
        elif any(ancestor in own for ancestor in _ancestors(definition)):
            continue
        elif definition.kind == "class":
            rank = Rank.ESSENTIAL if definition in owners else rank
            yield _piece(
                definition, section, rank, excerpts.clip(excerpts.class_summary(definition))
            )
        elif definition.kind == "function":
            if definition.name in ("__init__", "__post_init__"):
                rank = Rank.ESSENTIAL if related else rank
                yield _piece(definition, section, rank, excerpts.clip(definition.text))
            elif definition not in survey.stubs or survey.stubs[definition].excuse:
                yield _piece(definition, section, rank, excerpts.signature(definition))
                # A neighbour's body shows the house style, and how the class's state is used.
                if examples < _EXAMPLE_BODIES and (related or None in owners):
                    examples += 1
                    yield _piece(definition, section, Rank.CALLABLE, excerpts.clip(definition.text))
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            yield _piece(definition, section, Rank.ESSENTIAL, definition.text)
        elif definition.kind == "variable":
            yield _piece(definition, section, rank, excerpts.clip(definition.text, 400))
        elif definition is outline.top[0] and ast.get_docstring(outline.tree):
            yield _piece(definition, section, Rank.NEARBY, excerpts.clip(definition.text))


def _imported_signatures(
    survey: Survey, importer: Outline, problem: Problem, rank: Rank
) -> Iterator[Piece]:
    """Only signatures and fields: a body elsewhere may be the reference that a test compares to."""
    for entry, _ in importer.imports:
        value = survey.names.imported(importer, entry)
        found = value.top if isinstance(value, Outline) else [value]
        for definition in found:
            if (
                not isinstance(definition, Definition)
                or definition.outline in survey.test_code
                or any(module.name == definition.outline.name for module in problem.modules)
                or (isinstance(value, Outline) and definition.name.startswith("_"))
            ):
                continue
            section = f"Already written, in `{definition.outline.name}`"
            if definition.kind == "function":
                yield _piece(definition, section, rank, excerpts.signature(definition))
            elif definition.kind == "class":
                yield _piece(
                    definition, section, rank, excerpts.clip(excerpts.class_summary(definition))
                )
                for member in definition.children():
                    public = not member.name.startswith("_") or member.name == "__init__"
                    if member.kind == "function" and public:
                        yield _piece(member, section, rank, excerpts.signature(member))


def _context(survey: Survey, name: str) -> Piece:
    root = survey.index.layout.root
    path = root / name.replace("\\", "/")
    if not path.resolve().is_relative_to(root.resolve()):
        raise UsageError(f"context file {name} is outside the root directory {root}. Copy it in")
    text = read_text(path, "context file", limits.SOURCE_BYTES).strip("\n")
    return Piece(f"File `{name}`", (name, 0), Rank.ASKED_FOR, text)


def _test_pieces(
    survey: Survey, visible: Sequence[Case], hidden: Sequence[Case]
) -> Iterator[Piece]:
    secret = {seed for case in hidden if not case.whole_file for seed in survey.seeds(case)[:1]}
    by_test: dict[Definition, list[Case]] = {}
    for case in visible:
        seeds = survey.seeds(case)
        if case.examples is not None:
            if case.path.suffix != ".py":
                yield Piece("Tests", (case.id, 0), Rank.NEARBY, excerpts.clip(case.examples))
        elif case.whole_file:
            for seed in seeds:
                marked = any("holdout" in d.text for d in (seed, *_ancestors(seed)))
                if seed.name.startswith("test") and seed.kind == "function" and not marked:
                    by_test[seed] = []
        elif seeds and seeds[0].name == case.function[-1]:
            by_test.setdefault(seeds[0], []).append(case)
    for position, (test, cases) in enumerate(_varied_first(by_test, survey)):
        rank = Rank.ESSENTIAL if position < _FIRST_TESTS else Rank.EXTRA
        # Some of its parameters are held out, and any decorator might lead to them.
        bare = test in secret
        examples = "".join(f"# with {c.parameters()}\n" for c in cases[:5] if bare)
        examples = textwrap.indent(examples, " " * test.node.col_offset)
        yield _piece(test, "Tests", rank, excerpts.clip(examples + excerpts.body(test, bare)))
        stack = [*(survey.seeds(cases[0])[1:] if cases else ()), test]
        seen = {test}
        for helper in stack:
            if (
                helper not in seen
                and helper not in secret
                and "holdout" not in excerpts.body(helper, bare)
            ):
                text = (
                    excerpts.class_summary(helper)
                    if helper.kind == "class"
                    else excerpts.body(helper, bare)
                )
                yield _piece(helper, "Tests", max(rank, Rank.NEARBY), excerpts.clip(text))
            elif helper is not test:
                continue
            seen.add(helper)
            stack += (d for d in _uses(survey, helper, bare) if d not in seen)


def _varied_first(
    by_test: dict[Definition, list[Case]], survey: Survey
) -> list[tuple[Definition, list[Case]]]:
    """Tests that bring a new name first, so that every target gets an example."""
    seen: set[object] = set()
    fresh: list[tuple[Definition, list[Case]]] = []
    rest: list[tuple[Definition, list[Case]]] = []
    for test, cases in by_test.items():
        links = survey.names.links(test)
        stubs = {*links.missing, *(d for d in links.definitions if d in survey.stubs)}
        (rest if stubs <= seen else fresh).append((test, cases))
        seen |= stubs
    return fresh + rest


def _uses(survey: Survey, definition: Definition, bare: bool) -> list[Definition]:
    """The test code that a test, fixture or fake refers to."""
    used = survey.names.links(definition).definitions - {definition.parent}
    if bare and definition.decorators:
        inside = {chain[0] for chain in gather(getattr(definition.node, "body", ())).chains}
        used = {other for other in used if other.name in inside or other.parent}
    if definition.kind == "class" and not definition.name.lower().startswith("test"):
        used |= set(definition.children())
    tests = (d for d in used if d.outline in survey.test_code and not d.name.startswith("test"))
    return sorted(tests, key=lambda d: (d.outline.path, d.first_line))


def _piece(definition: Definition, section: str, rank: Rank, text: str) -> Piece:
    return Piece(section, _place(definition), rank, text, _headers(definition, section, bare=False))


def _place(definition: Definition) -> tuple[str, int]:
    return str(definition.outline.path), definition.node.lineno


def _ancestors(definition: Definition) -> list[Definition]:
    return [*_ancestors(definition.parent), definition.parent] if definition.parent else []


def _headers(definition: Definition, section: str, *, bare: bool) -> tuple[Piece, ...]:
    return tuple(
        Piece(
            section,
            _place(owner),
            Rank.TASK,
            f"{' ' * owner.node.col_offset}class {owner.name}:" if bare else excerpts.header(owner),
        )
        for owner in _ancestors(definition)
    )
