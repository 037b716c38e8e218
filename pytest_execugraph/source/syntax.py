"""Parsing, and small questions about a syntax tree, such as whether a body is empty."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from pytest_execugraph.source.references import chain_of

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef
DefinitionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
ImportNode = ast.Import | ast.ImportFrom
AssignmentNode = ast.Assign | ast.AnnAssign
# The decorators under which a name is defined a further time.
ROLES = {"setter", "deleter", "overload", "register"}


def parse(text: str) -> ast.Module:
    """Parse a text without warnings. Every way in which that can fail is a ``SyntaxError``."""
    with warnings.catch_warnings():
        # Under "-W error" an odd escape would be a syntax error, here and not in the tests.
        warnings.simplefilter("ignore")
        try:
            return ast.parse(text)
        except ValueError as error:
            raise SyntaxError(str(error)) from None
        except (RecursionError, MemoryError):
            raise SyntaxError("the code is nested too deeply") from None


@lru_cache(maxsize=16)  # A long reply is asked about more than once.
def is_python(text: str) -> bool:
    """Return True if the text parses."""
    try:
        parse(text)
    except SyntaxError:
        return False
    return True


def describe_error(error: SyntaxError, text: str) -> str:
    """Return a syntax error as feedback. It quotes the line: the model sees no line numbers."""
    lines = text.rstrip().split("\n")
    line = lines[min(error.lineno or 1, len(lines)) - 1].strip()
    message = re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)
    return f"{type(error).__name__}: {message[:200]}, in this line:\n    {line[:200]}"


def split_docstring(node: DefinitionNode | ast.Module) -> tuple[ast.stmt | None, list[ast.stmt]]:
    """Return the docstring's statement, if there is one, and the statements after it."""
    if ast.get_docstring(node, clean=False) is None:
        return None, node.body
    return node.body[0], node.body[1:]


def is_filler(body: Sequence[ast.stmt]) -> bool:
    """Return True if statements only stand in for code. This is what makes a body empty.

    They are ``pass``, ``...`` and ``raise NotImplementedError``.
    """
    match body:
        # Linters ask for the message in a variable of its own.
        case [ast.Assign([ast.Name()], ast.Constant() | ast.JoinedStr()), ast.Raise()]:
            body = body[1:]
    return all(map(_is_filler_statement, body))


def _is_filler_statement(node: ast.stmt) -> bool:
    if isinstance(node, ast.Raise):
        return "NotImplementedError" in chain_of(node.exc)
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant) and node.value.value is ...
    return isinstance(node, ast.Pass)


def is_empty(node: DefinitionNode) -> bool:
    """Return True if a reply's definition is filler. Its bare literals count as comments."""
    return is_filler([statement for statement in node.body if not is_literal(statement)])


def is_stand_in(node: ast.stmt) -> bool:
    """Return True for a stub, or an assignment of None or ``...``, as a reply repeats them."""
    if isinstance(node, AssignmentNode):
        value = node.value
        return not value or (isinstance(value, ast.Constant) and value.value in (None, ...))
    return isinstance(node, DefinitionNode) and is_empty(node)


def only_sets_placeholders(node: ast.stmt) -> bool:
    """Return True if ``__init__`` only sets attributes to None, or to 0 in place of an argument."""
    if not isinstance(node, FunctionNode) or node.name != "__init__":
        return False
    takes_arguments = len(named_parameters(node)) > 1
    for statement in split_docstring(node)[1]:
        match statement:
            case ast.Assign([ast.Attribute()], ast.Constant(value)) | ast.AnnAssign(
                ast.Attribute(), _, ast.Constant(value)
            ) if value in (None, ...) or (takes_arguments and not value):
                continue
            case ast.Pass():
                continue
        return False
    return True


def is_literal(node: ast.stmt) -> bool:
    """Return True for a statement that is a constant alone, such as a docstring."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def parameter_nodes(arguments: ast.arguments) -> list[ast.arg]:
    """Return every parameter in order, ``*args`` and ``**kwargs`` included."""
    found = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs]
    return [parameter for parameter in [*found, arguments.kwarg] if parameter]


def parameter_names(node: FunctionNode) -> list[str]:
    """Return the names of every parameter in order."""
    return [each.arg for each in parameter_nodes(node.args)]


def parameter_defaults(node: FunctionNode) -> dict[str, ast.expr]:
    """Return the default of each parameter that has one."""
    arguments = node.args
    pairs = [
        *zip(reversed(positional_parameters(node)), reversed(arguments.defaults), strict=False),
        *zip([each.arg for each in arguments.kwonlyargs], arguments.kw_defaults, strict=True),
    ]
    return {name: value for name, value in pairs if value}


def positional_parameters(node: FunctionNode) -> list[str]:
    """Return the names of the parameters that can be given by position."""
    return [each.arg for each in (*node.args.posonlyargs, *node.args.args)]


def named_parameters(node: FunctionNode) -> list[str]:
    """Return the names of the parameters other than ``*args`` and ``**kwargs``."""
    return positional_parameters(node) + [each.arg for each in node.args.kwonlyargs]


def type_parameters(node: ast.AST) -> dict[str, ast.expr]:
    """Return the nodes of ``[K, V: int]`` by name. Before Python 3.12 nothing has any."""
    return {each.name: each for each in getattr(node, "type_params", ())}


def alias_name(node: ast.AST) -> str:
    """Return ``Pair`` for ``type Pair = ...``, from Python 3.12, and "" for any other node."""
    return vars(node)["name"].id if type(node).__name__ == "TypeAlias" else ""


def is_method(node: ast.stmt) -> bool:
    """Return True if a function is written as a method, whether or not it is in a class."""
    if not isinstance(node, FunctionNode):
        return False
    has_receiver = positional_parameters(node)[:1] in (["self"], ["cls"])
    return has_receiver or "staticmethod" in decorator_names(node)


def last_name(node: ast.expr) -> str:
    """Return ``c`` for ``a.b.c`` and for ``a.b.c(...)``, or "" if there is no such name."""
    if isinstance(node, ast.Call):
        node = node.func
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def root_name(node: ast.expr) -> str:
    """Return ``a`` for ``a.b[0].c(...)``, or "" if there is no such name."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def decorator_names(node: ast.stmt) -> list[str]:
    """Return the last name of each decorator: ``cache`` for ``@functools.cache``."""
    return list(map(last_name, node.decorator_list)) if isinstance(node, DefinitionNode) else []


def role(node: ast.stmt) -> str:
    """Return what tells definitions of one name apart: ``setter``, ``overload`` or such, or ""."""
    return next((name for name in decorator_names(node) if name in ROLES), "")


def is_main_guard(node: ast.stmt) -> bool:
    """Return True for ``if __name__ == "__main__":``."""
    parts = ast.walk(node.test) if isinstance(node, ast.If) else ()
    return any(isinstance(part, ast.Constant) and part.value == "__main__" for part in parts)


def walk_statements(body: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    """Yield the statements of one scope, those under ``if``, ``try`` and the like included."""
    for node in body:
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, DefinitionNode | ast.expr):
            yield from walk_statements(ast.iter_child_nodes(node))


def walk_definitions(
    body: list[ast.stmt], prefix: str = ""
) -> Iterator[tuple[str, DefinitionNode]]:
    """Yield the functions and classes at any depth, each with its qualified name."""
    for node in walk_statements(body):
        if isinstance(node, DefinitionNode):
            yield prefix + node.name, node
            yield from walk_definitions(node.body, f"{prefix}{node.name}.")
