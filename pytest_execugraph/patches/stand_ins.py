"""Stand-in headers, which hold only what a definition gains, and ``...`` for what is the user's.

For the stub ``@route("/") def page(user: User, size: int = 9)``, one might be::

    @...
    @login_required
    def page(user=None, size=..., *, sort: str='name'):

The names in it are linked like those of a body, and those in the user's own header are not.
"""

import ast
import copy
from collections.abc import Sequence

from pytest_execugraph.source.syntax import (
    DefinitionNode,
    FunctionNode,
    parameter_defaults,
    parameter_names,
    parameter_nodes,
    type_parameters,
)
from pytest_execugraph.source.text.indentation import indent_of, reindent
from pytest_execugraph.source.text.snippets import ParsedCode
from pytest_execugraph.source.text.type_parameters import in_brackets

_OWN = "..."


def for_function(
    code: ParsedCode,
    stub: FunctionNode,
    decorators: Sequence[ast.expr | None],
    wider: FunctionNode,
    generics: Sequence[str] = (),
) -> str:
    """Return the header for a stub with the parameters of ``wider``. ``code`` is the reply's.

    ``generics`` are the type parameters that it gains.
    """
    own_names, own_defaults = parameter_names(stub), list(parameter_defaults(stub).values())

    def verbatim(node: ast.expr) -> ast.expr:
        return ast.Name(_OWN if node in own_defaults else _one_line(code, node))

    arguments = copy.deepcopy(wider.args)
    arguments.defaults = list(map(verbatim, wider.args.defaults))
    arguments.kw_defaults = [each and verbatim(each) for each in wider.args.kw_defaults]
    for each in parameter_nodes(arguments):
        is_new = each.arg not in own_names
        each.annotation = verbatim(each.annotation) if is_new and each.annotation else None
    keyword = "async def" if isinstance(stub, ast.AsyncFunctionDef) else "def"
    name = _name(stub, generics)
    return f"{_decorator_lines(code, decorators)}{keyword} {name}({ast.unparse(arguments)}):"


def for_class(
    code: ParsedCode,
    stub: ast.ClassDef,
    decorators: Sequence[ast.expr | None],
    bases: Sequence[ast.expr | None],
    keywords: Sequence[ast.keyword],
    generics: Sequence[str],
) -> str:
    """Return the header for a class. None is a decorator or a base of the user's own."""
    items = [_one_line(code, each) if each else _OWN for each in bases]
    items += [f"{each.arg}={_one_line(code, each.value)}" for each in keywords]
    brackets = f"({', '.join(items)})" if items else ""
    return f"{_decorator_lines(code, decorators)}class {_name(stub, generics)}{brackets}:"


def is_own(node: ast.expr) -> bool:
    """Return True if a stand-in header's decorator or base stands for one of the user's."""
    return isinstance(node, ast.Constant) and node.value is ...


def _name(stub: DefinitionNode, generics: Sequence[str]) -> str:
    """Return the name with the type parameters, of which the user's own have no bounds."""
    return stub.name + in_brackets([*type_parameters(stub), *generics])


def _decorator_lines(code: ParsedCode, decorators: Sequence[ast.expr | None]) -> str:
    lines = []
    for each in decorators:
        if each is None:
            lines.append(f"@{_OWN}\n")
        else:
            indent = indent_of(code.lines[code.decorator_row(each)])
            lines.append(reindent(f"{indent}@{code.expression(each)}") + "\n")
    return "".join(lines)


def _one_line(code: ParsedCode, node: ast.expr) -> str:
    source = code.expression(node)
    return ast.unparse(node) if "\n" in source or isinstance(node, ast.Starred) else source
