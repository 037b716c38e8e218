"""The modules that hold the targets: the stubs, and the code around them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from pytest_execugraph.base.problem import Module
from pytest_execugraph.prompts import definition_text, summaries, surroundings
from pytest_execugraph.prompts.definition_text import clip, enclosing_classes
from pytest_execugraph.prompts.excerpt import Excerpt, Position, Priority, Section, quote
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.relevance import CONSTRUCTORS, Relevance, relevance_for
from pytest_execugraph.prompts.sections.project_code import unwritten_section
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.project_settings import is_settings_class, is_settings_module

_LONGEST_VARIABLE = 400  # characters
_IMPORT = 0.8
_SAME_CLASS = 0.7
_VARIABLE = 0.5
# The relevance of the nearest bodies, and of the others.
_BODIES = (0.5, 0.35)
_FURTHER_BODIES = 0.02
_NEAREST_METHOD = 0.95  # Nothing else shows as well how `self` is used.


def task(facts: ProblemFacts) -> Iterator[Excerpt]:
    """Yield the stubs, and the classes that lack a member."""
    for module, outline, section in _modules(facts):
        targets = _targets_in(facts, outline)
        yield from (e for e in _nested(targets, section) if e.priority == Priority.TASK)
        for owner in _lacking_members(facts, module):
            yield quote(owner, section, Priority.TASK, definition_text.opening(owner))
        suspects = {facts.definitions.get(each.target) for each in facts.suspects}
        for target in targets:
            if not target.container and target not in suspects:
                yield quote(target, section, Priority.TASK, definition_text.as_task(target))


def around_the_targets(facts: ProblemFacts) -> Iterator[Excerpt]:
    """Yield the rest of each of the problem's modules, nearest to the targets first."""
    relevance = relevance_for(facts)
    for module, outline, section in _modules(facts):
        targets = _targets_in(facts, outline)
        yield from (e for e in _nested(targets, section) if e.priority != Priority.TASK)
        # None stands for the module itself.
        owners = {target.parent for target in targets}.union(_lacking_members(facts, module))
        mentioned = set(re.findall(r"\w+", " ".join(target.text for target in targets)))
        others = _others_nearest_first(outline, targets)
        for definition in others:
            same_class = definition.parent is not None and definition.parent in owners
            is_constructor = same_class and definition.name in CONSTRUCTORS
            is_essential = definition.name in mentioned or definition in owners or is_constructor
            priority = Priority.ESSENTIAL if is_essential else Priority.USEFUL
            score = max(relevance.scores.get(definition, 0.3), _SAME_CLASS * same_class)
            if isinstance(definition.node, ast.Import | ast.ImportFrom):
                score = _IMPORT
            elif definition.kind == "variable":
                score = max(score, _VARIABLE)
            text = _text(definition, relevance, in_full=definition in owners or is_constructor)
            is_shown = definition.parent not in owners and summaries.is_in_class_summary(definition)
            if facts.is_unwritten(definition):
                # Few solutions need one that is still to be written.
                yield quote(definition, unwritten_section(outline), priority, text, score / 3)
            elif text and not (definition.parent and is_shown):
                yield quote(definition, section, priority, text, score)
        yield from _neighbours_bodies(facts, others, owners, section)


def _neighbours_bodies(
    facts: ProblemFacts, others: list[Definition], owners: set[Definition | None], section: Section
) -> Iterator[Excerpt]:
    """Yield whole functions, which show the house style and how a class's state is used."""
    neighbours = 0
    for definition in others:
        if definition.kind != "function" or _is_empty(facts, definition):
            continue
        if definition.parent not in owners:
            score = _FURTHER_BODIES / 2
        elif definition.parent and not neighbours:
            score = _NEAREST_METHOD
        else:
            score = _BODIES[neighbours] if neighbours < len(_BODIES) else _FURTHER_BODIES
        neighbours += definition.parent in owners
        yield quote(definition, section, Priority.USEFUL, clip(definition.masked_text), score)


def module_section(name: str) -> Section:
    return Section(f"Module `{name}`", Position.TASK)


def _modules(facts: ProblemFacts) -> Iterator[tuple[Module, SourceModule, Section]]:
    """Yield each of the problem's modules that exists, with its source and its section."""
    for module in facts.problem.modules:
        outline = facts.scan.index.module(module.name)
        if isinstance(outline, SourceModule):
            yield module, outline, module_section(module.name)


def _targets_in(facts: ProblemFacts, outline: SourceModule) -> list[Definition]:
    return [each for each in facts.definitions.values() if each.outline is outline]


def _lacking_members(facts: ProblemFacts, module: Module) -> Iterator[Definition]:
    for missing in module.targets:
        if missing.kind == "missing" and "." in missing.name:
            yield facts.scan.definition(module.name, missing.name.rpartition(".")[0])[-1]


def _nested(targets: list[Definition], section: Section) -> Iterator[Excerpt]:
    """Yield the functions and blocks that have targets inside."""
    for container in dict.fromkeys(each.container for each in targets if each.container):
        for line, priority, text in surroundings.pieces(container, targets):
            excerpt = quote(container, section, priority, text)
            yield replace(excerpt, location=(str(container.outline.path), line))


def _others_nearest_first(outline: SourceModule, targets: list[Definition]) -> list[Definition]:
    """Return what is not shown with a target, by its distance from the first or else the end."""
    with_targets = {*targets, *(target.container for target in targets)}
    others = []
    for each in outline.definitions:
        if each not in with_targets and set(targets).isdisjoint(enclosing_classes(each)):
            others.append(each)
    anchors = targets or outline.top[-1:]  # Missing names will go at the end.
    return sorted(others, key=lambda each: abs(each.node.lineno - anchors[0].node.lineno))


def _text(definition: Definition, relevance: Relevance, *, in_full: bool) -> str:
    """Return the short form of a definition, or nothing for a statement that defines none."""
    outline, gained = definition.outline, relevance.gained.get(definition, ())
    if definition.kind == "class":
        if is_settings_class(definition):
            return summaries.settings_summary(definition)
        if in_full:
            constructors = [each.text for each in definition.members.get("__init__", ())]
            fields = summaries.gained_fields(definition, gained)
            fields += summaries.attribute_comment(definition, " ".join([*constructors, *fields]))
            fields += summaries.method_comment(definition)
            return "\n".join([definition_text.class_summary(definition), *fields])
        return summaries.summary(definition, gained)
    if definition.kind == "function":
        return clip(definition.masked_text) if in_full else definition_text.signature(definition)
    if definition.kind == "variable" and is_settings_module(outline):
        return summaries.name_and_type(definition)
    is_docstring = definition is outline.top[0] and ast.get_docstring(outline.tree)
    if definition.kind == "variable" or is_docstring:
        return clip(definition.masked_text, _LONGEST_VARIABLE)
    if isinstance(definition.node, ast.Import | ast.ImportFrom):
        return definition.text
    if definition.references.imports and not is_settings_module(outline):
        return clip(definition.masked_text, _LONGEST_VARIABLE)  # a `try` or `if` around imports
    return "" if is_settings_module(outline) else summaries.summary(definition)


def _is_empty(facts: ProblemFacts, definition: Definition) -> bool:
    """Return True if a function's body says nothing."""
    stub = facts.scan.stubs.get(definition)
    return facts.is_unwritten(definition) or bool(stub and not stub.excuse)
