"""`--synth-write`: the last checks on the solutions, then the write."""

from collections.abc import Mapping, Sequence

from pytest_execugraph.base.errors import UnusableReplyError, WriteRefusedError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.problem import Edit
from pytest_execugraph.editing import write
from pytest_execugraph.evaluator import Recheck, RecheckResult
from pytest_execugraph.evaluator.commands import TeamCommands
from pytest_execugraph.reports.terminal.advice import for_stale_mark
from pytest_execugraph.reports.wording import count, shorten
from pytest_execugraph.reports.write_result import WriteResult
from pytest_execugraph.session.trials import ProblemResult
from pytest_execugraph.session.write.merging import has_code, merged_edits, sharing_files

_NAMED = 10
_ERROR_CHARACTERS = 200


class SolutionWriter:
    """Decides which solutions may be written, and writes them."""

    def __init__(self, recheck: Recheck, commands: TeamCommands, min_coverage: float) -> None:
        self._recheck = recheck
        self._commands = commands
        self._min_coverage = min_coverage
        self._result = WriteResult()
        self._first_run: RecheckResult | None = None
        self._waiting: set[str] = set()  # the tests that need what stays unwritten

    def write(self, problems: Sequence[ProblemResult], refusals: Mapping[str, str]) -> WriteResult:
        """Write the solutions that pass the recheck together, but for those with ``refusals``."""
        ready = []
        self._result.refusals = {**doubts(problems, self._min_coverage), **refusals}
        for problem in problems:
            is_refused = problem.record.id in self._result.refusals
            if is_refused or not problem.solved:
                self._waiting.update(case.id for case in problem.discovered.needing)
            if problem.to_write and not is_refused:
                ready.append(problem)
        self._write_files(self._passing_together([], ready) if ready else [])
        if self._first_run and any(problem.record.written for problem in ready):
            warned = {warning for problem in problems for warning in problem.record.warnings}
            advice = map(for_stale_mark, self._result.stale_marks)
            self._result.remarks = _remarks(self._first_run)
            self._result.remarks += [a for a in advice if a not in warned]
        for problem in problems:
            problem.record.warnings += self._result.notes_on(problem.record)
        return self._result

    def _passing_together(
        self, kept: list[ProblemResult], others: list[ProblemResult]
    ) -> list[ProblemResult]:
        """Return ``kept`` with as many of the ``others`` as pass beside them, found by halving."""
        together = [*kept, *others]
        if not (objection := self._object_to(together, kept)):
            return together
        if len(others) == 1:
            self._result.refusals[others[0].record.id] = objection
            return kept
        half = len(others) // 2
        return self._passing_together(self._passing_together(kept, others[:half]), others[half:])

    def _object_to(self, together: list[ProblemResult], kept: list[ProblemResult]) -> str | None:
        """Return why these solutions cannot be written together, or None if they can."""
        try:
            edits = _edits(together, self._commands)
        except UnusableReplyError as error:
            reason = f"it cannot be joined with another solution for the same file: {error}"
            return f"{reason.rstrip('.')}. Run again once that one is written"
        # Each has satisfied the checks, but only on its own.
        for command in self._commands.checks if len(together) > 1 else ():
            if refusal := self._commands.check(command, edits).refusal:
                beside = first_few(problem.record.id for problem in together[:-1])
                return f"with it and {beside} in place, {' '.join(refusal.split())}"
        run = self._recheck.run(edits, _passed(together), self._waiting)
        self._first_run = self._first_run or run
        if run.broken:
            return _objection(run, kept)
        self._result.stale_marks, self._result.passed = run.stale_marks, run.passed
        return None

    def _write_files(self, problems: Sequence[ProblemResult]) -> None:
        made = set()
        for group in sharing_files(problems):
            # Two problems can both bring the `__init__.py` of a new package.
            edits = _edits(group, self._commands)
            edits = [e for e in edits if has_code(e) or e.module.path not in made]
            try:
                write(edits)
            except WriteRefusedError as error:
                self._result.refusals.update({each.record.id: str(error) for each in group})
                self._result.passed = {}
                continue
            made |= {edit.module.path for edit in edits}
            for problem in group:
                problem.record.written = True


def doubts(problems: Sequence[ProblemResult], min_coverage: float) -> dict[str, str]:
    """Return, by id, what speaks against each solution even before the recheck."""
    found, unproven = {}, _unproven_targets(problems)
    for problem in problems:
        if problem.to_write and (reason := _doubt(problem, unproven, min_coverage)):
            found[problem.record.id] = reason
    return found


def _doubt(problem: ProblemResult, unproven: Mapping[str, str], min_coverage: float) -> str | None:
    for target in problem.record.solved_targets:
        if unproven.get(target, problem.record.id) != problem.record.id:
            return f"it builds on {target}, which does not pass the tests of {unproven[target]}"
    coverage = problem.record.coverage
    if not min_coverage or (coverage or 0) >= min_coverage:
        return None
    measured = "could not be measured" if coverage is None else f"is {coverage:.4g}%"
    return (
        f"coverage {measured}, and synth_min_coverage asks for {min_coverage:g}%."
        " Add tests for the lines that are marked in the diff"
    )


def _unproven_targets(problems: Sequence[ProblemResult]) -> dict[str, str]:
    """Return the targets that their own problems have failed on, each with that problem's id."""
    found = {}
    for problem in (each for each in problems if not each.solved):
        # A suspect of an unsolved fix is only a guess, so another fix may well change it.
        targets = (t for t in problem.discovered.problem.targets if t.kind != "suspect")
        own = {f"{target.module}:{target.name}" for target in targets}
        found.update(dict.fromkeys(own - set(problem.record.solved_targets), problem.record.id))
    return found


def _objection(run: RecheckResult, kept: Sequence[ProblemResult]) -> str:
    """Return why the recheck refuses a solution beside those that were ``kept``."""
    names = first_few((test or "the start of pytest" for test in run.broken), _NAMED)
    beside = f" and {first_few(problem.record.id for problem in kept)}" if kept else ""
    error = shorten(next(iter(run.broken.values())).partition("\n")[0], _ERROR_CHARACTERS)
    return (
        f"with it{beside} in place, these tests do not pass: {names} ({error})."
        " Run again with --synth-fresh, and with them selected if they use the module"
    )


def _remarks(run: RecheckResult) -> list[str]:
    """Return what the recheck could not show."""
    remarks = []
    if run.unreached:
        remarks.append(
            f"the recheck did not reach {count(run.unreached, 'test')} far from the change."
            " `synth_recheck` sets its seconds."
        )
    if run.failing_anyway:
        remarks.append(
            f"the recheck says nothing of {count(len(run.failing_anyway), 'test')} that the sandbox"
            f" fails with and without the change: {first_few(run.failing_anyway)}"
        )
    if run.hidden:
        remarks.append(f"in the recheck, {run.hidden}")
    return remarks


def _passed(problems: Sequence[ProblemResult]) -> list[str]:
    tests = []
    for problem in problems:
        results = problem.to_write.results if problem.to_write else {}
        tests += [test for test, result in results.items() if result.status == "passed"]
    return list(dict.fromkeys(tests))


def _edits(problems: Sequence[ProblemResult], commands: TeamCommands) -> list[Edit]:
    """Return one edit for each file. One with code wins over an empty ``__init__.py``."""
    edits = [edit for group in sharing_files(problems) for edit in merged_edits(group, commands)]
    edits.sort(key=has_code)
    return list({edit.module.path: edit for edit in edits}.values())
