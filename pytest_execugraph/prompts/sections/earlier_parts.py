"""The code that earlier parts of a large problem have put into the targets' classes."""

from collections.abc import Iterator

from pytest_execugraph.prompts.definition_text import clip
from pytest_execugraph.prompts.excerpt import Excerpt, Priority, Section
from pytest_execugraph.prompts.facts import ProblemFacts


def earlier_parts(facts: ProblemFacts) -> Iterator[Excerpt]:
    """Yield that code. A constructor comes first, since it names the state that methods use."""
    for target, code in facts.earlier_code.items():
        section = Section(f"Already written, in `{target.module}`")
        priority = Priority.ESSENTIAL if target.name.endswith(".__init__") else Priority.USEFUL
        location = (target.name, target.line or 0)
        yield Excerpt(section, priority, clip(code.strip()), location, relevance=0.7)
