"""Lines and live progress on pytest's terminal. Text from a model never acts on the terminal."""

import shutil
import sys
import textwrap
import time
from typing import Any

from pytest_execugraph.reports.wording import for_terminal

_PLAIN_STATUS_SECONDS = 30.0


class Terminal:
    """Writes through pytest's terminal ``reporter``, or nowhere if that is None."""

    def __init__(self, reporter: Any, verbosity: int) -> None:
        self._reporter = reporter
        self._live = sys.stdout.isatty()
        self._drawn = 0  # the length of the status line
        self._last = time.monotonic()
        self.verbosity = verbosity

    def line(self, text: str = "", **markup: bool) -> None:
        if self._reporter:
            self.clear()
            self._reporter.write_line(for_terminal(text), **markup)
            self._reporter.flush()
            self._last = time.monotonic()

    def paragraph(self, text: str, indent: str = "", **markup: bool) -> None:
        """Write text, wrapped on a terminal. In a log it stays on one line, to be searched."""
        for line in text.splitlines():
            if self._live:
                wrapper = textwrap.TextWrapper(
                    self._width,
                    initial_indent=indent,
                    subsequent_indent=indent + "  ",
                    break_long_words=False,
                    break_on_hyphens=False,
                )
                self.line(wrapper.fill(line), **markup)
            else:
                self.line(indent + line, **markup)

    def question(self, text: str) -> None:
        """Write the start of a line, for the user to finish."""
        if self._reporter:
            self.clear()
            self._reporter.write(for_terminal(text), flush=True, bold=True)

    def fits(self, text: str) -> bool:
        return not self._live or len(text) <= self._width

    def title(self, text: str, **markup: bool) -> None:
        if self._reporter:
            self.clear()
            self._reporter.write_sep("=", for_terminal(text), **markup)

    def status(self, text: str) -> None:
        """Redraw the line of progress. In a log, it is only written to break a long silence."""
        now = time.monotonic()
        if not self._reporter:
            return
        if not self._live:
            if now - self._last >= _PLAIN_STATUS_SECONDS:
                self.line(f"... {text}")
        else:
            self._reporter.ensure_newline()
            shown = for_terminal(text).replace("\n", " ")[: self._width - 1]
            sys.stdout.write(f"\r{shown.ljust(self._drawn)}")
            sys.stdout.flush()
            self._drawn = len(shown)

    def clear(self) -> None:
        """Erase the line of progress."""
        if self._drawn:
            sys.stdout.write(f"\r{' ' * self._drawn}\r")
            self._drawn = 0

    @property
    def _width(self) -> int:
        return max(shutil.get_terminal_size().columns, 40)
