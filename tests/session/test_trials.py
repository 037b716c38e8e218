from types import SimpleNamespace

from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.suspects import Suspect
from pytest_execugraph.reports.model import ProblemRecord
from pytest_execugraph.session.trials import Trial, name_fixes
from pytest_execugraph.workflow.solver import Solution

PENDING = None


def problem(found_as, first, *changes, kind="suspect"):
    """Return the trials of a problem. Each of ``changes`` is what one changed, if it has ended."""
    target = Target(*first.split(":"), kind)
    suspects = (Suspect(target, 1.0, ""),) * (kind == "suspect")
    found = SimpleNamespace(
        problem=SimpleNamespace(id=found_as, targets=[target]), suspects=suspects
    )
    trials = []
    for changed in changes:
        record = ProblemRecord(id=found_as, solved_targets=changed or [])
        solution = None if changed is PENDING else Solution(is_fix=bool(changed))
        trials.append(Trial(found, None, record, solution))
    return trials


def ids(*problems):
    name_fixes(problems)
    return [[trial.record.id for trial in trials] for trials in problems]


def test_a_fix_has_the_id_of_what_it_changes_or_else_of_its_first_suspect():
    solved, unsolved = problem("a:f", "a:f", ["c:h", "b:g"]), problem("a:g", "a:g", [])
    assert ids(solved, unsolved) == [["b+c"], ["a"]]


def test_two_fixes_may_swap_their_ids():
    assert ids(problem("a", "a:f", ["b:g"]), problem("b", "b:g", ["a:f"])) == [["b"], ["a"]]


def test_ids_stay_unique_and_a_problem_with_stubs_keeps_its_own():
    fixes = (problem(name, f"{name}:f", ["a:g"]) for name in "bc")
    assert ids(*fixes, problem("a", "a:f", [], kind="stub")) == [["a:g"], ["a:g:2"], ["a"]]


def test_the_first_solved_trial_names_those_that_have_ended():
    assert ids(problem("a", "a:f", [], ["b:g"], ["c:h"], PENDING)) == [["b", "b", "b", "a"]]
