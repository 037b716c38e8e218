"""The existing code that a fix may have to change."""

from collections.abc import Iterator

from pytest_execugraph.base.suspects import Suspect
from pytest_execugraph.prompts import definition_text, summaries
from pytest_execugraph.prompts.excerpt import Excerpt, Priority, quote
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.sections.modules import module_section
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.project_settings import is_settings_class, is_settings_module

# A longer first suspect is cut to fit like the others, and so cannot overflow the window.
_LONGEST_TASK = 3_000  # characters
_NEIGHBOURS = 2


def first_suspect(facts: ProblemFacts) -> Iterator[Excerpt]:
    """Yield the likeliest suspect, which is never left out."""
    for suspect in facts.suspects[:1]:
        excerpts = _excerpts(facts, suspect, Priority.TASK)
        yield from (each for each in excerpts if len(each.text) <= _LONGEST_TASK)


def suspects(facts: ProblemFacts) -> Iterator[Excerpt]:
    """Yield the code of each suspect. For a place for new code, that is its last functions."""
    for suspect in facts.suspects:
        yield from _excerpts(facts, suspect, Priority.REQUESTED)


def definitions_of(facts: ProblemFacts, suspect: Suspect) -> list[Definition]:
    """Return a suspect's definition or, at a place for new code, those that it would follow."""
    target = suspect.target
    if target.name:
        return [facts.definitions[target]] if target in facts.definitions else []
    outline = facts.scan.index.module(target.module)
    if not isinstance(outline, SourceModule):
        return []
    last = [each for each in outline.top if each.name][-_NEIGHBOURS:]
    # A class is shown without its methods, and the new code may be one more of them.
    methods = [each for owner in last[-1:] for each in owner.children() if each.kind == "function"]
    return last + methods[-1:]


def _excerpts(facts: ProblemFacts, suspect: Suspect, priority: Priority) -> Iterator[Excerpt]:
    section = module_section(suspect.target.module)
    for each in definitions_of(facts, suspect):
        yield quote(each, section, priority, _text(each), suspect.score)


def _text(definition: Definition) -> str:
    """Return a definition's code. A class comes without its methods, and a setting as a type."""
    if is_settings_class(definition):
        return summaries.settings_summary(definition)
    if definition.kind == "class":
        return definition_text.class_summary(definition)
    if definition.kind == "variable" and is_settings_module(definition.outline):
        return summaries.name_and_type(definition)
    return definition.masked_text
