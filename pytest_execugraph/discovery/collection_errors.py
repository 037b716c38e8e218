"""Tells a test file or a conftest that waits for unwritten code from one that is simply broken."""

import traceback
from collections.abc import Callable
from pathlib import Path

from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.static_scan import StaticScan
from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.project import ProjectIndex
from pytest_execugraph.source.references import find_references
from pytest_execugraph.source.resolver import NameResolver
from pytest_execugraph.source.stubs import Stub


class CollectionErrors:
    """Judges the errors that are raised while one project's tests are collected.

    ``may_fix`` says whether existing code may change. It is asked once the options are parsed.
    """

    def __init__(self, index: ProjectIndex, may_fix: Callable[[], bool] = bool) -> None:
        self._index = index
        self._may_fix = may_fix
        self._half_loaded: set[Path] = set()

    def explain(self, file: Path | None, error: BaseException) -> bool:
        """Return True if unwritten code explains the ``error`` that loading a file raised.

        It does if the statement that raised, or one that it builds on, reaches a target. A module
        that has failed in that way may fail in any other when it is imported again. For a fix,
        it is enough that the error came from the project's code, or from a use of it.
        """
        index, errors = self._index, _with_causes(error)
        index.forget_modules()
        suspects = [definition for each in errors for definition in _in_traceback(index, each)]
        paths = {definition.outline.path for definition in suspects}
        if not self._half_loaded.isdisjoint(paths):
            return True
        if (
            self._may_fix()
            and not isinstance(errors[-1], SyntaxError)
            and _use_source(index, suspects)
        ):
            self._half_loaded.update(path for path in paths if not index.is_test_code(path))
            return True
        if isinstance(errors[-1], (ImportError, SyntaxError)):
            return False
        # With --doctest-modules, the file may be the source itself.
        is_source = file in paths and file is not None and not index.is_test_code(file)
        if explained := _reach_a_target(index, None if is_source else file, suspects, errors[-1]):
            self._half_loaded.update(path for path in paths if not index.is_test_code(path))
        return explained


def _with_causes(error: BaseException) -> list[BaseException]:
    """Return an error, followed by those that it was raised from."""
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain


def _use_source(index: ProjectIndex, statements: list[Definition]) -> bool:
    """Return True if any of these is in the project's source, or names a definition there."""
    names = NameResolver(index)
    used = [*statements]
    for statement in map(_part_run_on_import, statements):
        used += names.links(statement).definitions
    return any(not index.is_test_code(each.outline.path) for each in used)


def _reach_a_target(
    index: ProjectIndex, file: Path | None, suspects: list[Definition], error: BaseException
) -> bool:
    # A framework may have loaded the suspects' modules, with no import that leads to them.
    paths = {each.outline.path for each in suspects if not index.is_test_code(each.outline.path)}
    loaded = [module.name for module in map(index.module_at, paths) if module]
    cases = [CollectedTest(id="", path=file, whole_file=True)] if file else []
    scan = StaticScan(index, cases, loaded)
    outline = index.file(file) if file else None
    if outline and not suspects:
        # With no frame in the project, pytest choked on a value: parameters that are None, say.
        suspects = outline.definitions
    reach = scan.reach_from(map(_part_run_on_import, suspects))
    stubs = [stub for each, stub in scan.stubs.items() if each in reach.definitions]
    # No name leads to a nested stub, but the error may have come from what is around it.
    nested = (stub for each, stub in scan.stubs.items() if each.container in reach.definitions)
    stubs += (stub for stub in nested if stub.looks_unfinished)
    called = any(stub.may_be_filled and not _may_be_a_hook(stub, error) for stub in stubs)
    return called or bool(reach.missing) or bool(outline and scan.constants(outline, reach))


def _may_be_a_hook(stub: Stub, error: BaseException) -> bool:
    lacking = [type(error.obj).__name__] if isinstance(error, AttributeError) else []
    has_work = stub.loud or stub.promises_work or stub.drops_state or stub.constructs(lacking)
    return stub.looks_like_a_hook and not has_work


def _in_traceback(index: ProjectIndex, error: BaseException) -> list[Definition]:
    """Return the project's definitions that the error passed through."""
    found: list[Definition] = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        path = Path(frame.f_code.co_filename)  # relative only for the likes of "<frozen ...>"
        if path.is_absolute() and index.owns(path) and (outline := index.file(path)):
            starting = [each for each in outline.definitions if each.first_line <= line]
            found += [each for each in starting if line <= (each.node.end_lineno or 0)]
    return found


def _part_run_on_import(definition: Definition) -> Definition:
    """Cut a test down to its decorators, and a test class to its own body without methods."""
    if not definition.name.lower().startswith("test"):
        return definition
    references = definition.references
    if definition.kind != "class":
        references = find_references(definition.decorators)
    return Definition(definition.outline, None, "statement", "", definition.node, references)
