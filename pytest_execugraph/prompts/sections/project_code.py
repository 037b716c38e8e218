"""An outline of the project's other modules, the most relevant definitions first.

Only signatures and fields are shown: a body elsewhere may be the reference that a test compares to.
"""

from collections.abc import Iterator
from dataclasses import replace

from pytest_execugraph.prompts.excerpt import Excerpt, Priority, Section, location_of, quote
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.relevance import relevance_for
from pytest_execugraph.prompts.summaries import is_in_class_summary, name_and_type, summary
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.project_settings import is_settings_class, is_settings_module
from pytest_execugraph.source.syntax import AssignmentNode

_SECTION = Section("The project's other code")
_MOST_DEFINITIONS = 3_000


def project_code(facts: ProblemFacts) -> Iterator[Excerpt]:
    """Yield a summary of each relevant definition, under the name of its module."""
    relevance = relevance_for(facts)
    scores, homes = relevance.scores, facts.neighbourhood.homes
    others = [each for each in scores if each.outline not in homes and not _is_elsewhere(each)]
    texts: dict[Definition, str] = {}
    for definition in sorted(others, key=lambda each: -scores[each])[:_MOST_DEFINITIONS]:
        outline, score = definition.outline, scores[definition]
        if isinstance(definition.node, AssignmentNode) and not relevance.uses[definition]:
            # A value that only tests use may be the data of a holdout.
            text = name_and_type(definition)
        else:
            text = summary(definition, relevance.gained.get(definition, ()))
        texts[definition] = text
        if not text:
            continue
        if facts.is_unwritten(definition):
            # It will be written only if a solution calls it, which few do.
            yield quote(definition, unwritten_section(outline), Priority.USEFUL, text, score * 0.7)
        else:
            excerpt = quote(definition, _SECTION, Priority.USEFUL, text, score)
            headers = {(str(outline.path), 0): f"# module {outline.name}", **dict(excerpt.headers)}
            if definition.parent in texts:
                # A method under a bare header would look like all that its class has.
                headers[location_of(definition.parent)] = texts[definition.parent]
            yield replace(excerpt, headers=tuple(headers.items()))


def unwritten_section(outline: SourceModule) -> Section:
    """Return the section for a module's stubs that are no targets."""
    return Section(f"Not written yet, in `{outline.name}`")


def _is_elsewhere(definition: Definition) -> bool:
    """Return True for what is shown with its class, or among the settings."""
    if definition.parent:
        return is_in_class_summary(definition)
    is_value = definition.kind in ("variable", "statement") and is_settings_module(
        definition.outline
    )
    return is_value or is_settings_class(definition)
