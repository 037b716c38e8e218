"""The project's definitions by name, for an agent that asks for them."""

import textwrap

from pytest_execugraph.prompts.definition_text import clip
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.relevance import relevance_for
from pytest_execugraph.prompts.summaries import (
    is_in_class_summary,
    name_and_type,
    settings_summary,
    summary,
)
from pytest_execugraph.source.module import Definition, walk
from pytest_execugraph.source.project_settings import is_settings_class, is_settings_module

_CHARACTERS_PER_TOKEN = 3


class ProjectLookup:
    """Reads only the project's source: no test, no installed code, and no other file."""

    def __init__(self, facts: ProblemFacts) -> None:
        self._facts = facts
        self._relevance = relevance_for(facts)
        modules = facts.neighbourhood
        sources = [m for m in (*modules.near, *modules.far) if m not in facts.scan.test_code]
        named = [each for module in sources for each in module.definitions if each.name]
        self._definitions = sorted(named, key=lambda each: -self._relevance.scores.get(each, 0.0))

    def outline(self, tokens: int) -> str:
        """Return a line for each module with its most relevant names, in about ``tokens``."""
        names: dict[str, list[str]] = {}
        room = tokens * _CHARACTERS_PER_TOKEN
        for each in self._definitions:
            if not each.parent:
                module = each.outline.name
                room -= len(each.name) + 2 + (0 if module in names else len(module) + 1)
                if room < 0:
                    break
                names.setdefault(module, []).append(each.name)
        return "\n".join(f"{module}: {', '.join(names[module])}" for module in names)

    def definition(self, name: str) -> str | None:
        """Return the source for ``name``, ``Class.name`` or ``module.name``, or None."""
        ending = "." + name.replace(":", ".")
        for each in self._definitions:
            if f".{each.outline.name}.{each.qualified}".endswith(ending):
                return f"# module {each.outline.name}\n{textwrap.dedent(self._text(each))}"
        return None

    def _text(self, definition: Definition) -> str:
        if is_settings_class(definition):
            return settings_summary(definition)
        if definition.kind == "variable":
            if is_settings_module(definition.outline) or not self._relevance.uses[definition]:
                return name_and_type(definition)
            return summary(definition)
        whole = definition.masked_text
        if self._may_be_a_reference(definition) or clip(whole) != whole:
            members = walk(definition.children())
            parts = [definition, *(each for each in members if not is_in_class_summary(each))]
            return clip("\n".join(summary(e, self._relevance.gained.get(e, ())) for e in parts))
        return whole

    def _may_be_a_reference(self, definition: Definition) -> bool:
        """Return True if only tests use it, as they would an implementation to compare with."""
        top = definition.top_level
        return not self._relevance.uses[top] and top.name in self._facts.scan.called_by_tests
