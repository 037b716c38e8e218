"""Finds a comment in a reply that is being written, so that it can go on without one."""

from pytest_execugraph.replies.fences import mask_strings

_MARK = "\0"


def start_of_comment(prefill: str, text: str) -> int | None:
    """Return the offset of the first comment in a reply that continues the prefill's code block.

    For one that follows code, it is the end of that code. A comment at the margin is left alone,
    since it may name a module.
    """
    if "#" not in text or not prefill.startswith("```"):
        return None
    offset, quote = -len(prefill), ""
    for line in (prefill + text).splitlines(keepends=True):
        if offset >= 0 and line.startswith("```") and not quote:
            break
        column = _comment_column(line, quote)
        if column and offset + column >= 0:
            return max(offset + (len(line[:column].rstrip()) or column), 0)
        quote = mask_strings(line.rstrip("\n"), quote)[1]
        offset += len(line)
    return None


def _comment_column(line: str, quote: str) -> int | None:
    """Return where a line's comment starts. ``quote`` is the triple quote open before it."""
    for column, character in enumerate(line):
        # A mark in its place survives the masking only outside a string.
        if character == "#" and mask_strings(line[:column] + _MARK, quote)[0].endswith(_MARK):
            return column
    return None
