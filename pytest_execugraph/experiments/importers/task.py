"""One problem of a benchmark, in the form that every importer produces."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pytest_execugraph.experiments.importers.records import BadRecordError, DatasetRecord

_ID_CHARACTERS = 80


class PassedOverError(Exception):
    """A sound record cannot become a problem. The message completes "Passed over N problems"."""


@dataclass(frozen=True)
class Task:
    """The sources of one problem: its stub, its solution, and the parts of its test file."""

    module: str  # the stub's module, which is also the problem's id
    target: str  # the name to be written, such as "main" or "Solution.modes". Empty for all stubs
    stub: str  # the module's source. In QuixBugs, it has a bug and no stub
    reference: str | None  # the dataset's solution
    imports: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()  # helpers and fixtures
    tests: tuple[str, ...] = ()  # the body of each visible test
    holdout: str | None = None  # the body of the holdout test
    marker: str | None = None  # for every test
    judge: str | None = None  # the module in suite_files/ that the tests import
    cases: str | None = None  # bulk data for the judge, which goes to a file of its own
    folder: str = ""  # where in the suite its files go, with a slash at the end
    rewritten: tuple[str, ...] = ()  # finished definitions that are to be written anew
    files: Mapping[str, str] = field(default_factory=dict)  # the text of further files, by name
    context: str | None = None  # the one of those files that goes into prompts
    note: str | None = None  # for the user. It completes "Imported N problems"

    @property
    def cases_file(self) -> str:
        return f"{self.module}.cases.json"


def short_id(family: str, name: str) -> str:
    """Return an id without its benchmark: ``12`` for ``HumanEval/12`` and for ``humaneval_12``.

    Only letters and digits survive, so that an id cannot lead out of the suite's folder.
    """
    words = re.findall(r"[a-z0-9]+", name.lower())
    return "_".join(words[1:] if words[:1] == [family] else words)


def module_name(family: str, record: DatasetRecord, field: str) -> str:
    """Return the module for a record's id: ``humaneval_12`` for ``HumanEval/12``."""
    given = record.fields.get(field)
    if given is None:
        raise BadRecordError(f"{field!r} is missing")
    if isinstance(given, float) and given.is_integer():
        given = int(given)
    name = short_id(family, str(given)) if type(given) in (str, int) else ""
    if not 0 < len(name) <= _ID_CHARACTERS:
        raise BadRecordError(
            f"{field!r} must have 1 to {_ID_CHARACTERS} letters or digits, not {given!r:.40}"
        )
    return f"{family}_{name}"


def render_tests(task: Task, *, hide_tests: bool) -> str:
    """Return the source of a task's test file."""
    marks = [f"pytest.mark.{task.marker}"] if task.marker else []
    if hide_tests or task.context:
        marks.append(_synthesize_marker(task, hide_tests=hide_tests))
    blocks = [f"pytestmark = [{', '.join(marks)}]"] if marks else []
    blocks += task.definitions
    blocks += [_test_function(f"test_{number}", body) for number, body in enumerate(task.tests, 1)]
    if task.holdout:
        blocks.append("@pytest.mark.holdout\n" + _test_function("test_extra_cases", task.holdout))
    imports = {*task.imports, *(["import pytest"] if marks or task.holdout else [])}
    ordered = sorted(imports, key=lambda line: (line.startswith("from "), line))
    return "\n\n\n".join(["\n".join(ordered), *blocks]) + "\n"


def _synthesize_marker(task: Task, *, hide_tests: bool) -> str:
    specs = [f"{task.module}:{task.target}" if task.target else task.module]
    specs += [f"{task.module}:{name}" for name in task.rewritten]
    arguments = [f'"{spec}"' for spec in specs]
    if task.context:
        arguments.append(f'context=["{task.folder}{task.context}"]')
    if hide_tests:
        arguments.append("show_tests=False")
    return f"pytest.mark.synthesize({', '.join(arguments)})"


def _test_function(name: str, body: str) -> str:
    lines = [line and f"    {line}" for line in body.split("\n")]
    return "\n".join([f"def {name}():", *lines])
