"""Turns a dataset into the files of a suite."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.experiments.importers import quixbugs, suite_files
from pytest_execugraph.experiments.importers.converters import CONVERTERS, apps, explain_mismatch
from pytest_execugraph.experiments.importers.folder import imported_files, write_files
from pytest_execugraph.experiments.importers.records import BadRecordError, read_records
from pytest_execugraph.experiments.importers.task import PassedOverError, Task, render_tests
from pytest_execugraph.reports.wording import count

_REFERENCES = "references.jsonl"
# A user's own file of such a name is kept, and does not stop the import.
_OPTIONAL_FILES = ("pytest.ini", "README.md")
# What QuixBugs has in their place: its bugs need a short timeout, and its credit is another.
_QUIXBUGS_FILES = {"pytest.ini": "quixbugs.ini", "README.md": "quixbugs.md"}


@dataclass(frozen=True)
class ImportSummary:
    """How many problems were written. ``notes`` say what was passed over or kept, and why."""

    problems: int
    notes: tuple[str, ...]


def import_suite(
    kind: str, source: Path, out: Path, hide_tests: bool = False, difficulties: Sequence[str] = ()
) -> ImportSummary:
    """Write the benchmark in ``source`` to ``out``, or raise UsageError and write nothing."""
    _check_options(kind, hide_tests, difficulties)
    notes: list[str] = []
    if kind == quixbugs.KIND:
        tasks = quixbugs.read_tasks(source)
    else:
        tasks, notes = _convert(kind, source, difficulties)
    if not tasks:
        reason = " ".join(notes) or "It has no records."
        raise UsageError(f"{source} has no problem to import. {reason} Check the file and options.")
    # A benchmark and its -plus version share their modules' names, so one replaces the other.
    prefix = kind.removesuffix("-plus") + "_"
    try:
        _check_neighbours(kind, out)
        files = _files(kind, tasks, hide_tests)
        files[_REFERENCES] = _references(tasks, out / _REFERENCES, prefix)
        notes += write_files(out, files, _OPTIONAL_FILES, partial(_problem_of, prefix))
    except OSError as error:
        advice = "Choose another folder."
        raise UsageError(f"Cannot write to {out}: {error.strerror}. {advice}") from None
    return ImportSummary(len(tasks), tuple(notes))


def _check_options(kind: str, hide_tests: bool, difficulties: Sequence[str]) -> None:
    kinds = [*CONVERTERS, quixbugs.KIND]
    if kind not in kinds:
        raise UsageError(f"There is no importer for {kind!r}. Choose from {', '.join(kinds)}.")
    if hide_tests and kind == quixbugs.KIND:
        raise UsageError(
            "Hiding tests takes a marker, which would name the faulty function. "
            f"Import {kind} without --hide-tests."
        )
    if difficulties and kind != "apps":
        raise UsageError(f"Only apps has difficulties. Import {kind} without --difficulty.")
    for level in difficulties:
        if level not in apps.DIFFICULTIES:
            choices = ", ".join(apps.DIFFICULTIES)
            raise UsageError(f"There is no difficulty {level!r}. Choose from {choices}.")


def _check_neighbours(kind: str, out: Path) -> None:
    """Raise UsageError if QuixBugs and another benchmark would share one ``pytest.ini``."""
    for name in imported_files(out):
        is_test = name.startswith("test_") and (out / name).exists()
        if is_test and name.startswith(f"test_{quixbugs.KIND}_") != (kind == quixbugs.KIND):
            raise UsageError(
                f"{out} has another benchmark, and QuixBugs needs a pytest.ini of its own. "
                "Choose another folder."
            )


def _convert(kind: str, source: Path, difficulties: Sequence[str]) -> tuple[list[Task], list[str]]:
    """Return the dataset's tasks, and notes on the records that need a remark."""
    tasks: list[Task] = []
    lines: dict[str, int] = {}  # where each module's record is
    # The records that each remark applies to. A remark is a verb and a reason.
    remarks: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for index, record in enumerate(read_records(source)):
        if index == 0 and (reason := explain_mismatch(kind, record)):
            raise UsageError(f"{source} {reason}")
        try:
            if difficulties and apps.difficulty(record) not in difficulties:
                raise PassedOverError("of another difficulty")
            task = CONVERTERS[kind](record)
            if task.module in lines:
                raise BadRecordError(f"line {lines[task.module]} has the same id, {task.module}")
        except PassedOverError as reason_given:
            remarks["Passed over", str(reason_given)].append(f"line {record.line}")
            continue
        except (BadRecordError, RecursionError) as error:
            raise UsageError(
                f"{source}, line {record.line}: {error}. Mend or remove that {kind} record."
            ) from None
        tasks.append(task)
        lines[task.module] = record.line
        if task.reference is None:
            remarks["Imported", "without a reference solution"].append(task.module)
        if task.note:
            remarks["Imported", task.note].append(task.module)
    notes = []
    for (verb, why), which in remarks.items():
        notes.append(f"{verb} {count(len(which), 'problem')} {why}: {first_few(which)}.")
    return tasks, notes


def _files(kind: str, tasks: list[Task], hide_tests: bool) -> dict[str, bytes]:
    """Return the content of each of the suite's files by name, but for the references."""
    judges = sorted({f"{task.judge}.py" for task in tasks if task.judge})
    copied = {name: name for name in [*_OPTIONAL_FILES, *judges]}
    if kind == quixbugs.KIND:
        copied |= _QUIXBUGS_FILES
    folder = resources.files(suite_files)
    files = {name: (folder / original).read_bytes() for name, original in copied.items()}
    for task in tasks:
        files[f"{task.module}.py"] = task.stub.encode()
        files[f"test_{task.module}.py"] = render_tests(task, hide_tests=hide_tests).encode()
        if task.cases:
            files[task.cases_file] = task.cases.encode()
    return files


def _problem_of(prefix: str, file: str) -> str | None:
    """Return the problem that a file belongs to, or None if it is not of this benchmark."""
    module = file.removeprefix("test_").partition(".")[0]
    return module if module.startswith(prefix) else None


def _references(tasks: list[Task], earlier: Path, prefix: str) -> bytes:
    """Return a replay file of the solutions, after those of other benchmarks in the same folder."""
    # Only lines as an import writes them, so that a stranger's file never looks like this one.
    other = re.compile(rf'{{"problem": "(?!{prefix})(humaneval|mbpp|apps)_'.encode())
    lines = earlier.read_bytes().splitlines() if earlier.is_file() else []
    lines = [line for line in lines if other.match(line)]
    for task in tasks:
        if task.reference:
            lines.append(json.dumps({"problem": task.module, "reply": task.reference}).encode())
    return b"".join(line + b"\n" for line in lines)
