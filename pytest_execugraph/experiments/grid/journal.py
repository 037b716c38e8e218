"""The problems that a cell has finished so far, a line each, with their cost and transcripts."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from pytest_execugraph.base.files import write_text
from pytest_execugraph.reports.model import ProblemRecord


def first_results(records: Iterable[ProblemRecord]) -> list[ProblemRecord]:
    """Merge the records of several runs, so that each problem has one id and one of each trial.

    The first result stands, so that interrupting never buys a second chance. A problem is known by
    its tests, since the id of a fix depends on its solution and on the other problems of its run.
    """
    problems: dict[tuple[str, ...], dict[int, ProblemRecord]] = {}
    for record in records:
        problems.setdefault(tuple(record.tests or [record.id]), {}).setdefault(record.trial, record)
    merged: list[ProblemRecord] = []
    taken: set[str] = set()
    for trials in problems.values():
        name = next(iter(trials.values())).id
        numbered = (f"{name}:{number}" for number in itertools.count(2))
        unique = next(each for each in itertools.chain([name], numbered) if each not in taken)
        taken.add(unique)
        merged += (record.model_copy(update={"id": unique}) for record in trials.values())
    return merged


class Journal:
    """Reads the file that ``launch_plugin`` appends to."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offset = 0  # how far it has been read

    def recover(self) -> list[ProblemRecord]:
        """Return what an earlier run finished, and clear the file of a half-written line.

        Call this once, before pytest is started.
        """
        records = first_results(self.new_records())
        write_text(self.path, "".join(f"{record.model_dump_json()}\n" for record in records))
        self._offset = self.path.stat().st_size
        return records

    def new_records(self) -> Iterator[ProblemRecord]:
        """Yield the records that were added since the last call."""
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):  # pytest is still writing it.
                    return
                self._offset += len(line)
                with suppress(ValidationError):
                    yield ProblemRecord.model_validate_json(line)
