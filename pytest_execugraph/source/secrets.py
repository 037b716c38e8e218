"""Finds the string literals in source that could be secrets, and overwrites them."""

import ast
import re
from collections.abc import Iterator

from pytest_execugraph.source.words import words

# Whatever stands under such a name is a secret.
_SECRET_NAME = re.compile(
    r"secret|passw(or)?d|passphrase|credential|\b(pwd|dsn)\b|(api|private|access|signing) ?key"
)
# These also name harmless things, such as a sort key or a lexer's token, so the value counts too.
_DOUBTFUL_NAME = re.compile(r"\b(keys?|tokens?|auth|authorization|salt|pass|webhook)\b")
_SHORTEST_SECRET = 8
_CHARACTER_CLASS = re.compile(r"\[.+\]")  # which makes a value a regular expression
_URL_WITH_PASSWORD = re.compile(r"://[^/:@\s]*:[^@\s]+@")
_RANDOM_LOOKING = re.compile(r"\b(?=[A-Za-z_]*\d[A-Za-z_]*\d)(?=[\d_]*[A-Za-z])\w{20,}")
_LITERAL = re.compile(rb"""\w*("{3}|'{3}|"|')(.*)\1""", re.DOTALL)


def mask_secrets(source: str) -> str:
    """Return a module's source with stars for each secret. Every node keeps its line and column."""
    text = bytearray(source.encode(errors="replace"))  # Columns count bytes.
    starts = [0, *(found.end() for found in re.finditer(b"\n", text))]
    for node in _secrets(ast.parse(source)):
        start = starts[node.lineno - 1] + node.col_offset
        end = starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        if literal := _LITERAL.fullmatch(text, start, end):
            start, end = literal.span(2)  # The quotes stay.
        text[start:end] = re.sub(rb"[^\n]", b"*", text[start:end])
    return text.decode(errors="replace")


def _secrets(tree: ast.Module) -> Iterator[ast.expr]:
    """Yield the literals that look like a secret, or stand under a name that does."""
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            looks_secret = _URL_WITH_PASSWORD.search(node.value) or _is_random(node.value)
            if looks_secret and node not in docstrings:
                yield node
        for name, value in _named_values(node):
            spoken = " ".join(words(_name_of(name)))
            if _SECRET_NAME.search(spoken):
                yield from (literal for literal, _ in _literals(value, spoken))
            elif _DOUBTFUL_NAME.search(spoken):
                for literal, text in _literals(value, spoken):
                    is_field = spoken == "key" and text.isidentifier() and "_" in text
                    is_harmless = is_field or _CHARACTER_CLASS.search(text)
                    if len(text) >= _SHORTEST_SECRET and not is_harmless:
                        yield literal


def _is_random(value: str) -> bool:
    """Return True for a long run of letters and digits that is no name and no alphabet."""
    runs = _RANDOM_LOOKING.findall(value)
    return any(run.count("_") < 3 and "1234" not in run for run in runs)


def _named_values(node: ast.AST) -> Iterator[tuple[ast.AST, ast.expr]]:
    """Yield each value that a node gives a name to, with the node of that name."""
    match node:
        case ast.Assign(targets, value):
            yield from ((target, value) for target in targets)
        case ast.AnnAssign(target, _, value) if value:
            yield target, value
        case ast.keyword(_, value):
            yield node, value
        case ast.Dict(keys, values):
            yield from ((key, value) for key, value in zip(keys, values, strict=True) if key)
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            yield left, right
        case ast.Call(_, [ast.Constant(str(name)) as variable, default, *_]) if name.isupper():
            yield variable, default  # os.environ.get("API_TOKEN", "...")
        case ast.arguments():
            positional = [*node.posonlyargs, *node.args]
            yield from zip(reversed(positional), reversed(node.defaults), strict=False)
            by_keyword = zip(node.kwonlyargs, node.kw_defaults, strict=True)
            yield from ((parameter, default) for parameter, default in by_keyword if default)


def _name_of(node: ast.AST) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.arg(name) | ast.keyword(str(name)):
            return name
        case ast.Constant(str(name)) | ast.Subscript(_, ast.Constant(str(name))):
            return name
    return ""


def _literals(value: ast.expr, name: str) -> Iterator[tuple[ast.expr, str]]:
    """Yield the strings in a value, but for those that only spell out a name or index something."""
    indexes = {node.slice for node in ast.walk(value) if isinstance(node, ast.Subscript)}
    for node in ast.walk(value):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            text = node.value if isinstance(node.value, str) else node.value.decode("latin-1")
            spells_name = text.replace("_", " ").lower() in name
            if not spells_name and node not in indexes:
                yield node, text
