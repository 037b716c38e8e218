"""Makes text of the chosen excerpts."""

from collections.abc import Iterable

from pytest_execugraph.base.problem import Problem
from pytest_execugraph.prompts.excerpt import Excerpt, Location, Section


def lay_out(problem: Problem, excerpts: Iterable[Excerpt]) -> str:
    """Return a block for each section, and then a sentence on each module's missing names."""
    sections: dict[Section, dict[Location, str]] = {}
    for excerpt in excerpts:
        texts = sections.setdefault(excerpt.section, {})
        for location, header in excerpt.headers:
            texts.setdefault(location, header)
        if len(excerpt.text) >= len(texts.get(excerpt.location, "")):
            texts[excerpt.location] = excerpt.text
    in_order = sorted(sections, key=lambda section: section.position)
    parts = [_block(section, sections[section]) for section in in_order]
    for module in problem.modules:
        if missing := [f"`{t.name}`" for t in module.targets if t.kind == "missing"]:
            parts.append(f"Module `{module.name}` does not define {', '.join(missing)} yet.")
    return "\n\n".join(parts)


def _block(section: Section, texts: dict[Location, str]) -> str:
    """Return the title and the fenced texts, with a blank line before each definition."""
    body = ""
    for _, text in sorted(texts.items()):
        set_apart = "\n" in text or text.lstrip().startswith(("def ", "class ", "# module "))
        body += f"\n\n{text}" if set_apart and not body.endswith(":") else f"\n{text}"
    body = body.lstrip("\n")
    return f"{section.title}:\n{fenced(body, section.language)}"


def fenced(text: str, language: str = "") -> str:
    """Return a text as a Markdown block, which may hold such blocks itself."""
    fence = "````" if "```" in text else "```"
    return f"{fence}{language}\n{text}\n{fence}"
