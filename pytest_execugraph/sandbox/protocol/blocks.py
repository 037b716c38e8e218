"""The blocks of the project's code, by whose numbers a child tells what has run.

A block is a run of statements in a function that are entered together. Each has one byte in a
file that the child maps into memory, so what a test ran is still known after a crash.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from mmap import mmap

# The built-in name under which instrumented code finds those bytes.
FLAGS_NAME = "__execugraph_ran__"
# The size of the file. Modules that load after so many blocks are not instrumented.
MOST_BLOCKS = 1 << 20


def raised_flags(flags: bytes | mmap, end: int) -> list[int]:
    """Return the numbers of the blocks before ``end`` that have run."""
    numbers = []
    number = flags.find(b"\1", 0, end)
    while number >= 0:
        numbers.append(number)
        number = flags.find(b"\1", number + 1, end)
    return numbers


class BlockTable:
    """Turns the numbers of one child's blocks into lines."""

    def __init__(self) -> None:
        self._firsts: list[int] = []
        self._files: list[tuple[str, Sequence[Sequence[int]]]] = []
        # Many tests run the same blocks of a file, and then share one set of lines.
        self._known: dict[tuple[int, ...], frozenset[int]] = {}

    def add(self, path: str, first: int, blocks: Sequence[Sequence[int]]) -> None:
        """Enter a file's blocks, numbered from ``first``, each as its statements' first lines."""
        position = bisect_right(self._firsts, first)
        self._firsts.insert(position, first)
        self._files.insert(position, (path, blocks))

    def lines(self, numbers: Iterable[int]) -> dict[str, frozenset[int]]:
        """Return the lines of these blocks, by path."""
        by_file = defaultdict(list)
        for number in sorted(numbers):
            by_file[bisect_right(self._firsts, number) - 1].append(number)
        found: dict[str, frozenset[int]] = {}
        for position, in_file in by_file.items():
            (path, blocks), first = self._files[position], self._firsts[position]
            key = tuple(in_file)
            if key not in self._known:
                self._known[key] = frozenset(line for n in key for line in blocks[n - first])
            # A file that is loaded twice has two sets of numbers.
            found[path] = found[path] | self._known[key] if path in found else self._known[key]
        return found
