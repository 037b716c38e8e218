"""Holds candidates to the team's standards: its formatter, its commands and its check agents."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_execugraph.base import errors
from pytest_execugraph.base.agent import Agent
from pytest_execugraph.base.limits import FEEDBACK_CHARACTERS
from pytest_execugraph.base.problem import Candidate, Edit, Target
from pytest_execugraph.base.runs import Evaluation
from pytest_execugraph.base.verdict import Verdict
from pytest_execugraph.editing import Proposal
from pytest_execugraph.evaluator.commands import CheckResult, TeamCommands
from pytest_execugraph.sandbox.protocol.value_text import clip, encodable
from pytest_execugraph.source.imports import line_range
from pytest_execugraph.source.syntax import parse, walk_definitions
from pytest_execugraph.source.text.encoding import decode
from pytest_execugraph.workflow.evaluation import AttemptEvaluator, fingerprint
from pytest_execugraph.workflow.generation.prompter import Prompter
from pytest_execugraph.workflow.job import Job
from pytest_execugraph.workflow.plugin_calls import call_agent, record_note
from pytest_execugraph.workflow.state import State
from pytest_execugraph.workflow.turn import AgentTurn

RunTests = Callable[[Candidate], Evaluation]


class TeamChecks:
    """Surrounds every run of the tests that can accept code, in one trial."""

    def __init__(self, commands: TeamCommands, agents: Sequence[Agent]) -> None:
        self._commands, self._agents = commands, agents
        self._refusals: dict[tuple[Edit, ...], list[CheckResult]] = {}

    @property
    def can_refuse(self) -> bool:
        return bool(self._commands.checks or self._agents)

    def judge(self, job: Job, candidate: Candidate, run_tests: RunTests) -> Evaluation:
        """Format a candidate, run the tests on it and, if they pass, have it checked."""
        judged, evaluation = self._formatted_and_tested(job, candidate, run_tests)
        if evaluation.verdict.outcome != "passed":
            return evaluation
        started = time.monotonic()
        refusals = [] if job.defers_checks else self._refusals_of(job, judged, evaluation.verdict)
        seconds = evaluation.verdict.seconds + time.monotonic() - started
        verdict = replace(evaluation.verdict, seconds=seconds)
        if not refusals:
            formatted = None if judged.edits == candidate.edits else judged.edits
            return replace(evaluation, verdict=verdict, formatted=formatted)
        share = FEEDBACK_CHARACTERS // len(refusals)
        texts = "\n".join(clip(each.refusal, share) for each in refusals)
        feedback = encodable(f"The tests pass, but {texts}")
        verdict = replace(verdict, outcome="check_failed", feedback=feedback, coverage=None)
        return replace(evaluation, verdict=verdict, refused=_refused(judged.edits, refusals))

    def _formatted_and_tested(
        self, job: Job, candidate: Candidate, run_tests: RunTests
    ) -> tuple[Candidate, Evaluation]:
        """Return the candidate as it was tested. It is not blamed for what the formatter did."""
        edits, warning = self._commands.format(candidate.edits)
        formatted = replace(candidate, edits=edits)
        evaluation = run_tests(formatted)
        if not evaluation.tests_pass and _differ_in_meaning(edits, candidate.edits):
            formatted, evaluation = candidate, run_tests(candidate)
            warning = "the code was left unformatted, since it fails the tests after synth_format"
        if warning and evaluation.verdict.outcome == "passed":
            job.record.warn(warning)
        return formatted, evaluation

    def _refusals_of(self, job: Job, candidate: Candidate, verdict: Verdict) -> list[CheckResult]:
        """Run all the checks, so that one retry can answer them all."""
        if candidate.edits not in self._refusals:
            results = []
            for command in self._commands.checks:
                with job.step(command.name, "check") as step:
                    results.append(result := self._commands.check(command, candidate.edits))
                    step.note = result.refusal or None
            results += [_ask(job, agent, candidate, verdict) for agent in self._agents]
            refusals = self._refusals[candidate.edits] = [r for r in results if r.refusal]
            if not refusals:
                job.record.warn(*(result.warning for result in results if result.warning))
        return self._refusals[candidate.edits]


def _ask(job: Job, agent: Agent, candidate: Candidate, verdict: Verdict) -> CheckResult:
    """Run a check agent. Unlike other advisers, it is never passed over if it fails."""
    state = State(proposal=Proposal((), candidate), verdict=verdict)
    with job.step(agent.name, agent.stage) as step:
        try:
            turn = AgentTurn(job, Prompter(job), AttemptEvaluator(job), state, step)
            record_note(step, call_agent(agent, turn))
        except (errors.UsageError, errors.OutageError):
            raise
        except errors.ExecuGraphError as error:
            raise errors.PluginError(f"the check {agent.name!r} failed: {error}") from error
    return CheckResult(f"the check {agent.name!r} says:\n{step.note}" if step.note else "")


def _differ_in_meaning(these: Sequence[Edit], those: Sequence[Edit]) -> bool:
    pairs = ((a.content, b.content) for a, b in zip(these, those, strict=True) if a != b)
    return any(fingerprint(decode(a)) != fingerprint(decode(b)) for a, b in pairs)


def _refused(edits: Sequence[Edit], refusals: Sequence[CheckResult]) -> frozenset[Target]:
    """Return the targets that hold the findings, or none if one of those may be about any."""
    by_line: dict[tuple[Path, int], Target] = {}
    for edit in edits:
        targets = {target.name: target for target in edit.module.targets}
        for name, node in walk_definitions(parse(decode(edit.content)).body):
            if target := targets.get(name):
                lines = line_range(node)
                by_line |= {(edit.module.path, line): target for line in lines}
    places = [place for each in refusals for place in each.places]
    if all(each.places for each in refusals) and all(place in by_line for place in places):
        return frozenset(by_line[place] for place in places)
    return frozenset()
