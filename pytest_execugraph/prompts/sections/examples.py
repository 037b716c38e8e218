"""The visible tests, with the fixtures and helpers that they use. Holdout data stays out."""

import textwrap
from collections.abc import Iterator

from pytest_execugraph.discovery import CollectedTest, StaticScan
from pytest_execugraph.prompts.definition_text import class_summary, clip, enclosing_classes, whole
from pytest_execugraph.prompts.excerpt import Excerpt, Position, Priority, Section, quote
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.references import find_references

_SECTION = Section("Tests", Position.AFTER_TASK)
# The relevance of the first tests, and of those after them. It falls fast enough for the project's
# code to get its share of a short prompt.
_RELEVANCE = (0.9, 0.75, 0.6, 0.5, 0.45, 0.4)
_FURTHER_TESTS = 0.1
# Only the start of a long test is that relevant.
_START_CHARACTERS = 600
_PARAMETER_SETS = 5


def example_tests(facts: ProblemFacts) -> Iterator[Excerpt]:
    """Yield the doctests of text files, then each test function followed by its helpers."""
    if not facts.shows_tests:
        return
    scan = facts.scan
    for case in facts.examples:
        # A doctest in a module is shown already, as part of its docstring.
        if case.doctest and case.path.suffix != ".py":
            yield Excerpt(_SECTION, Priority.USEFUL, clip(case.doctest), (case.id, 0), (), 0.8)
    held_out = {d for case in facts.hidden if not case.whole_file for d in scan.seeds(case)[:1]}
    functions = _test_functions(facts)
    for position, test in enumerate(_varied_first(scan, list(functions))):
        priority = Priority.USEFUL if position else Priority.ESSENTIAL
        relevance = _RELEVANCE[position] if position < len(_RELEVANCE) else _FURTHER_TESTS
        cases = functions[test]
        # If some of a test's parameters are held out, any decorator might lead to them. Comments
        # then give the visible ones.
        decorated = test not in held_out
        # Nothing is masked in the test itself, where a made-up password may be what is asked for.
        first_line = test.first_line if decorated else test.node.lineno
        text = test.outline.text(first_line, test.node.end_lineno or first_line)
        if not decorated:
            comments = "".join(f"# with {case.parameters()}\n" for case in cases[:_PARAMETER_SETS])
            text = textwrap.indent(comments, " " * test.node.col_offset) + text
        yield quote(test, _SECTION, priority, clip(text, _START_CHARACTERS), relevance)
        yield quote(test, _SECTION, Priority.USEFUL, clip(text), relevance / 2)
        fixtures = scan.seeds(cases[0])[1:] if cases else []
        for helper, text in _helpers(scan, test, fixtures, held_out):
            # A test cannot be read without its own file's data. A factory's name says enough.
            share = 0.8 if helper.outline is test.outline else 0.25
            yield quote(helper, _SECTION, Priority.USEFUL, text, relevance * share)


def _test_functions(facts: ProblemFacts) -> dict[Definition, list[CollectedTest]]:
    """Return the examples' functions, each with the tests that were collected from it."""
    functions: dict[Definition, list[CollectedTest]] = {}
    for case in facts.examples:
        if case.doctest is not None or facts.scan.marks_holdouts_elsewhere(case):
            continue
        seeds = facts.scan.seeds(case)
        if case.whole_file:
            # pytest could not list these, so the source must tell tests and holdouts apart.
            for seed in seeds:
                marked = any("holdout" in d.text for d in (seed, *enclosing_classes(seed)))
                if seed.name.startswith("test") and seed.kind == "function" and not marked:
                    functions[seed] = []
        elif seeds and seeds[0].name == case.function[-1]:
            functions.setdefault(seeds[0], []).append(case)
    return functions


def _varied_first(scan: StaticScan, tests: list[Definition]) -> list[Definition]:
    """Put first the tests that use one more target, so that every target gets an example."""
    seen: set[object] = set()
    first, rest = [], []
    for test in tests:
        links = scan.names.links(test)
        unwritten = {*links.missing, *(d for d in links.definitions if d in scan.stubs)}
        if unwritten <= seen:
            rest.append(test)
        else:
            first.append(test)
        seen |= unwritten
    return first + rest


def _helpers(
    scan: StaticScan, test: Definition, fixtures: list[Definition], held_out: set[Definition]
) -> Iterator[tuple[Definition, str]]:
    """Yield a test's fixtures and the test code that it and they use, each with its text."""
    decorated = test not in held_out
    queue, seen = [*fixtures, test], {test}
    for helper in queue:
        if helper is not test:
            text = whole(helper, decorated=decorated)
            if helper in seen or helper in held_out or "holdout" in text:
                continue
            seen.add(helper)
            yield helper, class_summary(helper) if helper.kind == "class" else clip(text)
        queue += (d for d in _test_code_used(scan, helper, decorated) if d not in seen)


def _test_code_used(scan: StaticScan, user: Definition, decorated: bool) -> list[Definition]:
    """Return the test code that a test, fixture or fake refers to, in the order of the source.

    Unless it is shown ``decorated``, what only its decorators refer to is left out.
    """
    used = scan.names.links(user).definitions - {user.parent}
    if user.decorators and not decorated:
        in_body = {chain[0] for chain in find_references(getattr(user.node, "body", ())).chains}
        used = {other for other in used if other.name in in_body or other.parent}
    if user.kind == "class" and not user.name.lower().startswith("test"):
        used |= set(user.children())
    helpers = (d for d in used if d.outline in scan.test_code and not d.name.startswith("test"))
    return sorted(helpers, key=lambda d: (d.outline.path, d.first_line))
