"""All that prompts can say about one problem."""

from collections.abc import Callable, Mapping

from pytest_execugraph.base.errors import TooLargeError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.discovery import DiscoveredProblem, Findings
from pytest_execugraph.prompts.excerpt import Priority, location_of
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.fitting import fit
from pytest_execugraph.prompts.layout import lay_out
from pytest_execugraph.prompts.prefill import find_openings, task_as_prefill
from pytest_execugraph.prompts.sections import SECTIONS
from pytest_execugraph.source.module import walk


class PromptContext:
    """The start of every prompt about one problem, at whatever length a model has room for.

    Attributes:
        task: The stubs and the missing names alone, as a prompt shows them.
        openings: The header and docstring of each function or class target, to start a reply with.
        preamble: Not None if the whole task can be sent as the start of the reply, which takes a
            lone function with hidden tests. It is the imports to put before that, if any.
        test_literals: The constants in the examples' code, which a solution should not look up.
    """

    def __init__(self, facts: ProblemFacts) -> None:
        self._problem = facts.problem
        excerpts = [excerpt for section in SECTIONS for excerpt in section(facts)]
        self._excerpts = sorted(excerpts, key=lambda excerpt: excerpt.priority)
        self.task = lay_out(facts.problem, (e for e in excerpts if e.priority == Priority.TASK))
        self.openings = find_openings(facts)
        self.preamble, in_prefill = task_as_prefill(facts)
        self._in_prefill = set(map(location_of, in_prefill))
        self.test_literals = _test_literals(facts)

    def render(self, tokens: int, count: Callable[[str], int], *, opened: bool = False) -> str:
        """Return the task and as much of the rest as fits in ``tokens``, by ``count``.

        If the reply is ``opened`` with the preamble and the opening, what they say is left out.
        Raise TooLargeError if the task alone does not fit.
        """
        task_tokens = count(self.task)
        if task_tokens > tokens:
            raise TooLargeError(
                f"the stubs alone take {task_tokens:,} tokens, and the model's context has room for"
                f" {max(tokens, 0):,}. Shorten the docstring, or raise synth_context_tokens"
            )
        chosen = fit(self._excerpts, tokens - task_tokens, count)
        if opened:
            chosen = [excerpt for excerpt in chosen if excerpt.location not in self._in_prefill]
        return lay_out(self._problem, chosen)


def build_context(
    findings: Findings,
    discovered: DiscoveredProblem,
    is_written: Callable[[Target], bool] = lambda target: False,
    earlier_code: Mapping[Target, str] | None = None,
    results: Mapping[str, TestResult] | None = None,
) -> PromptContext:
    """Gather a problem's excerpts. Raise UsageError if a marker names an unusable context file.

    The last three arguments are described in ``ProblemFacts``.
    """
    with findings.project_imports():
        facts = ProblemFacts(
            findings.scan, discovered, is_written, earlier_code or {}, results or {}
        )
        return PromptContext(facts)


def _test_literals(facts: ProblemFacts) -> frozenset[object]:
    scan = facts.scan
    reached = {definition for case in facts.examples for definition in scan.reach(case).definitions}
    test_code = walk(definition for definition in reached if definition.outline in scan.test_code)
    return frozenset(value for definition in test_code for value in definition.references.literals)
