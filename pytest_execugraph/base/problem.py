"""A problem, which is the definitions that tests need, and a candidate solution to it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

TargetKind = Literal["stub", "constant", "missing", "rewrite", "suspect"]


@dataclass(frozen=True)
class Target:
    """A definition that tests need.

    ``name`` is qualified within its module: ``net_price``, ``Stock.low``. By ``kind``:

    - ``stub``: a function, method or class whose body is empty.
    - ``constant``: ``NAME = None`` at the top level.
    - ``missing``: not defined yet. A dotted name is a member of an existing class.
    - ``rewrite``: has a body or value, which a ``synthesize`` marker asks to replace.
    - ``suspect``: existing code that a fix may have to change.

    ``line`` is that of the ``def``, ``class`` or assignment, and tells a property's getter
    from its setter. It is None for a missing name.
    """

    module: str
    name: str
    kind: TargetKind
    line: int | None = None


@dataclass(frozen=True)
class Module:
    """A source file as it was found. ``original`` is None if it has to be created.

    In an ``editable`` one, a fix may change any definition and add new ones. Any other without
    targets is the empty ``__init__.py`` of a package that has to be created.
    """

    name: str
    path: Path
    original: bytes | None
    targets: tuple[Target, ...]
    editable: bool = False


def in_source_order(targets: Iterable[Target]) -> tuple[Target, ...]:
    """Return targets by line, each once, with the missing names last."""
    return tuple(sorted(set(targets), key=lambda t: (t.line is None, t.line or 0, t.name)))


def joined(modules: Iterable[Module]) -> list[Module]:
    """Return each file once, by name, with the targets of all its entries."""
    by_path: dict[Path, Module] = {}
    for module in modules:
        earlier = by_path.setdefault(module.path, module)
        if (earlier.targets, earlier.editable) != (module.targets, module.editable):
            targets = in_source_order([*earlier.targets, *module.targets])
            editable = earlier.editable or module.editable
            by_path[module.path] = replace(earlier, targets=targets, editable=editable)
    return sorted(by_path.values(), key=lambda module: module.name)


@dataclass(frozen=True)
class Problem:
    """Modules with targets, and the node ids of the visible tests that need them."""

    id: str
    modules: tuple[Module, ...]
    tests: tuple[str, ...]

    @property
    def targets(self) -> tuple[Target, ...]:
        """The targets of all the modules, in order."""
        return tuple(target for module in self.modules for target in module.targets)


@dataclass(frozen=True)
class Edit:
    """A module with a candidate in place: the bytes that are evaluated, and later written.

    ``lines`` are the synthesized lines of ``content``, counted from 1.
    """

    module: Module
    content: bytes
    lines: frozenset[int]


@dataclass(frozen=True)
class Candidate:
    """One proposed implementation of a problem's targets.

    ``code`` is the targets with the imports and helpers that came with them, and nothing else
    of the module. ``repairs`` says what was mended in the reply without asking the model.
    """

    code: str
    edits: tuple[Edit, ...]
    repairs: tuple[str, ...] = ()

    @property
    def markdown(self) -> str:
        """``code`` in a fenced block, for a prompt."""
        fence = "````" if "```" in self.code else "```"
        return f"{fence}python\n{self.code.rstrip()}\n{fence}"


def is_fix(modules: Iterable[Module]) -> bool:
    """Return True if these are the modules of a problem in which existing code may change."""
    return any(module.editable for module in modules)
