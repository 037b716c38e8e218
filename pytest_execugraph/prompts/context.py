"""All that prompts can say about one problem."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property

from pytest_execugraph.base.errors import TooLargeError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import TestResult
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.discovery import DiscoveredProblem, Findings
from pytest_execugraph.prompts.excerpt import Excerpt, Position, Priority, location_of
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.fitting import fit
from pytest_execugraph.prompts.layout import lay_out
from pytest_execugraph.prompts.lookup import ProjectLookup
from pytest_execugraph.prompts.prefill import find_fix_openings, find_openings, task_as_prefill
from pytest_execugraph.prompts.sections import SECTIONS, modules, suspects
from pytest_execugraph.prompts.sections.context_files import context_files
from pytest_execugraph.prompts.steering import steered
from pytest_execugraph.source.known_imports import KnownImports
from pytest_execugraph.source.module import walk

_CHARACTERS_PER_TOKEN = 4
_LIKELY = 0.6  # the least relevance of what a prompt for one line shows


class PromptContext:
    """The start of every prompt about one problem, at whatever length a model has room for.

    Attributes:
        task: The stubs and the missing names alone, as a prompt shows them.
        modules: Those that a prompt is about. A fix may change more.
        openings: The header and docstring of each function or class target, to start a reply with.
        fix_openings: The same for a fix: the first words of each suspect that is shown.
        preamble: Not None if the whole task can be sent as the start of the reply, which takes a
            lone function with hidden tests. It is the imports to put before that, if any.
        test_literals: The constants in the examples' code, which a solution should not look up.
    """

    def __init__(
        self,
        facts: ProblemFacts,
        project_imports: Callable[[], AbstractContextManager[None]],
        settings: Settings,
    ) -> None:
        self._facts = facts
        self._settings = settings
        self._project_imports = project_imports
        self.modules = facts.problem.modules
        self._task = [*modules.task(facts), *suspects.first_suspect(facts)]
        self.task = lay_out(facts.problem, self._task)
        self.openings = find_openings(facts)
        self.fix_openings = find_fix_openings(facts)
        self.preamble, in_prefill = task_as_prefill(facts)
        self._in_prefill = set(map(location_of, in_prefill))
        self.test_literals = _test_literals(facts)

    # What follows reads the project, which a problem with a stored solution never needs.

    @cached_property
    def imports(self) -> KnownImports:
        """The imports that a reply may leave out, since the project tells what they are."""
        with self._project_imports():
            return self._facts.imports

    @cached_property
    def lookup(self) -> ProjectLookup:
        """The project's definitions by name."""
        with self._project_imports():
            return ProjectLookup(self._facts)

    def render_for_lines(self, tokens: int, count: Callable[[str], int], allowance: int) -> str:
        """Return what a fix's suspects are most likely to use, without their own code or tests."""
        own = set(map(location_of, self._facts.definitions.values()))
        others = []
        for excerpt in self._others():
            is_wanted = excerpt.priority < Priority.USEFUL or excerpt.relevance >= _LIKELY
            is_test = excerpt.section.position == Position.AFTER_TASK
            if is_wanted and not is_test and excerpt.location not in own:
                others.append(excerpt)
        room = tokens - count(steered("", self._settings))
        return self._lay_out(fit([], others, room, allowance, count))

    def render(
        self,
        tokens: int,
        count: Callable[[str], int],
        allowance: Callable[[int], int],
        *,
        opened: bool = False,
    ) -> str:
        """Return the task, the user's steering, and as much else as ``count`` fits in ``tokens``.

        ``allowance`` is told about how many tokens the project has to offer, and says how many of
        them to take. If the reply is ``opened`` with the preamble and the opening, what they say
        is left out. Raise TooLargeError if the first two alone do not fit.
        """
        least = steered(self.task, self._settings)
        task_tokens = count(least)
        if task_tokens > tokens:
            what, long = "the stubs alone", "the docstring"
            if least != self.task:
                what, long = "the stubs, synth_instructions and the hint", "them"
            raise TooLargeError(
                f"{what} take {task_tokens:,} tokens, and the model's context has room for"
                f" {max(tokens, 0):,}. Shorten {long}, or raise synth_context_tokens"
            )
        others = self._others()
        offered = sum(len(excerpt.text) for excerpt in others) // _CHARACTERS_PER_TOKEN
        chosen = fit(self._task, others, tokens - task_tokens, allowance(offered), count)
        if opened:
            chosen = [excerpt for excerpt in chosen if excerpt.location not in self._in_prefill]
        return self._lay_out(chosen)

    def _lay_out(self, excerpts: list[Excerpt]) -> str:
        return steered(lay_out(self._facts.problem, excerpts), self._settings)

    def _others(self) -> list[Excerpt]:
        with self._project_imports():
            return [excerpt for section in SECTIONS for excerpt in section(self._facts)]


def build_context(
    findings: Findings,
    discovered: DiscoveredProblem,
    settings: Settings,
    is_written: Callable[[Target], bool] = lambda target: False,
    earlier_code: Mapping[Target, str] | None = None,
    results: Mapping[str, TestResult] | None = None,
) -> PromptContext:
    """Return a problem's context. Raise UsageError if a marker names an unusable context file.

    The last three arguments are described in ``ProblemFacts``.
    """
    with findings.project_imports():
        facts = ProblemFacts(
            findings.scan, discovered, is_written, earlier_code or {}, results or {}
        )
        list(context_files(facts))  # An unusable file is an error before any model is asked.
        return PromptContext(facts, findings.project_imports, settings)


def _test_literals(facts: ProblemFacts) -> frozenset[object]:
    test_code = walk(each for each in facts.reached if each.outline in facts.scan.test_code)
    return frozenset(value for definition in test_code for value in definition.references.literals)
