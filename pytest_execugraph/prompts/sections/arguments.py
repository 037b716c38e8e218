"""What the tests really passed to each target, as the sandbox recorded it at the stub."""

import re
from collections.abc import Iterator

from pytest_execugraph.base.problem import Target
from pytest_execugraph.base.runs import RecordedCall
from pytest_execugraph.discovery import CollectedTest
from pytest_execugraph.prompts.excerpt import Excerpt, Position, Priority, Section
from pytest_execugraph.prompts.facts import ProblemFacts

_SECTION = Section("What the arguments really held in the tests", Position.AFTER_TASK, language="")
_CALLS_PER_TARGET = 2
# With many targets, the calls beyond this much text get only the room that is left.
_ESSENTIAL_CHARACTERS = 1_200
_WORD = re.compile(r"\b[^\W\d]\w*")
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_ENUM_VALUE = re.compile(r"(?<=\w)\.\w+")
# What stands for a value that is withheld or cut, such as <str> or <500 items>.
_PLACEHOLDER = re.compile(r"<[^<>]*>")


def recorded_arguments(facts: ProblemFacts) -> Iterator[Excerpt]:
    """Yield a call of each target, and a second one if it has arguments of another shape."""
    if not facts.shows_tests:
        return
    characters = 0
    for position, target in enumerate(facts.problem.targets):
        for number, text in enumerate(_describe_calls(facts, target)):
            characters += len(text)
            is_essential = characters <= _ESSENTIAL_CHARACTERS
            priority = Priority.ESSENTIAL if is_essential else Priority.USEFUL
            yield Excerpt(_SECTION, priority, text, (f"arguments {position:04}", number))


def _describe_calls(facts: ProblemFacts, target: Target) -> list[str]:
    """Return the text for each call of a target that tells something new."""
    texts: list[str] = []
    # The names of the classes and members that have been shown, by parameter.
    shown: dict[str, set[str]] = {}
    for case, test, call in _calls_of(facts, target):
        arguments = dict(call.arguments)
        if texts:
            arguments = _of_another_shape(arguments, shown)
        if _words(" ".join(arguments.values())) <= _spelled_out(facts, case, target):
            continue
        shown = {name: _names(value) for name, value in arguments.items()}
        test_name = test.partition("[")[0].rpartition("::")[2]
        lines = [f"  {name} = {value}" for name, value in arguments.items()]
        texts.append("\n".join([f"{call.function}, when {test_name} ran it:", *lines]))
        if len(texts) == _CALLS_PER_TARGET:
            break
    return texts


def _of_another_shape(arguments: dict[str, str], shown: dict[str, set[str]]) -> dict[str, str]:
    """Return the arguments with a class or a member that is new, each less its known lines."""
    different = {}
    for name, value in arguments.items():
        known = shown.get(name, set())
        first, *members = value.splitlines()
        members = [line for line in members if line.split()[0] not in known]
        if not _names(first) <= known:
            different[name] = "\n".join([first, *members])
    return different


def _calls_of(
    facts: ProblemFacts, target: Target
) -> Iterator[tuple[CollectedTest, str, RecordedCall]]:
    """Yield the examples' calls of a target, each with its example and its node id."""
    for case in facts.examples:
        tests = [case.id]
        if case.whole_file:
            tests = [test for test in facts.results if test.startswith(f"{case.id}::")]
        for test in tests:
            result = facts.results.get(test)
            for call in result.calls if result else ():
                if call.target == target:
                    yield case, test, call


def _spelled_out(facts: ProblemFacts, case: CollectedTest, target: Target) -> set[str]:
    """Return the words in a test, its fixtures and parameters, and the stub."""
    texts = [case.doctest or "", case.parameters()]
    texts += (definition.text for definition in facts.scan.seeds(case))
    if stub := facts.definitions.get(target):
        texts.append(stub.text)
    return set(_WORD.findall(" ".join(texts)))


def _words(value: str) -> set[str]:
    return set(_WORD.findall(_PLACEHOLDER.sub("", value))) - {"True", "False", "None"}


def _names(value: str) -> set[str]:
    """Return the classes and members in a description, without its texts and enum values."""
    return _words(_ENUM_VALUE.sub("", _STRING.sub("", value)))
