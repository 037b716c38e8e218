"""Turns the arguments of ``synthesize`` markers into targets."""

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.discovery.collected_tests import CollectedTest
from pytest_execugraph.discovery.suite_index import SuiteIndex
from pytest_execugraph.discovery.unwritten import Stubs, may_be_needed
from pytest_execugraph.source.module import SourceModule
from pytest_execugraph.source.project import MissingModule
from pytest_execugraph.source.stubs import is_placeholder


def resolve_markers(
    suite: SuiteIndex, stubs: Stubs, missing: set[Target], case: CollectedTest
) -> set[Target]:
    """Return the targets that a test's markers name. Raise UsageError if one cannot be a target."""
    targets: set[Target] = set()
    for spec in case.marked_specs:
        module, _, name = spec.partition(":")
        outline = suite.index.module(module)
        where = f"{case.id}: synthesize({spec!r})"
        if outline is None or outline in suite.test_code:
            raise UsageError(
                f"{where} names a library, a test file or a file that cannot be read. A target"
                f" must be in the project's own Python source, under {suite.index.layout.root}"
            )
        if name:
            targets.update(targets_for_name(suite, stubs, module, name, where))
            continue
        own_stubs = (stub for stub in stubs.values() if stub.definition.outline is outline)
        unwritten = [stub.target for stub in own_stubs if may_be_needed(suite, stub)]
        unwritten += (target for target in missing if target.module == module)
        if not unwritten and isinstance(outline, MissingModule):
            unwritten = [Target(module, "", "missing")]
        targets.update(unwritten)
    return targets


def targets_for_name(
    suite: SuiteIndex, stubs: Stubs, module: str, name: str, where: str
) -> list[Target]:
    """Return the targets for ``module:name``. ``where`` starts the message of an error."""
    found = [d for d in suite.definition(module, name) if "overload" not in d.decorator_words]
    if not found:
        owner, outline = name.rpartition(".")[0], suite.index.module(module)
        if owner and not any(d.kind == "class" for d in suite.definition(module, owner)):
            raise UsageError(f"{where}: {module} has no class {owner}. Name the class instead")
        if isinstance(outline, SourceModule) and name in outline.aliases:
            raise UsageError(f"{where}: {module} only imports {name}. Name where it is defined")
        return [Target(module, name, "missing")]
    if found[-1].kind == "statement":
        raise UsageError(
            f"{where}: {name} is not a plain definition at the top of {module}."
            " Name a function, a class or a constant"
        )
    targets = []
    # A property's getter and setter both count. Of anything else, only the last definition does.
    for definition in found if found[-1].kind == "function" else found[-1:]:
        if definition in stubs:
            targets.append(stubs[definition].target)
        elif is_placeholder(definition):
            targets.append(Target(module, name, "constant", definition.node.lineno))
        else:
            targets.append(Target(module, name, "rewrite", definition.node.lineno))
    return targets
