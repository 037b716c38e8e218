"""Splits a reply at the special tokens with which a model goes on to another file or turn."""

from itertools import pairwise

from pytest_execugraph.replies.literals import Markup
from pytest_execugraph.replies.tool_calls import FileText

_SEPARATOR = Markup(
    # In backticks, a token is only being talked about.
    r"(?<!(?<!`)`)(?:"
    r"<\|?(?:file_sep|file_separator|filename|repo_?name)\|?>"
    r"(?:[ \t]*(?P<path>[\w./\\-]{1,200})?[ \t]*(?:\n|\Z)|(?=<))?"
    r"|<\|(?:endoftext|end_of_text|im_end|eot_id|EOT|fim_pad)\|>|<end_of_turn>"
    r"|<\uff5cend\u2581of\u2581sentence\uff5c>"
    r")"
)
# A file may end in a comment, with the separator on the same line.
_BEFORE_PATH = Markup(r"<\|?file_sep(?:arator)?\|?>(?P<path>[\w./\\-]{1,200}\.\w+)(?!.)")


def split_files(reply: str) -> tuple[str, list[FileText]]:
    """Return what comes before the first separator, and each file after one."""
    separators = {each.start(): each for each in _BEFORE_PATH.find(reply, comments=True)}
    separators |= {each.start(): each for each in _SEPARATOR.find(reply)}
    starts = [*sorted(separators), len(reply)]
    files = []
    for start, end in pairwise(starts):
        separator = separators[start]
        files.append(FileText(separator["path"] or "", reply[separator.end() : end]))
    return reply[: starts[0]], files
