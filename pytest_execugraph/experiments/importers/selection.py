"""Chooses the tasks that ``--only`` and ``--every`` ask for."""

import difflib
from collections.abc import Sequence

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.naming import first_few
from pytest_execugraph.experiments.importers.task import Task, short_id


def select(tasks: list[Task], family: str, only: Sequence[str], every: int) -> list[Task]:
    """Return the first task and every ``every``-th after it, of those that ``only`` names.

    Each entry of ``only`` has names separated by commas. With no entry, all tasks count.
    """
    if only:
        wanted = _named_modules(tasks, family, only)
        tasks = [task for task in tasks if task.module in wanted]
    return tasks[::every]


def _named_modules(tasks: list[Task], family: str, only: Sequence[str]) -> set[str]:
    """Return the modules of the named problems. Raise UsageError if one is not among the tasks."""
    names = [name.strip() for name in ",".join(only).split(",") if name.strip()]
    if not names:
        raise UsageError("--only names no problem, so nothing is left to import.")
    modules = {short_id(family, task.module): task.module for task in tasks}
    if unknown := [name for name in names if short_id(family, name) not in modules]:
        closest = difflib.get_close_matches(short_id(family, unknown[0]), modules, n=1, cutoff=0)
        raise UsageError(
            f"--only names {first_few(map(repr, unknown))}, but there is no such problem to "
            f"import. The closest to {unknown[0]!r} is {modules[closest[0]]}."
        )
    return {modules[short_id(family, name)] for name in names}
