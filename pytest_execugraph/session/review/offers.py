"""The solutions under review, and what follows when one is turned down.

One problem's solution may hold another's code: a stub that it ran into, or a fix with the same
cause. Code that is turned down must not reach the files or a later run by that way.
"""

import shlex
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, replace
from typing import Literal

from pytest_execugraph.base.problem import Target
from pytest_execugraph.discovery import Findings
from pytest_execugraph.session.review.revision import DeferredStore, Revision, join_records
from pytest_execugraph.session.trials import ProblemResult, Trial
from pytest_execugraph.store import Store, StoreError
from pytest_execugraph.workflow.fixing.reuse import stored_as
from pytest_execugraph.workflow.rejections import ChangedFiles, changed_files
from pytest_execugraph.workflow.shared_solutions import SharedSolutions, SolvedCode

# Solves a trial's problem again, and returns the new trial however it ends.
SolveAgain = Callable[[Trial, Revision], Trial]


@dataclass(eq=False)
class Offer:
    """A problem's first trial, with the user's answer to its diff."""

    trial: Trial
    hint: str  # what its code was made with
    # The part of its code that nobody has turned down, which is also what the store has.
    standing: SolvedCode | None
    answer: Literal["y", "n"] | None = None
    # The problem whose code it still holds, although that was turned down.
    outdated_by: "Offer | None" = None

    @property
    def result(self) -> ProblemResult:
        assert self.trial.solution
        return ProblemResult(self.trial.discovered, self.trial.record, self.trial.solution)

    @property
    def files(self) -> ChangedFiles:
        """What it would write."""
        solution = self.result.to_write
        return changed_files(solution.candidate) if solution and solution.candidate else frozenset()

    @property
    def own_targets(self) -> set[str]:
        """The names of the unwritten code that the problem was found for."""
        targets = self.trial.discovered.problem.targets
        return {_name(target) for target in targets if target.kind != "suspect"}

    @property
    def objection(self) -> str | None:
        """Why it cannot be written even if it is approved."""
        if self.outdated_by is None:
            return None
        return f"it holds code for {self.outdated_by.trial.record.id} that you turned down"


class Offers:
    """The first trial of every problem, each after those that it builds on."""

    def __init__(
        self,
        trials: Iterable[Trial],
        hint: str,
        findings: Findings,
        store: Store,
        solve_again: SolveAgain,
    ) -> None:
        self._all = [Offer(each, hint, each.solution.shared) for each in trials if each.solution]
        self._hint = hint
        self._findings = findings
        self._store = store
        self._solve_again = solve_again
        self._rejected: set[ChangedFiles] = set()
        # The others have no diff, but may still hold code or lend it.
        self.with_a_diff = [offer for offer in self._all if offer.files]

    @property
    def results(self) -> list[ProblemResult]:
        return [offer.result for offer in self._all]

    def next_open(self) -> Offer | None:
        return next((offer for offer in self.with_a_diff if offer.answer is None), None)

    def reject(self, offer: Offer) -> None:
        offer.answer = "n"
        self._withdraw(offer, offer.own_targets & set(offer.trial.record.solved_targets))

    def revise(self, offer: Offer, hint: str) -> Trial:
        """Solve a problem again with a hint, and return that try.

        If it has code to write, that takes the place of the earlier solution, in the problems
        that built on it too. Otherwise nothing changes but the cost.
        """
        targets = self._written_for(offer)
        solutions = SharedSolutions(self._findings)
        for other in (each for each in self._all if each is not offer):
            is_holder = _holds(other, offer, targets)
            if code := self._without(other.standing, targets) if is_holder else other.standing:
                solutions.add(code)
        rejected = self._rejected | {offer.files}
        revision = Revision(hint, DeferredStore(self._store), solutions, rejected)
        again, is_usable = self._try(offer, revision)
        if is_usable:
            holders = self._withdraw(offer, targets)
            self._adopt(offer, again, revision)
            for holder in (each for each in holders if each.files and each.answer != "n"):
                self._rebuild(holder)
        return again

    def refusals(self) -> dict[str, str]:
        """Return why each solution must not be written, by its problem's id."""
        reasons = {}
        for offer in self.with_a_diff:
            if offer.answer == "n":
                reason = "you skipped it"
            elif offer.objection:
                reason = offer.objection
            elif offer.answer is None:
                reason = "the review ended before your answer. It stays stored"
                if offer.hint != self._hint:
                    reason += f" for --synth-hint={shlex.quote(offer.hint)}"
            else:
                continue
            reasons[offer.trial.record.id] = reason
        return reasons

    def _written_for(self, offer: Offer) -> set[str]:
        """Return the targets that a hint is about: all of its own, but no other problem's."""
        if offer.result.solution.is_fix:
            return offer.own_targets
        names = set(offer.trial.record.solved_targets)
        return names.difference(*(each.own_targets for each in self._all if each is not offer))

    def _rebuild(self, offer: Offer) -> None:
        """Put the new code of other problems under a solution. The model is asked if that fails."""
        solutions = SharedSolutions(self._findings)
        for code in filter(None, (each.standing for each in self._all)):
            solutions.add(code)
        revision = Revision(offer.hint, DeferredStore(self._store), solutions, self._rejected)
        again, is_usable = self._try(offer, revision)
        if is_usable:
            self._keep_only(offer, None)
            self._adopt(offer, again, revision)

    def _try(self, offer: Offer, revision: Revision) -> tuple[Trial, bool]:
        """Return a further try, and whether it can replace the offer. Its cost counts anyway."""
        again = self._solve_again(offer.trial, revision)
        earlier, later = offer.trial.record, again.record
        # A part of a solution is no substitute for a whole one.
        is_enough = later.status == "solved" or earlier.status != "solved"
        is_usable = bool(again.solution and later.diff and is_enough)
        join_records(earlier, later, keep_later=is_usable)
        return again, is_usable

    def _adopt(self, offer: Offer, again: Trial, revision: Revision) -> None:
        """Make a further try the problem's result, with a diff that is still to be answered."""
        assert again.solution
        offer.trial.record, offer.trial.solution = again.record, again.solution
        offer.hint, offer.standing = revision.hint, again.solution.shared
        offer.answer = offer.outdated_by = None
        try:
            revision.store.commit()
        except StoreError as error:
            again.record.warn(f"the solution was not stored: {error}")

    def _withdraw(self, offer: Offer, targets: Set[str]) -> list[Offer]:
        """Turn down an offer and its code for ``targets``. Return the others that hold that."""
        holders = [each for each in self._all if each is not offer and _holds(each, offer, targets)]
        self._rejected.add(offer.files)
        self._keep_only(offer, None)
        for holder in holders:
            holder.outdated_by = offer
            self._keep_only(holder, self._without(holder.standing, targets))
        return holders

    def _without(self, code: SolvedCode | None, targets: Set[str]) -> SolvedCode | None:
        """Return a solution less some targets, or None if nothing is left. A fix has no parts."""
        if code is None:
            return None
        alone = SharedSolutions(self._findings)
        alone.add(code)
        rest = tuple(target for target in code.solved if _name(target) not in targets)
        if not (proposal := alone.code_for(rest)):
            return None
        return replace(code, targets=rest, solved=rest, code=proposal.candidate.code)

    def _keep_only(self, offer: Offer, code: SolvedCode | None) -> None:
        """Cut down what other problems and later runs get of an offer."""
        before, offer.standing = offer.standing, code
        if before is None:
            return
        problem = stored_as(offer.trial.discovered)
        try:
            self._store.amend(problem, before.code, code.code if code else None)
        except StoreError as error:
            offer.trial.record.warn(f"the store still has code that was turned down: {error}")


def _holds(other: Offer, offer: Offer, targets: Set[str]) -> bool:
    """Return True if another solution has code for an offer's ``targets``, or has its whole fix."""
    theirs, ours = other.trial.record, offer.trial.record
    if not targets.isdisjoint(theirs.solved_targets):
        return True
    # Two fixes may change one function for different bugs, so its name says nothing.
    return offer.result.solution.is_fix and _changed_lines(ours.diff) <= _changed_lines(theirs.diff)


def _changed_lines(diff: str) -> set[str]:
    """Return the lines that a diff adds or removes, and those that name its files."""
    return {line for line in diff.split("\n") if line.startswith(("+", "-"))}


def _name(target: Target) -> str:
    return f"{target.module}:{target.name}"
