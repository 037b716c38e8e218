"""Lets a reply change a module that holds no suspect.

A feature may need a change to code that its failing test has not got to yet.
"""

import re

from pytest_execugraph.replies.routing import module_meant_by
from pytest_execugraph.source.text.snippets import MODULE_COMMENT
from pytest_execugraph.workflow.fixing.stubs_and_bugs import make_editable
from pytest_execugraph.workflow.job import Job

_FILE_NAME = re.compile(r"(?<![\w./])([\w./]+)\.py\b")
_DEFINED = re.compile(r"^(?:[ \t]*(?:async +)?(?:def|class) +(\w+)|(\w+) *[:=])", re.MULTILINE)


def admit_named(job: Job, reply: str) -> None:
    """Let a fix change the modules whose names or files a reply gives."""
    paths = (path.replace("/", ".").removesuffix(".__init__") for path in _FILE_NAME.findall(reply))
    labels = {*MODULE_COMMENT.findall(reply), *paths}
    if not (labels and job.is_fix and job.settings.fix):
        return
    names = [outline.name for outline in job.findings.loaded_code]
    for label in sorted(labels):
        if name := module_meant_by(label, names):
            make_editable(job, [name])


def admit_redefined(job: Job, reply: str) -> bool:
    """Let a fix change the modules that a reply has definitions of. Return False if there are none.

    This is for a reply that fails without them, since models also invent the code that they call.
    """
    if not (job.is_fix and job.settings.fix):
        return False
    defined = {function or variable for function, variable in _DEFINED.findall(reply)}
    homes: dict[str, set[str]] = {}
    for outline in job.findings.loaded_code:
        for name in defined.intersection(each.name for each in outline.definitions):
            homes.setdefault(name, set()).add(outline.name)
    unambiguous = {min(modules) for modules in homes.values() if len(modules) == 1}
    new = unambiguous - _editable(job)
    return bool(new) and make_editable(job, sorted(new))


def _editable(job: Job) -> set[str]:
    return {module.name for module in job.discovered.problem.modules if module.editable}
