"""The conditions that CI can put on a run."""

from collections import defaultdict
from pathlib import Path

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.reports import files
from pytest_execugraph.reports.model import Gate, ProblemRecord, Report
from pytest_execugraph.reports.summary import trials_by_problem
from pytest_execugraph.reports.wording import for_terminal, shorten


def load_baseline(path: Path) -> Report:
    """Read a report to compare with. Raises ``UsageError`` unless its run was finished."""
    report = files.load(path)
    unfinished = dict.fromkeys(p.id for p in report.problems if p.status == "error")
    if report.error is None and not unfinished:
        return report
    cause = report.error or f"status error for {first_few(unfinished)}"
    raise UsageError(
        f"the baseline {path} is from an unfinished run, so it does not say what can be solved"
        f" ({for_terminal(shorten(cause, 200))}). Use the report of a run that reached its end"
    )


def judge(report: Report, settings: Settings, baseline: Report | None) -> list[Gate]:
    """Return the result of each gate that the settings ask for."""
    gates = []
    if settings.fail_under is not None:
        gates.append(_fail_under(report, settings.fail_under))
    if baseline is not None:
        gates.append(_no_regression(report, baseline))
    return gates


def _fail_under(report: Report, minimum: float) -> Gate:
    summary = report.summary
    if not summary.problems:
        return Gate(name="fail-under", met=False, message="there were no problems to measure")
    met = summary.pass_rate >= minimum
    message = f"{summary.pass_rate:.4g}% solved, {'at least' if met else 'under'} {minimum:g}%"
    return Gate(name="fail-under", met=met, message=message)


def _no_regression(report: Report, baseline: Report) -> Gate:
    """Compare by targets or by tests, since a new test can merge two problems or split one."""
    if not report.problems:
        return Gate(name="baseline", met=False, message="there were no problems to measure")
    # A fix's id and targets depend on whether it is solved, and how. Only its tests stay the same.
    has_fixes = report.setup.fix or baseline.setup.fix
    shared, lost = (_by_tests if has_fixes else _by_targets)(report, baseline)
    if lost:
        message = f"no longer solved: {', '.join(dict.fromkeys(lost))}"
        return Gate(name="baseline", met=False, message=message)
    if not shared:
        unit = "test" if has_fixes else "target"
        message = f"no {unit} that is solved there is selected now, so nothing was compared"
        return Gate(name="baseline", met=True, message=message)
    message = f"{len(shared)} solved there and selected, none lost"
    return Gate(name="baseline", met=True, message=message)


def _by_tests(report: Report, baseline: Report) -> tuple[set[str], list[str]]:
    """Return the baseline's solved problems that have a test in the report, and those lost."""
    solved_before, solved_now = _solved(baseline), _solved(report)
    earlier = {t: p.id for p in baseline.problems if solved_before[p.id] for t in p.tests}
    shared, lost = set(), []
    for problem in report.problems:
        for was in (earlier[test] for test in problem.tests if test in earlier):
            shared.add(was)
            if not solved_now[problem.id]:
                lost.append(was if was == problem.id else f"{was} (now in {problem.id})")
    return shared, lost


def _by_targets(report: Report, baseline: Report) -> tuple[set[str], list[str]]:
    """Return the baseline's solved problems that have a target in the report, and those lost."""
    solved_before, solved_now = _solved(baseline), _solved(report)
    # By module: each target that the baseline solved, and the problem that it was part of.
    earlier = defaultdict(list)
    for problem in baseline.problems:
        for module, name in _targets(problem) if solved_before[problem.id] else ():
            earlier[module].append((name, problem.id))
    # A stub that an unsolved problem ran into may be solved in a problem of its own.
    safe = {t for problem in report.problems if solved_now[problem.id] for t in _targets(problem)}
    shared, lost = set(), []
    for problem in report.problems:
        for module, name in _targets(problem):
            for was in (was for other, was in earlier[module] if _overlap(name, other)):
                shared.add(was)
                if (module, name) not in safe:
                    lost.append(was if was == problem.id else f"{was} (now in {problem.id})")
    return shared, lost


def _targets(problem: ProblemRecord) -> list[tuple[str, str]]:
    """Return each target's module and name. A record that lists none stands for whole modules."""
    parts = (target.partition(":") for target in problem.targets)
    named = [(module, name) for module, _, name in parts if name]
    return named or [(module, "") for module in problem.id.split("+")]


def _overlap(one: str, other: str) -> bool:
    """Return True if two names in a module are the same, or one is inside the other."""
    outer, inner = sorted((one, other), key=len)
    return not outer or f"{inner}.".startswith(f"{outer}.")


def _solved(report: Report) -> dict[str, bool]:
    """Return whether each problem was solved: with trials, in most of them."""
    trials = trials_by_problem(report.problems)
    return {problem: 2 * sum(results) > len(results) for problem, results in trials.items()}
