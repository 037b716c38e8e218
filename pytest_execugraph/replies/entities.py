"""Decoding the HTML entities that a model or a gateway has put in the place of operators."""

import html

from pytest_execugraph.replies.literals import Markup
from pytest_execugraph.source.text.changes import TextChange, changed_text

# A string between escaped quotes is taken whole: it is escaped too, and may hold a `#` or a `'`.
_ENTITY = Markup(
    r"(?P<mark>&(?:quot|apos|#0?3[49]|#x2[27]);)(?:(?!&(?:quot|apos|#0?3[49]|#x2[27]);).)*(?P=mark)"
    r"|&(?:lt|gt|amp|quot|apos|nbsp|#\d{2,3}|#x[0-9a-fA-F]{2});"
)


def without_entities(text: str) -> str:
    """Return text with its entities decoded, except those in strings.

    That the text parses is no sign that it has none: ``return a &lt; b`` is two statements.
    """
    if "&" not in text or not any(_ENTITY.find(text)):
        return text
    # Beside a bare bracket, an entity in a comment is more likely what the comment is about.
    is_all_escaped = "<" not in text and ">" not in text
    changes = []
    for found in _ENTITY.find(text, comments=is_all_escaped):
        changes.append(TextChange(*found.span(), html.unescape(found[0]).replace("\xa0", " ")))
    return changed_text(text, changes)
