"""Finds where something new would go, for a test that reaches its code by a text such as a URL.

No name leads there and no line of it has run. But its neighbours are declared with the same pieces
of text, and tests that use those pieces enter the project through them.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.discovery.faults.clues import Clue, FailingTest, clue
from pytest_execugraph.discovery.faults.code import ProjectCode, place_in
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.references import find_references
from pytest_execugraph.source.syntax import FunctionNode
from pytest_execugraph.source.words import stems

# What a test was given, as opposed to what it expected: HTTP's and command lines' "no such thing".
_NOT_THERE = re.compile(
    r"assert 40[45] (==|in)|\b40[45] != |Response\b[^>\n]*\b40[45]\b"
    r"|Method Not Allowed|'Not Found'|NoReverseMatch|[Nn]o such command|invalid choice"
)
_PIECE = re.compile(r"[A-Za-z][\w-]+")
_SLOT = re.compile(r"<[^>]*>|\{[^}]*\}|\?.*")
_SURE, _UNSURE = 0.95, 0.25
_DECLARATION, _NEIGHBOUR, _USED = 0.6, 0.5, 0.1
_MOST_PLACES = 3
_MOST_SIBLINGS = 50


class PlaceFinder:
    """``results`` are those of the tests that may guide the search."""

    def __init__(self, code: ProjectCode, results: Mapping[str, TestResult]) -> None:
        self._code = code
        self._results = results
        self._declared: dict[SourceModule, dict[Definition, set[str]]] = {}
        self._entries: dict[str, list[Definition]] = {}

    def asks_for_something_new(self, test: FailingTest) -> bool:
        """Return True if a test was told that there is no such thing, or its path ran nothing."""
        if test.frames or test.result.error.miscalled:
            return False
        if _NOT_THERE.search(test.result.message):
            return True
        return not test.result.lines and any("/" in text for text in self._texts(test.own_code))

    def clues(self, test: FailingTest) -> list[Clue]:
        """Return the likeliest modules, and the declarations and neighbours that point there."""
        is_new = self.asks_for_something_new(test)
        texts = self._texts(test.own_code)
        paths = [text for text in texts if "/" in text]
        if not (is_new or paths or not test.result.lines):
            return []
        # The request that failed says more than those that prepared it.
        failing = [text for _, found in test.failing_statements for text in found.strings]
        pieces = _pieces(text for text in failing if "/" in text) or _pieces(paths or texts)
        declarations = self._declarations(test, pieces)
        neighbours = self._neighbours(test, pieces)
        if is_new:
            for table, share in self._tables(test, neighbours).items():
                declarations[table] = max(declarations.get(table, 0.0), share)
        votes = self._votes(test, pieces, declarations, neighbours, guess=is_new)
        top = _SURE if is_new else _UNSURE
        found = []
        for outline, vote in votes.most_common(_MOST_PLACES):
            own = [each for each in declarations if each.outline is outline]
            found.append(self._place(outline, top * vote / max(votes.values()), own, pieces))
        for outline, _ in votes.most_common(1) if is_new else ():
            # New code may need a new service, schema or field as well.
            for used in self._used_by(outline):
                found.append(Clue(place_in(used), _USED, f"{outline.name} uses it"))
        ran = set(self._functions_in(test.result))
        for each, share in declarations.items():
            # A request that never got to its function was judged by what that declares, such as a
            # schema. So was one that ran no code at all.
            was_missed = each.kind == "function" and not ran.intersection(declarations)
            weight = (_SURE if was_missed or not ran else top) * _DECLARATION * share**2
            found.append(clue(each, weight, "it declares something like what the test asks for"))
        for each, share in neighbours.items() if is_new else ():
            found.append(clue(each, _NEIGHBOUR * share, "similar tests enter the project here"))
        return found

    def _place(
        self, outline: SourceModule, weight: float, own: Sequence[Definition], pieces: set[str]
    ) -> Clue:
        """Return the clue to a module, given its ``own`` declarations that match the test."""
        declared = set().union(*(self._declared_in(outline)[each] for each in own))
        matched = ", ".join(map(repr, sorted(declared & pieces)))
        why = f"it declares {matched}" if matched else "what similar tests use is here"
        lines = tuple(each.node.lineno for each in own if not each.name)
        return Clue(place_in(outline), weight, f"a place for something new: {why}", None, lines)

    def _votes(
        self,
        test: FailingTest,
        pieces: set[str],
        declarations: Mapping[Definition, float],
        neighbours: Mapping[Definition, float],
        *,
        guess: bool,
    ) -> "Counter[SourceModule]":
        """Add up, for each module, the best of each kind of evidence."""
        named: dict[Definition, float] = {}
        for declaration, share in declarations.items():
            # A table of routes names the code that serves them.
            if declaration.kind != "function":
                for each in self._code.scan.names.links(declaration).definitions:
                    if each.kind in ("function", "class") and self._code.may_change(each.outline):
                        named[each] = max(named.get(each, 0.0), share)
        votes: dict[SourceModule, float] = defaultdict(float)
        for evidence in (declarations, named, neighbours):
            best: dict[SourceModule, float] = defaultdict(float)
            for definition, share in evidence.items():
                best[definition.outline] = max(best[definition.outline], share)
            for outline in sorted(best, key=lambda outline: outline.name):
                votes[outline] += best[outline]
        about = stems(" ".join([*pieces, *test.case.function, test.case.path.stem]))
        for outline in test.loaded if guess else list(votes):
            if own := stems(" ".join(outline.name.split(".")[-2:])) & about:
                votes[outline] += len(own) / (2 if outline.top else 20)
        return Counter(votes)

    def _declarations(self, test: FailingTest, pieces: set[str]) -> dict[Definition, float]:
        """Return the declarations that have pieces of the test's text. Rare pieces count most."""
        having = defaultdict(list)
        for outline in test.loaded:
            for definition, own in self._declared_in(outline).items():
                for piece in sorted(own & pieces):
                    having[piece].append(definition)
        found: dict[Definition, float] = defaultdict(float)
        for definitions in having.values():
            modules = len({each.outline for each in definitions})
            for each in definitions:
                found[each] += (1.0 if self._is_wiring(each) else 0.4) / modules
        return _scaled(found)

    def _tables(
        self, test: FailingTest, neighbours: Mapping[Definition, float]
    ) -> dict[Definition, float]:
        """Return the top-level statements that join a text to one of the neighbours."""
        shares: dict[Definition, float] = defaultdict(float)
        for each, share in neighbours.items():
            shares[each.top_level] = max(shares[each.top_level], share)
        found = {}
        for outline in test.loaded:
            for each in outline.top:
                if each.kind in ("variable", "statement") and self._declared_in(outline)[each]:
                    named = self._code.scan.names.links(each).definitions & shares.keys()
                    if named:
                        found[each] = max(shares[neighbour] for neighbour in named)
        return found

    def _used_by(self, outline: SourceModule) -> list[SourceModule]:
        """Return the other modules whose definitions a module names."""
        links = self._code.scan.names.links
        used = {other.outline for each in outline.definitions for other in links(each).definitions}
        return sorted(filter(self._code.may_change, used - {outline}), key=lambda each: each.name)

    def _is_wiring(self, declaration: Definition) -> bool:
        """Return True if it has a path or joins a text to code, unlike the name of an SQL table."""
        if declaration.kind == "function" or any("/" in s for s in declaration.references.strings):
            return True
        return declaration.kind != "class" and bool(
            self._code.scan.names.links(declaration).definitions
        )

    def _declared_in(self, outline: SourceModule) -> dict[Definition, set[str]]:
        """Return the pieces of text in each top-level statement, class body and decorator."""
        if outline not in self._declared:
            self._declared[outline] = {each: _declared_by(each) for each in outline.definitions}
        return self._declared[outline]

    def _neighbours(self, test: FailingTest, pieces: set[str]) -> dict[Definition, float]:
        """Return the functions through which this test and similar ones enter the project."""
        likeness = {test.case.id: 0.5}
        for sibling, (path, own) in self._passing.items():
            shared = sum(1 / self._uses[piece] for piece in own & pieces)
            if like := shared + (0.1 if path == test.case.path else 0.0):
                likeness[sibling] = like
        found: dict[Definition, float] = defaultdict(float)
        for sibling in sorted(likeness, key=lambda each: -likeness[each])[:_MOST_SIBLINGS]:
            for function in self._entries_of(sibling):
                # What every request passes through, such as a database session, has no decorator.
                found[function] += likeness[sibling] * (1.0 if function.decorators else 0.5)
        return _scaled(found)

    def _entries_of(self, test: str) -> list[Definition]:
        """Return the functions that a test ran, and that neither it nor they call by name."""
        if test not in self._entries:
            scan, result = self._code.scan, self._results.get(test)
            ran = list(self._functions_in(result)) if result else []
            case = scan.case(test)
            callers = [*ran, *(scan.seeds(case) if case else ())]
            called = set().union(*(scan.names.links(each).definitions - {each} for each in callers))
            attributes = set().union(*(scan.names.links(each).attributes for each in ran))
            self._entries[test] = [
                each
                for each in ran
                if each not in called and each.name not in attributes and each.name[:2] != "__"
            ]
        return self._entries[test]

    def _functions_in(self, result: TestResult) -> Iterator[Definition]:
        for path, lines in sorted(result.lines.items()):
            if outline := self._code.module(path):
                found = (self._code.definition_at(outline, line) for line in sorted(lines))
                yield from filter(None, dict.fromkeys(found))

    def _texts(self, own_code: Sequence[Definition]) -> list[str]:
        """Return the strings in a test, and in the helpers and constants that it names."""
        scan = self._code.scan
        named = set().union(*(scan.names.links(each).definitions for each in own_code))
        helpers = (each for each in named if each.outline in scan.test_code)
        code = [*own_code, *(each for each in helpers if "fixture" not in each.decorator_words)]
        return [text for each in code for text in each.references.strings]

    @cached_property
    def _passing(self) -> dict[str, tuple[object, set[str]]]:
        """The file of each passing test that ran some code, and the pieces of its texts."""
        scan, found = self._code.scan, {}
        for test, result in self._results.items():
            if result.status == "passed" and result.lines and (case := scan.case(test)):
                texts = self._texts(scan.seeds(case)[:1])
                found[test] = case.path, _pieces([text for text in texts if "/" in text] or texts)
        return dict(found)

    @cached_property
    def _uses(self) -> "Counter[str]":
        return Counter(piece for _, pieces in self._passing.values() for piece in pieces)


def _declared_by(definition: Definition) -> set[str]:
    node, texts = definition.node, definition.references.strings
    if isinstance(node, FunctionNode):
        # A function may also declare routes inside, as an application's factory does.
        paths = [text for text in texts if text.startswith("/")]
        texts = [*find_references(node.decorator_list).strings, *paths]
        # A decorator may make a route or a command of the function's own name.
        texts += [node.name.replace("_", "-"), node.name] if node.decorator_list else []
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return set()
    return _pieces(texts)


def _pieces(texts: Iterable[str]) -> set[str]:
    """Return the fixed parts of paths and the like: ``/users/{id}/ban`` has users and ban."""
    single_words = (_SLOT.sub("/", text) for text in texts if " " not in text)
    return {
        piece
        for text in single_words
        for piece in re.split("[/:^$]", text)
        if _PIECE.fullmatch(piece)
    }


def _scaled(weights: Mapping[Definition, float]) -> dict[Definition, float]:
    largest = max(weights.values(), default=1.0)
    return {definition: weight / largest for definition, weight in weights.items()}
