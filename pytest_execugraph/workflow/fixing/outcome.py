"""What the final candidate of a fix changes, and what its user should be warned of."""

import ast
from collections.abc import Iterator

from pytest_execugraph.base.naming import first_few, relative_path
from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.reports.wording import count, shorten
from pytest_execugraph.source.changes import changed_names
from pytest_execugraph.source.deletions import Deletion, deletions, reversed_checks
from pytest_execugraph.source.hardcoding import special_cased_functions
from pytest_execugraph.source.text.encoding import decode
from pytest_execugraph.workflow.job import Job

_QUOTED_CHARACTERS = 60


def old_texts(candidate: Candidate) -> dict[str, str]:
    """Return the text of each edited module as it was found, by name."""
    return {edit.module.name: decode(edit.module.original or b"") for edit in candidate.edits}


def new_texts(candidate: Candidate) -> dict[str, str]:
    """Return the text of each edited module with the candidate in place, by name."""
    return {edit.module.name: decode(edit.content) for edit in candidate.edits}


def changed_targets(candidate: Candidate) -> list[str]:
    """Return ``module:name`` for each definition that changes, or the module if none does."""
    found, after = [], new_texts(candidate)
    for module, text in old_texts(candidate).items():
        names = [f"{module}:{name}" for name in changed_names(text, after[module]) if name]
        found += names or [module] * (text != after[module])
    return found


def warnings_on(job: Job, candidate: Candidate) -> Iterator[str]:
    """Yield what speaks against a fix, although it passes."""
    after = new_texts(candidate)
    for module, text in old_texts(candidate).items():
        for name in special_cased_functions(text, after[module], job.context.test_literals):
            yield f"the fix to {name} only special-cases the tests' own values; add a holdout test"
    by_function: dict[str, list[str]] = {}
    for each in sorted(_untested_deletions(job, candidate), key=lambda each: each.line):
        quoted = f"`{shorten(each.text, _QUOTED_CHARACTERS)}` (line {each.line})"
        by_function.setdefault(each.function, []).append(quoted)
    for name, lines in by_function.items():
        yield f"the fix deletes behaviour of {name} that no test covers: {first_few(lines)}"
    for name, check in _untested_reversals(job, candidate):
        condition = shorten(ast.unparse(check.test), _QUOTED_CHARACTERS)
        yield (
            f"the fix reverses the check `{condition}` (line {check.lineno}) of {name},"
            " and no test covers what it now refuses"
        )
    if unreached := job.regressions.unreached(candidate):
        yield (
            f"the search for tests that the fix breaks did not reach {count(unreached, 'test')}"
            " far from the change. `synth_recheck` sets its seconds."
        )


def _untested_deletions(job: Job, candidate: Candidate) -> Iterator[Deletion]:
    """Yield the deleted statements that the tests say nothing about.

    That a test ran one is enough, but for two kinds. A check is covered only by a test that passed
    by raising its error. An effect is covered only if taking it out is what fixed the function.
    """
    before, after = old_texts(candidate), new_texts(candidate)
    by_any, by_passing = _lines_run(job, candidate)
    for each in deletions(before, after, by_any):
        place = each.module, each.line
        is_untested_check = each.is_check and (
            each.text.startswith("assert") or place not in by_passing
        )
        if place not in by_any or is_untested_check or (each.is_effect and not each.is_alone):
            yield each


def _untested_reversals(job: Job, candidate: Candidate) -> Iterator[tuple[str, ast.If]]:
    """Yield the reversed checks that raised in every test that met them, and so now do in none."""
    after, root = new_texts(candidate), job.findings.scan.index.layout.root
    paths = {edit.module.name: relative_path(edit.module.path, root) for edit in candidate.edits}
    for module, text in old_texts(candidate).items():
        for name, check in reversed_checks(text, after[module]):
            runs = (each.lines.get(paths[module], ()) for each in job.findings.baseline.values())
            if all(check.body[-1].lineno in lines for lines in runs if check.lineno in lines):
                yield name, check


def _lines_run(job: Job, candidate: Candidate) -> tuple[set[tuple[str, int]], set[tuple[str, int]]]:
    """Return the old lines that any selected test ran, and those that a passing one did."""
    by_any = {(each.target.module, line) for each in job.whole.suspects for line in each.lines}
    by_passing = set()
    root = job.findings.scan.index.layout.root
    modules = {relative_path(edit.module.path, root): edit.module.name for edit in candidate.edits}
    for result in job.findings.baseline.values():
        ran = {(modules[file], n) for file in modules for n in result.lines.get(file, ())}
        by_any |= ran
        if result.status == "passed":
            by_passing |= ran
    return by_any, by_passing
