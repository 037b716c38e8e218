"""Turns a dataset into the files of a suite."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import resources
from pathlib import Path

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.experiments.importers import exercism, quixbugs, suite_files
from pytest_execugraph.experiments.importers.converters import CONVERTERS, apps, explain_mismatch
from pytest_execugraph.experiments.importers.folder import imported_files, write_files
from pytest_execugraph.experiments.importers.records import BadRecordError, read_records
from pytest_execugraph.experiments.importers.selection import select
from pytest_execugraph.experiments.importers.task import PassedOverError, Task, render_tests
from pytest_execugraph.reports.wording import count

# The benchmarks that come as a checkout, and not as a file of records.
_CHECKOUTS = {exercism.KIND: exercism.read_tasks, quixbugs.KIND: quixbugs.read_tasks}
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
    kind: str,
    source: Path,
    out: Path,
    hide_tests: bool = False,
    difficulties: Sequence[str] = (),
    *,
    only: Sequence[str] = (),
    every: int = 1,
) -> ImportSummary:
    """Write the benchmark in ``source`` to ``out``, or raise UsageError and write nothing.

    ``only`` keeps the named problems, and ``every`` then keeps one in so many.
    """
    _check_options(kind, hide_tests, difficulties, every)
    notes: list[str] = []
    if kind in _CHECKOUTS:
        tasks = _CHECKOUTS[kind](source)
    else:
        tasks, notes = _convert(kind, source, difficulties)
    if not tasks:
        reason = " ".join(notes) or "It has no records."
        raise UsageError(f"{source} has no problem to import. {reason} Check the file and options.")
    # A benchmark and its -plus version share their modules' names, so one replaces the other.
    family = kind.removesuffix("-plus")
    prefix = f"{family}_"
    try:
        tasks = select(tasks, family, only, every)
    except UsageError as error:  # A named problem may be one that was passed over.
        raise UsageError(" ".join([str(error), *notes])) from None
    notes = [*_notes_on(tasks, kind), *notes]
    try:
        _check_neighbours(kind, out)
        files = _files(kind, tasks, hide_tests)
        if kind == exercism.KIND:
            exercism.check_apart(source, out)
            notes.append(
                f"The suite has no example solutions. {source} has, and a candidate may be able "
                "to read them there: remove it before you measure."
            )
        else:
            files[_REFERENCES] = _references(tasks, out / _REFERENCES, prefix)
        notes += write_files(out, files, _OPTIONAL_FILES, partial(_problem_of, prefix))
    except OSError as error:
        advice = "Choose another folder."
        raise UsageError(f"Cannot write to {out}: {error.strerror}. {advice}") from None
    return ImportSummary(len(tasks), tuple(notes))


def _check_options(kind: str, hide_tests: bool, difficulties: Sequence[str], every: int) -> None:
    kinds = [*CONVERTERS, *_CHECKOUTS]
    if kind not in kinds:
        raise UsageError(f"There is no importer for {kind!r}. Choose from {', '.join(kinds)}.")
    if every < 1:
        raise UsageError(f"--every must be 1 or more, not {every}.")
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
        is_test = Path(name).name.startswith("test_") and (out / name).exists()
        if is_test and name.startswith(f"test_{quixbugs.KIND}_") != (kind == quixbugs.KIND):
            raise UsageError(
                f"{out} has another benchmark, and QuixBugs needs a pytest.ini of its own. "
                "Choose another folder."
            )


def _convert(kind: str, source: Path, difficulties: Sequence[str]) -> tuple[list[Task], list[str]]:
    """Return the dataset's tasks, and notes on the records that were passed over."""
    tasks: list[Task] = []
    lines: dict[str, int] = {}  # where each module's record is
    passed_over: defaultdict[str, list[str]] = defaultdict(list)  # the records, by the reason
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
            passed_over[str(reason_given)].append(f"line {record.line}")
            continue
        except (BadRecordError, RecursionError) as error:
            raise UsageError(
                f"{source}, line {record.line}: {error}. Mend or remove that {kind} record."
            ) from None
        tasks.append(task)
        lines[task.module] = record.line
    return tasks, _sentences("Passed over", passed_over)


def _notes_on(tasks: list[Task], kind: str) -> list[str]:
    """Return notes on the imported tasks that need a remark."""
    remarks: defaultdict[str, list[str]] = defaultdict(list)
    for task in tasks:
        if task.reference is None and kind != exercism.KIND:
            remarks["without a reference solution"].append(task.module)
        if task.note:
            remarks[task.note].append(task.module)
    return _sentences("Imported", remarks)


def _sentences(verb: str, remarks: Mapping[str, list[str]]) -> list[str]:
    """Return a sentence for each remark, which names the problems that it applies to."""
    notes = []
    for why, which in remarks.items():
        notes.append(f"{verb} {count(len(which), 'problem')} {why}: {first_few(which)}.")
    return notes


def _files(kind: str, tasks: list[Task], hide_tests: bool) -> dict[str, bytes]:
    """Return the content of each of the suite's files by name, but for the references."""
    judges = sorted({f"{task.judge}.py" for task in tasks if task.judge})
    copied = {name: name for name in [*_OPTIONAL_FILES, *judges]}
    if kind == quixbugs.KIND:
        copied |= _QUIXBUGS_FILES
    folder = resources.files(suite_files)
    files = {name: (folder / original).read_bytes() for name, original in copied.items()}
    for task in tasks:
        own = {f"{task.module}.py": task.stub, **task.files}
        own[f"test_{task.module}.py"] = render_tests(task, hide_tests=hide_tests)
        if task.cases:
            own[task.cases_file] = task.cases
        files |= {task.folder + name: text.encode() for name, text in own.items()}
    return files


def _problem_of(prefix: str, file: str) -> str | None:
    """Return the problem that a file belongs to, or None if it is not of this benchmark."""
    folder, _, name = file.rpartition("/")
    module = folder.replace("-", "_") or name.removeprefix("test_").partition(".")[0]
    return module if module.startswith(prefix) else None


def _references(tasks: list[Task], earlier: Path, prefix: str) -> bytes:
    """Return a replay file of the solutions, after those of other benchmarks in the same folder."""
    # Only lines as an import writes them, so that a stranger's file never looks like this one.
    families = "|".join(kind for kind in CONVERTERS if not kind.endswith("-plus"))
    other = re.compile(rf'{{"problem": "(?!{prefix})({families})_'.encode())
    lines = earlier.read_bytes().splitlines() if earlier.is_file() else []
    lines = [line for line in lines if other.match(line)]
    for task in tasks:
        if task.reference:
            lines.append(json.dumps({"problem": task.module, "reply": task.reference}).encode())
    return b"".join(line + b"\n" for line in lines)
