"""The pieces of text that a prompt is put together from."""

from dataclasses import dataclass
from enum import IntEnum

from pytest_execugraph.prompts import definition_text
from pytest_execugraph.source.module import Definition

# A file and a line. A section shows its excerpts in this order.
Location = tuple[str, int]


class Priority(IntEnum):
    """Which excerpts get the room in a prompt, from first to last.

    ``ESSENTIAL`` and ``USEFUL`` ones share ``synth_prompt_tokens``. The others come on top.
    """

    TASK = 0  # the stubs. They are never left out or cut
    ESSENTIAL = 1  # what the stubs mention, their class, and the first test
    REQUESTED = 2  # text that the user asked for. It is cut to fit
    USEFUL = 3  # everything else, in the order of its relevance


class Position(IntEnum):
    """Where a section stands in the prompt, from top to bottom.

    The task comes last but for its tests, since the end is where a small model looks. Of two
    sections with one position, that with the higher priority comes first. The sentence on missing
    names follows them all.
    """

    BEFORE_TASK = 0
    TASK = 1
    AFTER_TASK = 2


@dataclass(frozen=True)
class Section:
    """A title in the prompt, with one fenced block under it."""

    title: str
    position: Position = Position.BEFORE_TASK
    language: str = "python"  # of the fence; empty for plain text


@dataclass(frozen=True)
class Excerpt:
    """Text for one location in one section.

    Of two that are chosen for one location, the longer replaces the shorter. That is how a
    signature grows into a whole function when there is room.
    """

    section: Section
    priority: Priority
    text: str
    location: Location
    # The headers of the classes around it, which are shown whenever it is.
    headers: tuple[tuple[Location, str], ...] = ()
    # From 0 to 1: how likely a solution is to need it. It orders the excerpts of one priority.
    relevance: float = 0.5


def quote(
    definition: Definition, section: Section, priority: Priority, text: str, relevance: float = 0.5
) -> Excerpt:
    """Return an excerpt that shows ``text`` for a definition, within the classes around it."""
    classes = definition_text.enclosing_classes(definition)
    headers = tuple((location_of(owner), definition_text.header(owner)) for owner in classes)
    return Excerpt(section, priority, text, location_of(definition), headers, relevance)


def location_of(definition: Definition) -> Location:
    return str(definition.outline.path), definition.node.lineno
