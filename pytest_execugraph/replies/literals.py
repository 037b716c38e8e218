"""Finding markup in a reply without mistaking the text of a string for it."""

import re
from collections.abc import Iterator

# A triple-quoted string may be cut off. A lone quote is matched with the rest of its line, so
# that no text is scanned twice.
_LITERAL = (
    r'(?P<long>"""(?:\\[\s\S]|[^\\])*?(?:"""|\\?\Z)'
    r"|'''(?:\\[\s\S]|[^\\])*?(?:'''|\\?\Z))"
    r"""|(?P<quote>["'])(?:\\[\s\S]|(?!(?P=quote))[^\\\n])*(?P<closed>(?P=quote))?"""
    r"|(?P<comment>#.*)"
    # From Python 3.12 the fields of an f-string may have its own kind of quote.
    r"""|\b[rR]?[fFtT][rR]?(?P<outer>["'])(?!(?P=outer))"""
    r"(?:\\.|\{[^{}\n]{0,200}\}|(?!(?P=outer))[^\\\n{]){1,300}(?P=outer)"
)


class Markup:
    """A pattern that counts only outside strings and comments. It may have prose around it."""

    def __init__(self, pattern: str) -> None:
        self._pattern = re.compile(pattern)
        self._scanner = re.compile(f"(?:{pattern})|(?P<literal>{_LITERAL})")

    def find(self, text: str, start: int = 0, *, comments: bool = False) -> Iterator[re.Match[str]]:
        """Yield each match from an offset on. With ``comments``, those in comments count too."""
        for found in self._scanner.finditer(text, start):
            is_apostrophe = found["quote"] and not found["closed"]
            if found["literal"] is None:
                yield found
            elif is_apostrophe or (comments and found["comment"]):
                yield from self._pattern.finditer(text, found.start(), found.end())
