"""Exercism: the practice exercises in a checkout of its Python track, read into tasks.

An exercise's example solution is in its ``.meta`` folder, which is never opened. A candidate can
read every file of its suite, so the only safe place for the example is outside it.

`ledger` and `markdown` are refactoring exercises that start green, and so are no problems.
"""

import ast
from collections.abc import Iterator, Mapping
from pathlib import Path

from pytest_execugraph.base import limits
from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.files import read_text
from pytest_execugraph.experiments.importers import syntax
from pytest_execugraph.experiments.importers.records import BadRecordError
from pytest_execugraph.experiments.importers.task import Task, short_id
from pytest_execugraph.source.syntax import (
    is_filler,
    last_name,
    parameter_names,
    split_docstring,
)

KIND = "exercism"
_PRACTICE = Path("exercises", "practice")
# In the order of an exercise's page. Only the instructions are always there.
_INSTRUCTIONS = "instructions.md"
_PAGES = ("introduction.md", "introduction.append.md", _INSTRUCTIONS, "instructions.append.md")
_FINISHED = "whose code starts out finished, and which count only if their tests fail"


def read_tasks(checkout: Path) -> list[Task]:
    """Return a task for each practice exercise, or raise UsageError."""
    if not (checkout / _PRACTICE).is_dir():
        raise UsageError(
            f"{checkout} is not a checkout of Exercism's Python track: it has no folder "
            f"{_PRACTICE}. Give the folder of a clone of https://github.com/exercism/python."
        )
    tasks: dict[str, Task] = {}
    for folder in sorted((checkout / _PRACTICE).glob("[a-zA-Z0-9]*")):
        if not folder.is_dir():
            continue
        try:
            task = _task(folder)
            if task.module in tasks:
                raise BadRecordError(f"another exercise has the same id, {task.module}")
        except (BadRecordError, UsageError, RecursionError) as error:
            raise UsageError(f"{folder}: {error}. Mend or remove that exercise.") from None
        tasks[task.module] = task
    return list(tasks.values())


def check_apart(checkout: Path, out: Path) -> None:
    """Raise UsageError if one folder is in the other, which would open the examples to tests."""
    first, second = checkout.resolve(), out.resolve()
    if first.is_relative_to(second) or second.is_relative_to(first):
        raise UsageError(
            f"A candidate in {out} could read the example solutions in {checkout}. "
            "Choose a folder that is neither inside the checkout nor around it."
        )


def _task(folder: Path) -> Task:
    name = folder.name.replace("-", "_")
    module = f"{KIND}_{short_id(KIND, name)}"
    starter = _read(folder / f"{name}.py", may_be_empty=True)
    tree = syntax.parse(starter, f"{name}.py")

    # All exercises run in one process. Two have a test_utils, and one is named like a library.
    helpers = sorted(folder.glob("test_*.py"))
    new_names = {path.stem: f"test_{module}_{short_id('test', path.stem)}" for path in helpers}
    new_names[name] = module
    files = {f"{new_names[path.stem]}.py": _test_code(path, new_names) for path in helpers}
    files[_INSTRUCTIONS] = _instructions(folder / ".docs")

    # The plugin finds stubs by itself, but changes finished code only if the marker names it.
    has_stub = any(map(_is_stub, ast.walk(tree)))
    if has_stub:
        unfinished = list(_unfinished_constructors(tree))
    else:
        unfinished = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    return Task(
        module,
        target="",
        stub=starter,
        reference=None,
        definitions=(_test_code(folder / f"{name}_test.py", new_names).strip("\n"),),
        # Prompts outline the modules beside a stub, so no other exercise may be there.
        folder=module.replace("_", "-") + "/",
        rewritten=tuple(unfinished),
        context=_INSTRUCTIONS,
        files=files,
        note=_FINISHED if unfinished and not has_stub else None,
    )


def _read(path: Path, *, may_be_empty: bool = False) -> str:
    text = read_text(path, "the file", limits.SOURCE_BYTES)
    if not text.strip() and not may_be_empty:
        raise BadRecordError(f"{path.name} is empty")
    return text


def _instructions(docs: Path) -> str:
    pages = [page for page in _PAGES if page == _INSTRUCTIONS or (docs / page).exists()]
    return "\n\n".join(_read(docs / page).strip() for page in pages) + "\n"


def _is_stub(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef | ast.ClassDef) and is_filler(split_docstring(node)[1])


def _unfinished_constructors(tree: ast.Module) -> Iterator[str]:
    """Yield the name of each constructor that has a body, but does not use one of its arguments."""
    for owner in tree.body:
        if not isinstance(owner, ast.ClassDef):
            continue
        for node in owner.body:
            if not isinstance(node, ast.FunctionDef) or node.name != "__init__" or _is_stub(node):
                continue
            if set(parameter_names(node)[1:]) - syntax.names_read(node.body):
                yield f"{owner.name}.__init__"


def _test_code(path: Path, new_names: Mapping[str, str]) -> str:
    """Return a file of test code, with the modules that it imports or patches renamed."""

    def aliased(entry: ast.alias) -> ast.alias:
        if entry.name not in new_names:
            return entry
        return ast.alias(new_names[entry.name], entry.asname or entry.name)

    def renamed(node: ast.AST) -> Iterator[syntax.Replacement]:
        match node:
            case ast.ImportFrom(str(old), names, 0) if old in new_names:
                yield node, ast.unparse(ast.ImportFrom(new_names[old], names, 0))
            case ast.Import(names) if any(entry.name in new_names for entry in names):
                yield node, ast.unparse(ast.Import([aliased(entry) for entry in names]))
            case ast.Call(function, [ast.Constant(str(target)) as first, *_]):
                old, dot, rest = target.partition(".")
                if last_name(function) == "patch" and old in new_names:
                    yield first, repr(new_names[old] + dot + rest)

    return syntax.replace_nodes(_read(path), path.name, renamed)
