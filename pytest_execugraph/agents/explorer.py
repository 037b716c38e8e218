"""Lets the model ask for the project's definitions by name, and hands them to the Generator."""

import re

from pydantic import BaseModel, Field, ValidationError

from pytest_execugraph import Agent, Note, Turn

OUTLINE = "The project's modules define these names:\n{outline}"
INSTRUCTION = """\
Which definitions, not shown above, must you read before you write the code? Answer in JSON, with at
most {most} names such as "Class", "Class.method" or "function": {{"names": ["..."]}}
If you need none: {{"names": []}}"""
ROUNDS = 2
MOST_NAMES = 6
# A note is cut at 4,000 characters, and half a definition would mislead.
MOST_CHARACTERS = 3_900
_NAME = r"[^\W\d]\w*(?:[.:][^\W\d]\w*)*"
# In a reply that is not the JSON asked for: a quoted name, or an item of a list.
_LISTED = re.compile(
    rf"""["'`]({_NAME})(?:\(\))?["'`](?!\s*:\s*\[)"""
    rf"|(?:^|,|: )[ \t]*(?:[-*] |\d+[.)] )?({_NAME})(?:\(\))?(?=[ \t]*(?:,|\.?$))",
    re.MULTILINE,
)


class Wanted(BaseModel):
    names: list[str] = Field(json_schema_extra={"maxItems": MOST_NAMES})


def explore(turn: Turn) -> Note | None:
    """Ask which definitions are needed, and once more, since those name others."""
    outline = turn.outline()
    if not outline:
        return None
    opening = [OUTLINE.format(outline=outline)]
    if turn.verdict:
        opening.append(f"The last attempt failed. {turn.verdict.feedback}")
    question = INSTRUCTION.format(most=MOST_NAMES)
    asked: list[str] = []
    shown: dict[str, str] = {}  # by the name that was asked for
    for _ in range(ROUNDS):
        instruction = "\n\n".join(filter(None, [*opening, _block(shown), question]))
        reply = turn.ask(instruction, max_tokens=100, schema=Wanted.model_json_schema())
        before = len(shown)
        for name in _names_in(reply.text):
            if name not in asked:
                asked.append(name)
                source = turn.definition(name)
                is_new = source not in shown.values()
                if source and is_new and len(_block({**shown, name: source})) <= MOST_CHARACTERS:
                    shown[name] = source
        if len(shown) == before:
            break
    return Note(_block(shown), data={"asked": asked, "shown": list(shown)})


def _names_in(text: str) -> list[str]:
    """Return the names that a reply asks for, in JSON, in a plain list, or among other words."""
    text = text.rpartition("</think>")[2]
    try:
        entries = Wanted.model_validate_json(text[text.find("{") : text.rfind("}") + 1]).names
    except ValidationError:
        entries = [quoted or listed for quoted, listed in _LISTED.findall(text)]
    names = (entry.strip().removesuffix("()") for entry in entries)
    return list(dict.fromkeys(name for name in names if re.fullmatch(_NAME, name)))[:MOST_NAMES]


def _block(definitions: dict[str, str]) -> str:
    """Return definitions as one fenced block, or "" if there are none."""
    code = "\n\n".join(source.rstrip() for source in definitions.values())
    fence = "````" if "```" in code else "```"
    return code and f"These exist in the project:\n{fence}python\n{code}\n{fence}"


# Before the Planner, which then sees the definitions too.
AGENT = Agent("explorer", "plan", explore, order=-1)
