"""The commands in ``synth_checks`` and ``synth_format``."""

import io
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_execugraph.base.errors import UsageError

FILES = "{files}"
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Command:
    """A program and its arguments. ``setting`` is the ini key that it comes from."""

    setting: str
    words: tuple[str, ...]

    @classmethod
    def parse(cls, setting: str, line: str) -> "Command":
        """Split a line as a shell would. Raise ``UsageError`` if that leaves no command."""
        try:
            words = _split(line)
            # An ini file keeps the quotes that people put around a whole value.
            if len(words) == 1 and FILES in words[0]:
                words = _split(words[0])
        except ValueError as error:
            raise UsageError(f"{setting} cannot be split into words ({error}): {line}") from None
        if not (words and words[0]) or FILES in words[0]:
            raise UsageError(f"{setting} must start with a program: {line}")
        return cls(setting, tuple(words))

    @property
    def name(self) -> str:
        """A short form, for feedback and reports."""
        words = [Path(word).name if Path(word).is_absolute() else word for word in self.words]
        name = " ".join(" ".join(word for word in words if word != FILES).split())
        return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."

    def for_files(self, files: Sequence[str]) -> list[str]:
        """Return the words to run. Within a longer word, as for ``sh -c``, the files are quoted."""
        words: list[str] = []
        for word in self.words:
            words += files if word == FILES else [word.replace(FILES, shlex.join(files))]
        return words


def _split(line: str) -> list[str]:
    """Return a line's words up to a comment, which shlex would also find in the middle of one."""
    stream = io.StringIO(line)
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = []
    while not line[stream.tell() :].lstrip().startswith("#"):
        if (word := lexer.get_token()) is None:
            break
        words.append(word)
    return words
