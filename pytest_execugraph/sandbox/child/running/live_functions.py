"""Puts a variant's code into the functions of a module that is already imported."""

import ast
import contextlib
import functools
import gc
import importlib.util
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from pytest_execugraph.sandbox.child.origins import CodeOrigins
from pytest_execugraph.sandbox.protocol.screening import Variant

_CACHE = type(functools.lru_cache(len))


class LiveFunctions:
    """The function objects of the candidate's files, whatever decorator or registry holds them."""

    def __init__(self, origins: CodeOrigins) -> None:
        self._origins = origins
        self._paths = {source.name: source.path for source in origins.sources if source.lines}
        self._lines = {
            name: importlib.util.decode_source(Path(path).read_bytes()).split("\n")
            for name, path in self._paths.items()
        }
        # By module, name and first line, none of which a variant changes.
        self._functions: dict[tuple[str, str, int], list[FunctionType]] = defaultdict(list)
        self._caches: list[Any] = []
        for each in gc.get_objects():
            if type(each) is FunctionType and (module := self._module_of(each)):
                code = each.__code__
                self._functions[module, code.co_name, code.co_firstlineno].append(each)
            elif type(each) is _CACHE and self._module_of(getattr(each, "__wrapped__", None)):
                self._caches.append(each)

    @contextlib.contextmanager
    def swapped(self, variant: Variant) -> Iterator[bool]:
        """Give the functions the variant's code inside the block. Yield whether any took it."""
        before: dict[FunctionType, CodeType] = {}
        for code in self._compile(variant):
            for function in self._functions[variant.module, code.co_name, code.co_firstlineno]:
                # A closure has the cells that it was made with.
                if function.__code__.co_freevars == code.co_freevars:
                    before.setdefault(function, function.__code__)
                    function.__code__ = code
        for cache in self._caches:
            cache.cache_clear()
        try:
            yield bool(before)
        finally:
            for function, code in before.items():
                function.__code__ = code

    def _module_of(self, function: object) -> str | None:
        if type(function) is not FunctionType:
            return None
        source = self._origins.module_at(function.__code__.co_filename)
        return source.name if source else None

    def _compile(self, variant: Variant) -> list[CodeType]:
        """Return the code of the named functions in the top-level statements that change."""
        path, old = self._paths[variant.module], self._lines[variant.module]
        changed, lines = dict(variant.changes), [""] * len(old)
        for node in self._origins.trees[path].body:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            numbers = range(first, (node.end_lineno or first) + 1)
            is_future = isinstance(node, ast.ImportFrom) and node.module == "__future__"
            if is_future or any(number in numbers for number in changed):
                for number in numbers:
                    lines[number - 1] = changed.get(number, old[number - 1])
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                found = [compile("\n".join(lines), path, "exec", dont_inherit=True)]
        except SyntaxError:
            return []
        # The list grows as it is walked.
        for code in found:
            found += [each for each in code.co_consts if isinstance(each, CodeType)]
        return [code for code in found if code.co_name.isidentifier()]
