"""What one failure says by itself: its traceback, its error, and the names in its test."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.faults.code import ProjectCode, target_of
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.references import References, find_references
from pytest_execugraph.source.resolver import Links
from pytest_execugraph.source.syntax import parse
from pytest_execugraph.source.text.encoding import decode

# A clue of this weight names the cause, whatever lines the test ran.
DECISIVE = 0.9
_RAISED_HERE, _CALLER, _EACH_FRAME_OUT = 0.6, 0.15, 0.8
_LACKS_A_MEMBER, _IN_THE_MESSAGE = 0.6, 0.3
_CALLER_OF_MISCALLED = 0.15
_IN_THE_FAILING_LINE, _IN_THE_TEST = 0.2, 0.1
_VALUE = re.compile(r"'([^']+)'|\b(\d[\d.]{2,})\b")
_MOST_VALUES = 10
_NEW_ARGUMENT = re.compile(r"unexpected keyword arguments?:? '(\w+)'")


@dataclass(frozen=True)
class Clue:
    """One reason to suspect some code. ``weight`` is from 0 to 1."""

    target: Target
    weight: float
    reason: str
    # None for a module as a place. Otherwise what it reads is suspected too.
    definition: Definition | None = None
    lines: tuple[int, ...] = ()


def clue(definition: Definition, weight: float, reason: str, *lines: int) -> Clue:
    return Clue(target_of(definition), weight, reason, definition, lines)


class FailingTest:
    """A test with its result, and the source that goes with them."""

    def __init__(self, code: ProjectCode, case: CollectedTest, result: TestResult) -> None:
        self.code = code
        self.case = case
        self.result = result

    @cached_property
    def frames(self) -> list[tuple[Definition, int]]:
        """The traceback's lines in code that may change, outermost first."""
        found = []
        for frame in self.result.traceback:
            outline = self.code.module(frame.path)
            if outline and (definition := self.code.definition_at(outline, frame.line)):
                found.append((definition, frame.line))
        return found

    @cached_property
    def loaded(self) -> list[SourceModule]:
        """The modules that may change, of those that were loaded when it ran."""
        paths = sorted({*self.result.lines_on_import, *self.result.lines})
        return list(filter(None, map(self.code.module, paths)))

    @cached_property
    def own_code(self) -> list[Definition]:
        """The test's function. For a doctest, all its examples."""
        seeds = [] if self.case.whole_file else self.code.scan.seeds(self.case)
        return seeds[:1] if self.case.function else seeds

    @cached_property
    def failing_statements(self) -> list[tuple[Definition, References]]:
        """What the traceback's statements in test code mention, each with its definition."""
        index, found = self.code.scan.index, []
        for frame in self.result.traceback:
            file = index.layout.root / frame.path
            is_test_code = not self.code.module(frame.path) and file.is_file()
            outline = index.file(file) if is_test_code else None
            if outline and (definition := self.code.definition_at(outline, frame.line)):
                found.append((definition, _references_at(outline.content or b"", frame.line)))
        return found

    @cached_property
    def clues(self) -> list[Clue]:
        return [*self._from_traceback(), *self._from_error(), *self._from_names()]

    @cached_property
    def unexpected_values(self) -> list[str]:
        """The texts and longer numbers in a failed assertion, less those that the test spells."""
        if self.result.error.type_name != "AssertionError":
            return []
        own = {str(value) for each in self.own_code for value in each.references.literals}
        found = _VALUE.findall(self.result.message.partition("\n")[0])[:_MOST_VALUES]
        return [value for value in dict.fromkeys(map("".join, found)) if value not in own]

    @property
    def involves_the_code(self) -> bool:
        """Whether the error came from the project's code, or from a line that names some."""
        return bool(self.frames) or any(each.weight >= _IN_THE_FAILING_LINE for each in self.clues)

    def causes(self) -> Iterator[object]:
        """Yield keys that only failures with the same cause share."""
        if self.frames:
            definition, line = self.frames[-1]
            # Where the clock stops in an endless loop is chance.
            yield definition, None if self.result.timed_out else line, self.result.error.type_name
        yield from (each.target for each in self.clues if each.weight >= DECISIVE)
        yield from _NEW_ARGUMENT.findall(self.result.message)
        error = self.result.error
        # Anything may turn out to be None.
        if error.missing_names and "NoneType" not in error.classes:
            yield error.classes, error.missing_names

    def _from_traceback(self) -> Iterator[Clue]:
        weight = _CALLER
        for depth, (definition, line) in enumerate(reversed(self.frames)):
            if self.result.timed_out:
                yield clue(definition, weight, "it was running when the time ran out")
            elif depth == 0:
                ending = self.result.error.type_name or "an error"
                yield clue(definition, _RAISED_HERE, f"line {line} raised {ending}", line)
            else:
                yield clue(definition, weight, f"line {line} is in the traceback", line)
            weight *= _EACH_FRAME_OUT if depth else 1

    def _from_error(self) -> Iterator[Clue]:
        error = self.result.error
        for name in error.miscalled:
            for definition in self._called(name):
                # The call may as well be wrong, unless a test makes it.
                weight = _RAISED_HERE if self.frames else DECISIVE
                yield clue(definition, weight, "a call does not fit its signature")
                for caller in self._callers(definition):
                    yield clue(caller, _CALLER_OF_MISCALLED, f"it calls {definition.qualified}")
        lacking = ", ".join(f"`{name}`" for name in error.missing_names[:1]) or "a method"
        for name in (*error.classes, *error.abstract_classes, *error.unsupported):
            for owner in self._named(name):
                for definition in (*owner.members.get("__init__", ()), owner):
                    yield clue(definition, _LACKS_A_MEMBER, f"{name} lacks {lacking}")
        # A library's own words, as in "1 validation error for Contact".
        headline = "" if error.type_name == "AssertionError" else self.result.message
        for name in dict.fromkeys(re.findall(r"\b[A-Z]\w+", headline.partition("\n")[0])):
            for owner in self._named(name) if name != error.type_name else ():
                yield clue(owner, _IN_THE_MESSAGE, "the error names it")

    def _from_names(self) -> Iterator[Clue]:
        names = self.code.scan.names
        failing = Links()
        for where, references in self.failing_statements:
            for chain in references.chains:
                names.follow(chain, where, failing)
        named = failing.definitions.union(*(names.links(own).definitions for own in self.own_code))
        for definition in sorted(named, key=lambda d: (d.outline.name, d.node.lineno)):
            if not self.code.may_change(definition.outline):
                continue
            if definition in failing.definitions:
                yield clue(definition, _IN_THE_FAILING_LINE, "the failing line names it")
            else:
                yield clue(definition, _IN_THE_TEST, "the test names it")

    def _callers(self, called: Definition) -> Iterator[Definition]:
        """Yield the loaded functions that name a definition, and may have to follow its change."""
        links = self.code.scan.names.links
        for outline in self.loaded:
            if called.top_level.name.encode() in (outline.content or b""):
                functions = (each for each in outline.definitions if each.kind == "function")
                yield from (each for each in functions if called in links(each).definitions)

    def _called(self, name: str) -> list[Definition]:
        """Return what has the signature of a callable. A generated one comes from its class."""
        owner = name.removesuffix(".__init__").removesuffix(".__new__")
        return self._named(name) or self._named(owner)

    def _named(self, name: str) -> list[Definition]:
        """Return the definitions of a qualified name: those that the test can reach, if any."""
        scan, found = self.code.scan, []
        for outline in self.loaded:
            found += scan.definition(outline.name, name)[-1:]
        if len(found) > 1:
            return [each for each in found if each in scan.reach(self.case).definitions] or found
        return found


def _references_at(content: bytes, line: int) -> References:
    """Return what the innermost statement on a line mentions."""
    for statement in reversed(_statements(content)):
        decorators = getattr(statement, "decorator_list", [])
        first = decorators[0].lineno if decorators else statement.lineno
        if first <= line <= (statement.end_lineno or first):
            is_definition = isinstance(statement, (ast.FunctionDef, ast.ClassDef))
            return find_references(decorators if is_definition else [statement])
    return References()


@lru_cache(maxsize=16)
def _statements(content: bytes) -> list[ast.stmt]:
    """Return a file's statements, the outer before the inner. An outline has dropped most."""
    found = list(parse(decode(content)).body)
    for statement in found:  # the list grows as it is walked
        for holder in (statement, *getattr(statement, "handlers", ())):
            for branch in ("body", "orelse", "finalbody"):
                found += getattr(holder, branch, ())
    return found
