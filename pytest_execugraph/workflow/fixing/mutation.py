"""Tries single edits of a fix's suspects, the most natural first. No model is asked."""

import ast
import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_execugraph.base.problem import Module
from pytest_execugraph.base.suspects import Suspect
from pytest_execugraph.reports.model import Step
from pytest_execugraph.reports.wording import count
from pytest_execugraph.source.module import SourceModule
from pytest_execugraph.source.single_edits import Vocabulary, single_edits
from pytest_execugraph.source.syntax import DefinitionNode
from pytest_execugraph.source.target_module import read_module
from pytest_execugraph.workflow.evaluation import AttemptEvaluator
from pytest_execugraph.workflow.fixing.edit_search import EditSearch, SuspectEdit
from pytest_execugraph.workflow.fixing.suspects import suspects_to_edit
from pytest_execugraph.workflow.history import HistoryEntry
from pytest_execugraph.workflow.job import Job

_MOST_SECONDS = 20.0
_SHARE_OF_BUDGET = 1 / 5
_MOST_SUSPECTS = 10
_MOST_EDITS = 400  # of one suspect
# What runs only on import cannot be screened, so each of its edits takes a run of its own.
_MOST_RUNS = 8
# An edit of a suspect with no score would rank this much lower than the same edit of the first.
_RANKS_PER_SCORE = 6


@dataclass(frozen=True)
class _Ranked:
    edit: SuspectEdit
    # Lower is sooner: how unnatural the edit is for this suspect, and then the line's own place.
    order: tuple[float, int]
    on_import: bool


def try_single_edits(job: Job, evaluator: AttemptEvaluator, step: Step) -> HistoryEntry | None:
    """Return the first single edit that passes, and note in the step how many were tried."""
    started = time.monotonic()
    share = (job.settings.budget or math.inf) * _SHARE_OF_BUDGET
    seconds = min(_MOST_SECONDS, share, job.seconds_left)
    ranked = sorted(_ranked_edits(job), key=lambda each: each.order)
    search = EditSearch(job, evaluator)
    solution = search.first_passing([each.edit for each in ranked if not each.on_import], seconds)
    for each in [each for each in ranked if each.on_import][:_MOST_RUNS]:
        if solution or time.monotonic() - started > seconds:
            break
        search.tried += 1
        solution = search.judge(each.edit)
    outcome = "one passed" if solution else "none passed"
    taken = time.monotonic() - started
    step.note = f"tried {count(search.tried, 'single edit')} in {taken:.1f} s: {outcome}"
    return solution


def _ranked_edits(job: Job) -> Iterator[_Ranked]:
    suspects = list(itertools.islice(suspects_to_edit(job), _MOST_SUSPECTS))
    if not suspects:
        return
    with job.findings.project_imports():
        index = job.findings.scan.index
        found = {each.name: index.module(each.name) for each in job.discovered.problem.modules}
    outlines = {name: each for name, each in found.items() if isinstance(each, SourceModule)}
    failure = job.findings.baseline.get(job.discovered.problem.tests[0])
    error, best = failure.message if failure else "", suspects[0][0].score or 1.0
    vocabularies: dict[str, Vocabulary] = {}
    for suspect, module in suspects:
        if module.name not in vocabularies:
            own = [each for name, each in outlines.items() if name == module.name]
            others = [each for each in outlines.values() if each not in own]
            vocabularies[module.name] = Vocabulary(own, others)
        handicap = _RANKS_PER_SCORE * (1 - suspect.score / best)
        code = _alone(suspect, module)
        old, places = code.split("\n"), {line: i for i, line in enumerate(suspect.lines)}
        edits = single_edits(code, vocabularies[module.name], error, on_import=True)
        for edit in itertools.islice(edits, _MOST_EDITS):
            new = enumerate(edit.code.split("\n"), 1)
            changes = tuple((number, line) for number, line in new if line != old[number - 1])
            suspect_edit = SuspectEdit(module, changes, tuple(edit.lines), edit.description)
            place = places.get(edit.lines.start, len(places))
            yield _Ranked(suspect_edit, (edit.rank + handicap, place), edit.on_import)


def _alone(suspect: Suspect, module: Module) -> str:
    """Return a suspect's source on its own lines, with the file's other lines left blank.

    Each edit is parsed, which for a whole file would take longer than testing it.
    """
    file = read_module(module)
    node, _ = file.find(suspect.target.name, suspect.target.line)
    parts = [node]
    if isinstance(node, ast.ClassDef):  # Its methods are suspects in their own right.
        parts = [each for each in node.body if not isinstance(each, DefinitionNode)]
    lines = [""] * (node.end_lineno or node.lineno)
    for part in parts:
        rows = slice(file.code.first_row(part), part.end_lineno)
        lines[rows] = file.code.lines[rows]
    first = next((line for line in lines if line), "")
    if first[:1].isspace():
        lines[0] = "if True:"  # An indented block needs a header, and so never has the first line.
    return "\n".join(lines)
