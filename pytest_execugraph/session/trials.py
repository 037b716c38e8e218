"""The unit of work: one trial of one problem."""

import itertools
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pytest_execugraph.base.problem import Edit
from pytest_execugraph.discovery import DiscoveredProblem
from pytest_execugraph.prompts import PromptContext
from pytest_execugraph.reports.model import ProblemRecord
from pytest_execugraph.reports.terminal.summary import ShownProblem
from pytest_execugraph.workflow.solver import Solution

_NAMED = 5


@dataclass(eq=False)
class Trial:
    """A problem with its prompt and its record. ``solution`` is None until it has ended."""

    discovered: DiscoveredProblem
    context: PromptContext
    record: ProblemRecord
    solution: Solution | None = None


def trials_of(discovered: DiscoveredProblem, context: PromptContext, trials: int) -> list[Trial]:
    """Return the given number of trials of a problem, none of them started."""
    return [Trial(discovered, context, _blank_record(discovered, n)) for n in range(1, trials + 1)]


def name_fixes(problems: Collection[Sequence[Trial]]) -> None:
    """Give each fix the id of the modules that it changes, in those of its trials that have ended.

    If other problems have the same modules, the name of a definition follows. Once all have ended,
    the ids do not depend on the order in which they did.
    """
    names = [_name_of(trials) for trials in problems]
    counts = Counter(modules for modules, _ in names)
    taken = {modules for modules, definition in names if definition is None}
    for trials, (modules, definition) in zip(problems, names, strict=True):
        if definition is None:
            continue
        name = f"{modules}:{definition}" if definition and counts[modules] > 1 else modules
        numbered = (f"{name}:{number}" for number in itertools.count(2))
        unique = next(each for each in itertools.chain([name], numbered) if each not in taken)
        taken.add(unique)
        for trial in trials:
            if trial.solution:
                trial.record.id = unique


def _name_of(trials: Sequence[Trial]) -> tuple[str, str | None]:
    """Return a problem's modules and, if it is a fix, the definition that tells it from others.

    The first trial that is solved decides for all, so that they stay trials of one problem.
    """
    for trial in trials:
        if trial.solution and trial.solution.is_fix:
            changed = [target.partition(":") for target in trial.record.solved_targets]
            if changed:
                return "+".join(sorted({module for module, _, _ in changed})), changed[0][2]
    found = trials[0].discovered
    modules = found.problem.id.partition(":")[0]
    if any(target.kind != "suspect" for target in found.problem.targets):
        return modules, None
    return modules, found.suspects[0].target.name if found.suspects else ""


def _blank_record(discovered: DiscoveredProblem, trial: int) -> ProblemRecord:
    problem, vacuous = discovered.problem, discovered.vacuous
    names = ", ".join(test.rpartition("::")[2] for test in vacuous[:_NAMED])
    warning = f"already passing against the stub, so they prove little: {names}"
    return ProblemRecord(
        id=problem.id,
        trial=trial,
        targets=[f"{target.module}:{target.name}" for target in problem.targets],
        tests=[case.id for case in discovered.needing],
        markers=sorted({label for case in discovered.needing for label in case.labels}),
        folder=problem.tests[0].partition("::")[0].rpartition("/")[0] or ".",
        warnings=[warning + ", ..." * (len(vacuous) > _NAMED)] if vacuous else [],
    )


@dataclass(frozen=True)
class ProblemResult:
    """A problem's first trial, which is the one that pytest shows and --synth-write applies."""

    discovered: DiscoveredProblem
    record: ProblemRecord
    solution: Solution

    @property
    def solved(self) -> bool:
        return self.record.status == "solved"

    @property
    def to_write(self) -> Solution | None:
        """The code whose diff is in the record: the solution or, if asked for, a part of one."""
        if self.solved:
            return self.solution
        return self.solution.partial if self.record.diff else None

    @property
    def edits(self) -> tuple[Edit, ...]:
        """The edits that a write would make for this problem on its own."""
        solution = self.to_write
        return solution.candidate.edits if solution and solution.candidate else ()

    @property
    def shown(self) -> ShownProblem:
        """What the terminal needs to show it."""
        modules = [edit.module for edit in self.edits if edit.content != edit.module.original]
        return ShownProblem(self.record, modules, self.solution.kept_at)
