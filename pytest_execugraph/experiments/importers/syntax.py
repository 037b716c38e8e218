"""Reads a dataset's Python without running it, and writes a dataset's text as Python."""

import ast
import keyword
import re
from collections.abc import Callable, Iterable, Iterator

from pytest_execugraph.experiments.importers.records import BadRecordError
from pytest_execugraph.source import syntax
from pytest_execugraph.source.text.changes import TextChange, changed_text
from pytest_execugraph.source.text.encoding import unix_newlines
from pytest_execugraph.source.text.snippets import Located, ParsedCode

# A node, and the text to put in its place.
Replacement = tuple[Located, str]

# pytest would collect or call these, if a test file imported them by name.
_TAKEN_BY_PYTEST = re.compile(r"test|Test|pytest|(setup|teardown)(_module|_function)?$")


def parse(code: str, field: str) -> ast.Module:
    """Parse the code in a record's ``field``. Raise BadRecordError if it is not Python."""
    try:
        return syntax.parse(code)
    except SyntaxError as error:
        error.filename = field if error.lineno else None
        raise BadRecordError(f"{field!r} is not valid Python ({error})") from None


def identifier(name: object, field: str) -> str:
    """Return ``name``, or raise BadRecordError if code could not use it as a name."""
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
        raise BadRecordError(f"{field!r} must be a Python name, not {name!r:.40}")
    return name


def names_read(nodes: Iterable[ast.AST | None]) -> set[str]:
    """Return the names that the nodes read, in any scope."""
    return {name.id for name in _name_nodes(nodes) if isinstance(name.ctx, ast.Load)}


def rename(nodes: Iterable[ast.AST], spellings: dict[str, str]) -> None:
    """Replace names in place, in any scope. A new spelling may be dotted."""
    for name in _name_nodes(nodes):
        name.id = spellings.get(name.id, name.id)


def replace_nodes(
    code: str, field: str, changes: Callable[[ast.AST], Iterable[Replacement]]
) -> str:
    """Return code with the replacements that ``changes`` gives for each node, and its layout kept.

    No replaced node may be inside another. Raise BadRecordError if the code is not Python.
    """
    parse(code, field)
    parsed = ParsedCode(code)
    found = [change for node in ast.walk(parsed.tree) for change in changes(node)]
    return changed_text(code, (TextChange(parsed.start(n), parsed.end(n), t) for n, t in found))


def _name_nodes(nodes: Iterable[ast.AST | None]) -> Iterator[ast.Name]:
    for node in filter(None, nodes):
        yield from (inner for inner in ast.walk(node) if isinstance(inner, ast.Name))


def import_for_test(module: str, name: str, *, shadowed: bool = False) -> tuple[str, str]:
    """Return the import that a test file needs for a module's name, and how it then spells it.

    A name that is ``shadowed`` in the test file, or that pytest would claim, stays in its module.
    """
    if shadowed or _TAKEN_BY_PYTEST.match(name):
        return f"import {module}", f"{module}.{name}"
    return f"from {module} import {name}", name


def body_source(statements: Iterable[ast.stmt]) -> str:
    return "\n".join(ast.unparse(statement) for statement in statements)


def long_string(text: str) -> str:
    """Return a triple-quoted literal whose value is ``text``, whatever that holds."""
    # The repr of a lone character escapes a backslash and all that is unprintable, but no quote.
    escaped = "".join(char if char == "\n" else repr(char)[1:-1] for char in text)
    # Only quotes that would end the literal early need a backslash.
    return '"""' + re.sub(r'"(?=""|"?\Z)', r'\\"', escaped) + '"""'


def docstring(description: str, indent: str) -> str:
    """Return the literal of a docstring, for a body with this indentation."""
    lines = [line.rstrip() for line in unix_newlines(description).strip().split("\n")]
    text = "\n".join([lines[0], *(line and indent + line for line in lines[1:])])
    return long_string(f"{text}\n{indent}" if len(lines) > 1 else text)


def stub_source(header: str, description: str, indent: str = "") -> str:
    """Return a stub with a docstring. ``header`` is its ``def`` line, without the colon."""
    inner = indent + "    "
    body = f"{inner}{docstring(description, inner)}\n{inner}raise NotImplementedError\n"
    return f"{indent}{header}:\n{body}"


def has_literal_defaults(arguments: ast.arguments) -> bool:
    """Return True if no default value needs a name, so that a stub can have this signature."""
    return not names_read([*arguments.defaults, *arguments.kw_defaults])
