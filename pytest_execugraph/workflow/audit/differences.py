"""Looks for inputs on which the solution and other code that passes give different results."""

import ast
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace

from pytest_execugraph.base.problem import Candidate
from pytest_execugraph.reports.model import Difference
from pytest_execugraph.sandbox.protocol.inputs import Answers, Calls, InputOptions, Result
from pytest_execugraph.sandbox.protocol.screening import Variant
from pytest_execugraph.source.input_variations import constants_in, has_negatives, variations
from pytest_execugraph.source.syntax import is_python, parse
from pytest_execugraph.source.text.encoding import decode
from pytest_execugraph.workflow.audit.mutants import FileMutant
from pytest_execugraph.workflow.audit.rivals import Rival
from pytest_execugraph.workflow.audit.runs import AuditRuns

# For one function, and for all together.
_MOST_INPUTS, _MOST_INPUTS_IN_ALL = 400, 1600
_MOST_RIVALS = 4
_SECONDS_PER_RUN = 8.0
# The rest of the audit's time is for confirming survivors.
_SHARE_OF_THE_TIME = 0.75


@dataclass(frozen=True)
class Example:
    """An input, with the solution's result and that of the code that ``other`` names."""

    calls: Calls
    source: str
    result: Result
    other: str
    other_result: Result

    @property
    def awkwardness(self) -> tuple[bool, bool, int]:
        """Lower for an input that is like the tests' own, and so one that the code is meant for."""
        raises = self.result.raised or self.other_result.raised
        return raises, has_negatives(self.source), self.calls.inputs.index(self.source)

    def as_record(self, number: int) -> Difference:
        """Return it with a test, which fails until the user has filled in the right result."""
        result, other_result = self.result.text, self.other_result.text
        words = set(re.findall(r"\w+", f"{self.source} {result} {other_result}"))
        *setup, call = self.source.split("\n")
        name = re.split("[:.]", self.calls.function)[-1].strip("_")
        lines = [
            *_imports_of(words, self.calls.imports),
            "",
            f"def test_{name}_open_case_{number}({', '.join(self.calls.fixtures)}):",
            *(f"    {line}" for line in setup),
            f"    # the solution: {result}",
            f"    # {self.other}: {other_result}",
            f"    assert {call} == ...",
        ]
        test = "\n".join(lines) + "\n"
        return Difference(other=self.other, result=result, other_result=other_result, test=test)


@dataclass
class MutantEvidence:
    """The mutants that an input tells from the solution, and those that seem ``equivalent``."""

    examples: dict[FileMutant, Example] = field(default_factory=dict)
    equivalent: set[FileMutant] = field(default_factory=set)


class DifferenceSearch:
    """Records the tests' calls of the solution when first asked, and makes up others like them."""

    def __init__(self, runs: AuditRuns, solution: Candidate) -> None:
        self._runs, self._solution = runs, solution
        self._calls: dict[str, Calls] | None = None
        # By function: the inputs without negative numbers, unless the tests have some.
        self._usual: dict[str, Calls] = {}

    def weigh(self, mutants: Sequence[FileMutant]) -> MutantEvidence:
        """Run the usual inputs on mutants that the tests have not noticed."""
        evidence, differing = MutantEvidence(), set()
        if not (mutants and self._make_inputs()):
            return evidence
        variants = [each.as_variant() for each in mutants]
        for answers in self._ask(self._solution, self._usual.values(), variants):
            calls = self._usual[answers.function]
            # A function that always returns the same does its work where no result shows it.
            values = {each.value for each in answers.results if each and not each.raised}
            is_telling = len(values) > 1 or calls.inputs[0].startswith("subject =")
            is_telling = is_telling and 2 * len(answers.results) > len(calls.inputs)
            for comparison in answers.comparisons:
                mutant = mutants[comparison.variant]
                if not comparison.agrees:
                    differing.add(mutant)
                elif is_telling:
                    evidence.equivalent.add(mutant)
                if comparison.example and (own := answers.results[comparison.example[0]]):
                    index, result = comparison.example
                    name = f"with the change from {mutant.mutant.description}"
                    example = Example(calls, calls.inputs[index], own, name, result)
                    evidence.examples.setdefault(mutant, example)
        evidence.equivalent -= differing
        return evidence

    def compare(self, rivals: Iterable[Rival]) -> list[Example]:
        """Return an example for each rival that passes the tests, and differs on some input."""
        chosen = list(itertools.islice(rivals, _MOST_RIVALS))
        if not (chosen and (calls := self._make_inputs())):
            return []
        before = self._results(self._solution, calls)
        theirs = [(each.name, self._results(each.candidate, calls)) for each in chosen if before]
        found = []
        for name, results in theirs:
            examples = []
            for (function, source), own in before.items():
                if (other := results.get((function, source))) and own.contradicts(other):
                    examples.append(Example(calls[function], source, own, name, other))
            found += sorted(examples, key=lambda example: example.awkwardness)[:1]
        # A result that depends on the clock or on the process is no longer the same by now.
        after = self._results(self._solution, calls) if found else {}
        return [e for e in found if after.get((e.calls.function, e.source)) == e.result]

    def _results(
        self, candidate: Candidate, calls: dict[str, Calls]
    ) -> dict[tuple[str, str], Result]:
        """Return a program's results, by function and input."""
        results: dict[tuple[str, str], Result] = {}
        for answers in self._ask(candidate, calls.values()):
            pairs = zip(calls[answers.function].inputs, answers.results, strict=False)
            results |= {(answers.function, source): result for source, result in pairs if result}
        return results

    def _ask(
        self, candidate: Candidate, calls: Iterable[Calls], variants: Sequence[Variant] = ()
    ) -> list[Answers]:
        """Return a program's answers, or none if it is a rival that fails the tests."""
        if not self._runs.has_time(_SHARE_OF_THE_TIME):
            return []
        options = InputOptions(list(calls), variants, _SECONDS_PER_RUN)
        run = self._runs.run(candidate.edits, inputs=options)
        return [] if run.failure and candidate is not self._solution else run.log.answers

    def _make_inputs(self) -> dict[str, Calls]:
        """Return the inputs by function. One whose arguments cannot be written out has none."""
        if self._calls is not None:
            return self._calls
        self._calls = {}
        if not self._runs.has_time(_SHARE_OF_THE_TIME):
            return self._calls
        recorded = _by_function(self._runs.run(self._solution.edits, "inputs").log.inputs)
        nodes = [
            node
            for edit in self._solution.edits
            for node in ast.walk(parse(decode(edit.content)))
            if getattr(node, "lineno", None) in edit.lines
        ]
        for function, calls in recorded.items():
            count = min(_MOST_INPUTS, _MOST_INPUTS_IN_ALL // len(recorded))
            inputs = variations(calls.inputs, constants_in(nodes, calls.numbers), count)
            self._calls[function] = replace(calls, inputs=inputs)
            # Most code is not meant for negative numbers, and its tests are not weak for that.
            if not any(map(has_negatives, calls.inputs)):
                inputs = [source for source in inputs if not has_negatives(source)]
            if inputs:
                self._usual[function] = replace(calls, inputs=inputs)
        return self._calls


def _imports_of(names: Set[str], statements: Sequence[str]) -> list[str]:
    """Return the imports of these names: whole modules first, then a line for each other module."""
    plain: list[str] = []
    by_module = defaultdict(list)
    for statement in sorted(statements):
        start, _, name = statement.rpartition(" ")
        if name in names and start == "import":
            plain.append(statement)
        elif name in names:
            by_module[start].append(name)
    return plain + [f"{start} {', '.join(each)}" for start, each in by_module.items()]


def _by_function(recorded: Iterable[Calls]) -> dict[str, Calls]:
    """Join the calls of each function, under the first test that made one."""
    joined: dict[str, Calls] = {}
    for calls in recorded:
        if all(map(is_python, calls.inputs)):
            first = joined.get(calls.function, calls)
            imports = sorted({*first.imports, *calls.imports})
            inputs = list(dict.fromkeys([*first.inputs, *calls.inputs]))
            joined[calls.function] = replace(first, imports=imports, inputs=inputs)
    return joined
