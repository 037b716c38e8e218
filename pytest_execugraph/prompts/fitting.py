"""Chooses the excerpts that a prompt has room for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pytest_execugraph.prompts.excerpt import Excerpt, Location, Priority, Section

_SECTION_TOKENS = 16  # for a title and a fence
_GAP_TOKENS = 1  # for the line breaks around an excerpt
_SHORTEST_CUT_TOKENS = 100
_MOST_CHARACTERS_PER_TOKEN = 8
# A prompt is short because reading is slow, so it is not filled up with what is hardly relevant.
_SHORT_PROMPT_TOKENS = 1_000
_WEAK_RELEVANCE = 0.35
# An excerpt of this length must be twice as relevant as a single word, to come before it.
_LONG_CHARACTERS = 2_000


def fit(
    task: Sequence[Excerpt],
    others: Sequence[Excerpt],
    room: int,
    allowance: int,
    count: Callable[[str], int],
) -> list[Excerpt]:
    """Return the task's excerpts, and the best of the others that fit in ``room`` more tokens.

    Those that the user did not ask for also stay within the ``allowance``. One that is too long is
    passed over for later, shorter ones. ``count`` gives the number of tokens in a text.
    """
    chosen = list(task)
    sections = {excerpt.section for excerpt in task}
    # The text that stands at each place so far.
    shown: dict[tuple[Section, Location], str] = {}
    for excerpt in task:
        _note(excerpt, shown)
    requested_left = sum(excerpt.priority == Priority.REQUESTED for excerpt in others)
    used = 0
    for excerpt in sorted(others, key=_rank):
        section = excerpt.section
        replaced = shown.get((section, excerpt.location), "")
        if len(excerpt.text) <= len(replaced):
            continue
        new_headers = [text for at, text in excerpt.headers if (section, at) not in shown]
        frame = count("\n".join(new_headers)) + _GAP_TOKENS - count(replaced)
        if section not in sections:
            frame += _SECTION_TOKENS + count(section.title)
        if excerpt.priority == Priority.REQUESTED:
            # These share three quarters of the room that is left.
            share = (room - used) * 3 // (4 * requested_left)
            requested_left -= 1
            excerpt = _cut(excerpt, share - frame, count)
            allowance += frame + count(excerpt.text)
        cost = frame + count(excerpt.text)
        is_filler = allowance < _SHORT_PROMPT_TOKENS and excerpt.relevance < _WEAK_RELEVANCE
        if used + cost <= min(room, allowance // 2 if is_filler else allowance):
            used += cost
            chosen.append(excerpt)
            sections.add(section)
            _note(excerpt, shown)
    return chosen


def _rank(excerpt: Excerpt) -> tuple[Priority, float]:
    """Return a key that puts first what gives the most for its length."""
    return excerpt.priority, -excerpt.relevance / (1 + len(excerpt.text) / _LONG_CHARACTERS)


def _note(excerpt: Excerpt, shown: dict[tuple[Section, Location], str]) -> None:
    for location, header in excerpt.headers:
        shown.setdefault((excerpt.section, location), header)
    shown[excerpt.section, excerpt.location] = excerpt.text


def _cut(excerpt: Excerpt, tokens: int, count: Callable[[str], int]) -> Excerpt:
    """Return as much of an excerpt's start as takes about ``tokens``."""
    text = excerpt.text[: max(tokens, 0) * _MOST_CHARACTERS_PER_TOKEN]
    while text and count(text) > max(tokens, _SHORTEST_CUT_TOKENS):
        text = text[: len(text) * 9 // 10]
    return excerpt if text == excerpt.text else replace(excerpt, text=f"{text}\n[the rest is cut]")
