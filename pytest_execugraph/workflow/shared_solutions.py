"""The solutions of a run so far, from which a problem takes the stubs that it runs into."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.discovery import Findings
from pytest_execugraph.editing import Proposal, propose


@dataclass(frozen=True)
class SolvedCode:
    """A solution as text, which is how it reaches a worker.

    ``code`` reads as a patch for ``targets``, and has passed its tests for those in ``solved``.
    That of a fix is in its stored form instead, and ``changed`` has its ``module:name``s.
    """

    targets: tuple[Target, ...]
    solved: tuple[Target, ...]
    code: str
    changed: tuple[str, ...] = ()


class SharedSolutions:
    """The solutions that problems share within one trial. The first for a target stands."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self.by_target: dict[Target, SolvedCode] = {}
        self.fixes: list[SolvedCode] = []

    def add(self, solution: SolvedCode) -> None:
        if solution.changed:
            self.fixes.append(solution)
        for target in solution.solved:
            self.by_target.setdefault(target, solution)

    def code_for(self, targets: Iterable[Target]) -> Proposal | None:
        """Return the code for those of the targets that are solved, or None if none is."""
        sources = defaultdict(list)
        for target in sorted(self.by_target.keys() & targets, key=repr):
            sources[self.by_target[target]].append(target)
        found = None
        for solution, wanted in sources.items():
            with suppress(UnusableReplyError):
                whole = propose(self._findings.modules(solution.targets), solution.code)
                taken = whole.moved_to(self._findings.modules(wanted))
                found = found.overlaid_with(taken) if found else taken
        return found
