"""Has each block of the project's functions raise a flag when it runs.

A trace function would slow down pytest and every library as well, and miss the threads that are
running already. One assignment in each block costs little, and works in threads, forks and the
programs that a test starts.
"""

import ast
import builtins
import mmap
import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from pytest_execugraph.sandbox.child.instruments import import_hooks
from pytest_execugraph.sandbox.protocol.blocks import FLAGS_NAME, MOST_BLOCKS, raised_flags
from pytest_execugraph.sandbox.protocol.events import EventWriter
from pytest_execugraph.sandbox.protocol.job import ScratchFolder

# It has the other name in it, so that an error about either is known for ours.
_IMPORT_HOOK = f"{FLAGS_NAME}import__"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


class BlockFlags:
    """Instruments each file that is ``wanted``, as it is compiled.

    ``on_import`` is called with True before such a module's code runs, and with False after it.
    """

    def __init__(
        self,
        folder: ScratchFolder,
        events: EventWriter,
        wanted: Callable[[str], bool],
        on_import: Callable[[bool], None] = lambda begins: None,
    ) -> None:
        self._events = events
        self._wanted = wanted
        self._on_import = on_import
        self._tally = str(folder.block_tally)
        # Bound now, because tests replace these with mocks and fake file systems.
        self._open, self._write, self._close = os.open, os.write, os.close
        self._seek, self._stat = os.lseek, os.stat
        with folder.block_flags.open("a+b") as file:
            if file.tell() < MOST_BLOCKS:
                file.truncate(MOST_BLOCKS)
            self._flags = mmap.mmap(file.fileno(), MOST_BLOCKS)
        self._reserve(0)
        setattr(builtins, FLAGS_NAME, self._flags)
        setattr(builtins, _IMPORT_HOOK, self._importing)
        import_hooks.on_compile(self._rewrite_for)
        self._bypass_bytecode()

    def take(self) -> list[int]:
        """Return the blocks that have run since the last call, in any process."""
        numbers = raised_flags(self._flags, self._stat(self._tally).st_size)
        for number in numbers:
            self._flags[number] = 0
        return numbers

    def _importing(self, name: str, begins: bool) -> None:
        # A script's top level is the program itself.
        if name != "__main__":
            self._on_import(begins)

    def _bypass_bytecode(self) -> None:
        """Compile the wanted files afresh, and keep their instrumented code out of the cache."""
        plain = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            __tracebackhide__ = True
            path = loader.get_filename(name)
            if not self._wanted(path):
                return plain(loader, name)
            return loader.source_to_code(loader.get_data(path), path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]

    def _rewrite_for(self, filename: str) -> Callable[[ast.Module], None] | None:
        return partial(self._rewrite, filename) if self._wanted(filename) else None

    def _rewrite(self, path: str, tree: ast.Module) -> None:
        blocks = list(find_blocks(tree.body, in_function=False))
        # The first number stands for the module itself.
        first = self._reserve(len(blocks) + 1)
        if first + len(blocks) >= MOST_BLOCKS:
            return
        lines = [[each.lineno for each in body[start:end]] for body, start, end in blocks]
        path = os.path.abspath(path)  # noqa: PTH100 (a symlink's own place counts)
        self._events.send("instrumented", path=path, first=first, blocks=[[], *lines])
        # From the end, so that an insertion moves no block that is still to come.
        for number, (body, start, _) in reversed(list(enumerate(blocks, first + 1))):
            body.insert(start, _raise_flag(number, body[start].lineno))
        _announce_import(tree, first)

    def _reserve(self, count: int) -> int:
        """Return the first of ``count`` new numbers. A file's length counts for all processes."""
        descriptor = self._open(self._tally, _APPEND)
        try:
            self._write(descriptor, bytes(count))
            return self._seek(descriptor, 0, os.SEEK_CUR) - count
        finally:
            self._close(descriptor)


def find_blocks(
    body: list[ast.stmt], *, in_function: bool, start: int = 0
) -> Iterator[tuple[list[ast.stmt], int, int]]:
    """Yield each block in the functions of some code, as a list of statements and a span of it."""
    for position in range(start, len(body)):
        node = body[position]
        if isinstance(node, _DEFINITIONS):
            is_function = isinstance(node, _FUNCTIONS)
            has_docstring = ast.get_docstring(node, clean=False) is not None
            # A function that is only a docstring must still show that it ran.
            if is_function and has_docstring and len(node.body) == 1:
                node.body.append(ast.copy_location(ast.Pass(), node.body[0]))
            yield from find_blocks(node.body, in_function=is_function, start=int(has_docstring))
            ends_block = False
        else:
            ends_block = hasattr(node, "body") or isinstance(node, ast.Match)
            for inner in _bodies(node) if ends_block else ():
                yield from find_blocks(inner, in_function=in_function)
        if in_function and (ends_block or position == len(body) - 1):
            yield body, start, position + 1
            start = position + 1


def _bodies(node: ast.stmt) -> Iterator[list[ast.stmt]]:
    """Yield the branches of a compound statement."""
    for name in ("body", "orelse", "finalbody"):
        yield getattr(node, name, [])
    for clause in (*getattr(node, "handlers", ()), *getattr(node, "cases", ())):
        yield clause.body


def _raise_flag(number: int, line: int) -> ast.stmt:
    """Return the statement ``flags[number] = 1``. Parsing it for each block would be slower."""
    at: dict[str, Any] = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
    flags = ast.Name(FLAGS_NAME, ast.Load(), **at)
    flag = ast.Subscript(flags, ast.Constant(number, **at), ast.Store(), **at)
    return ast.Assign([flag], ast.Constant(1, **at), **at)


def _announce_import(tree: ast.Module, number: int) -> None:
    """Have a module tell when it starts and ends, and raise its own flag in between."""
    start = int(ast.get_docstring(tree, clean=False) is not None)
    for node in tree.body[start:]:
        if not (isinstance(node, ast.ImportFrom) and node.module == "__future__"):
            break
        start += 1
    begin, end = f"{_IMPORT_HOOK}(__name__, True)", f"{_IMPORT_HOOK}(__name__, False)"
    tree.body[start:start] = [*ast.parse(begin).body, _raise_flag(number, 1)]
    tree.body += ast.parse(end).body
