"""What `--synth-write` has to tell the user."""

from dataclasses import dataclass, field

from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.reports.model import ProblemRecord


@dataclass
class WriteResult:
    """The result of a write.

    ``refusals`` has the reason for each problem that was not written. ``remarks`` say what the
    recheck could not show. ``stale_marks`` are the tests that plain pytest now fails
    for passing under a strict xfail. ``passed`` are those that pass with the files as written.
    ``reviewed`` are the problems whose diff the user has answered.
    """

    refusals: dict[str, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    stale_marks: list[str] = field(default_factory=list)
    passed: dict[str, TestResult] = field(default_factory=dict)
    reviewed: set[str] = field(default_factory=set)

    @property
    def is_red(self) -> bool:
        """Whether plain pytest would now fail a test that the solutions passed."""
        return bool(self.refusals or self.stale_marks)

    def notes_on(self, record: ProblemRecord) -> list[str]:
        """Return what the reports say of the write, among a problem's warnings."""
        if record.id in self.refusals:
            return [f"not written: {self.refusals[record.id]}"]
        return self.remarks if record.written else []
