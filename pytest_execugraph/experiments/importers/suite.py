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
from pytest_execugraph.experiments.importers import apps, judges
from pytest_execugraph.experiments.importers.folder import write_files
from pytest_execugraph.experiments.importers.kinds import CONVERTERS, KINDS, mismatch
from pytest_execugraph.experiments.importers.records import BadRecordError, read_records
from pytest_execugraph.experiments.importers.task import (
    PassedOverError,
    Task,
    cases_file,
    render_tests,
)

_REFERENCES = "references.jsonl"
_OPTIONAL_FILES = {
    "pytest.ini": """\
[pytest]
addopts = -p no:langsmith_plugin -p no:randomly
pythonpath = .
# Some right answers are slow, and one result of MBPP+ 255 takes a gigabyte.
synth_timeout = 120
synth_memory = 4096
markers =
    introductory: an APPS problem of the lowest difficulty
    interview: an APPS problem of the middle difficulty
    competition: an APPS problem of the highest difficulty
""",
    "README.md": """\
# An imported benchmark

Written by `execugraph import`. Each problem is a module with a stub, and a test file.

    pytest --synthesize                                        # measure a model
    pytest --synthesize --synth-model=replay:references.jsonl  # check the suite itself

The problems, tests and solutions belong to their authors, under their licences:

| files | from | licence |
|---|---|---|
| `humaneval_*` | HumanEval; Chen et al., 2021 | MIT |
| `mbpp_*` | MBPP; Austin et al., 2021 | CC-BY-4.0 |
| those two with `.cases.json` | HumanEval+ and MBPP+ (EvalPlus); Liu et al., 2023 | Apache-2.0 |
| `apps_*` | APPS; Hendrycks et al., 2021 | MIT |
""",
}


@dataclass(frozen=True)
class Imported:
    """How many problems were written. ``notes`` say what was passed over or kept, and why."""

    problems: int
    notes: tuple[str, ...] = ()


def import_suite(
    kind: str,
    source: Path,
    out: Path,
    *,
    hide_tests: bool = False,
    difficulties: Sequence[str] = (),
) -> Imported:
    """Writes the benchmark in ``source`` to ``out``, or raises UsageError and writes nothing."""
    _check_options(kind, difficulties)
    tasks, notes = _convert(kind, source, difficulties)
    if not tasks:
        reason = " ".join(notes) or "It has no records."
        raise UsageError(f"{source} has no problem to import. {reason} Check the file and options.")
    family = kind.removesuffix("-plus") + "_"
    try:
        files = _files(tasks, hide_tests)
        files[_REFERENCES] = _references(tasks, out / _REFERENCES, family)
        notes += write_files(out, files, _OPTIONAL_FILES, partial(_problem_of, family))
    except OSError as error:
        raise UsageError(
            f"Cannot write to {out}: {error.strerror}. Choose another folder."
        ) from None
    return Imported(len(tasks), tuple(notes))


def _check_options(kind: str, difficulties: Sequence[str]) -> None:
    if kind not in KINDS:
        raise UsageError(f"There is no importer for {kind!r}. Choose from {', '.join(KINDS)}.")
    if difficulties and kind != "apps":
        raise UsageError(f"Only apps has difficulties. Import {kind} without --difficulty.")
    for level in difficulties:
        if level not in apps.DIFFICULTIES:
            choices = ", ".join(apps.DIFFICULTIES)
            raise UsageError(f"There is no difficulty {level!r}. Choose from {choices}.")


def _convert(kind: str, source: Path, difficulties: Sequence[str]) -> tuple[list[Task], list[str]]:
    tasks: list[Task] = []
    lines: dict[str, int] = {}
    remarks: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for index, record in enumerate(read_records(source)):
        if index == 0 and (reason := mismatch(kind, record)):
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
    notes = [
        f"{verb} {len(which)} problem{'s' * (len(which) > 1)} {why}: {first_few(which)}."
        for (verb, why), which in remarks.items()
    ]
    return tasks, notes


def _files(tasks: list[Task], hide_tests: bool) -> dict[str, bytes]:
    files = {name: text.encode() for name, text in _OPTIONAL_FILES.items()}
    for judge in sorted({task.judge for task in tasks if task.judge}):
        files[f"{judge}.py"] = resources.files(judges).joinpath(f"{judge}.py").read_bytes()
    for task in tasks:
        files[f"{task.module}.py"] = task.stub.encode()
        files[f"test_{task.module}.py"] = render_tests(task, hide_tests=hide_tests).encode()
        if task.cases:
            files[cases_file(task.module)] = task.cases.encode()
    return files


def _problem_of(family: str, file: str) -> str | None:
    module = file.removeprefix("test_").partition(".")[0]
    return module if module.startswith(family) else None


def _references(tasks: list[Task], earlier: Path, family: str) -> bytes:
    """The solutions, after those of any other benchmark in the same folder."""
    # Only lines as an import writes them, so that a stranger's file never looks like this one.
    other = re.compile(rf'{{"problem": "(?!{family})(humaneval|mbpp|apps)_'.encode())
    lines = earlier.read_bytes().splitlines() if earlier.is_file() else []
    lines = [line for line in lines if other.match(line)]
    lines += [
        json.dumps({"problem": task.module, "reply": task.reference}).encode()
        for task in tasks
        if task.reference
    ]
    return b"".join(line + b"\n" for line in lines)
