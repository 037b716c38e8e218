"""Which names code binds and uses, by Python's rules of scope, and renaming them."""

import ast
import contextlib
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Literal

from pytest_execugraph.editing.syntax import Code, Definition, Function, Import, Snippet, parse

_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(frozen=True)
class Use:
    """A name that no inner scope claims. An ``eager`` one is looked up as the statement runs."""

    node: ast.Name
    eager: bool


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    found = [*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs]
    return [parameter for parameter in [*found, arguments.kwarg] if parameter]


def alias_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def own_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Every node that is not inside a further function or class."""
    stack = list(nodes)
    while stack:
        yield (node := stack.pop())
        if isinstance(node, ast.comprehension):
            stack += [node.iter, *node.ifs]
        elif not isinstance(node, Definition | ast.Lambda):
            stack += ast.iter_child_nodes(node)


def bound(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that statements bind in their own scope."""
    names, shared = set(), set()
    for node in own_scope(nodes):
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                names.add(node.id)
        elif isinstance(node, Import):
            names.update(map(alias_name, node.names))
        elif isinstance(node, ast.Global | ast.Nonlocal):
            shared.update(node.names)
        elif isinstance(node, Definition | ast.ExceptHandler | ast.MatchAs | ast.MatchStar):
            names.add(node.name or "")
        elif isinstance(node, ast.MatchMapping):
            names.add(node.rest or "")
    return names - shared - {"", "*"}


def uses(nodes: Iterable[ast.AST]) -> Iterator[Use]:
    """Each occurrence of a name that belongs to the scope around ``nodes``, or to one beyond."""
    nothing: frozenset[str] = frozenset()
    # Each entry: a node, the locals of the functions around it, those of its class, eagerness.
    stack = [(node, nothing, nothing, True) for node in nodes]
    while stack:
        node, local, members, eager = stack.pop()
        outer: Iterable[ast.AST | None]
        if isinstance(node, ast.Name):
            if node.id not in local and node.id not in members:
                yield Use(node, eager)
            continue
        if isinstance(node, Function | ast.Lambda):
            body: Sequence[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else node.body
            inner = local | bound(body) | {each.arg for each in parameters(node.args)}
            stack += [(child, inner, nothing, False) for child in body]
            outer = [node.args, getattr(node, "returns", None)]
            outer += getattr(node, "decorator_list", [])
        elif isinstance(node, ast.ClassDef):
            own = frozenset(bound(node.body))
            earlier: set[str] = set()
            for child in node.body:
                # In "LOW = LOW" or "def date(self) -> date", the class reads the outer name.
                outside = (_reads(child) & own) - earlier
                stack.append((child, local, own - outside if outside else own, eager))
                earlier |= bound([child])
            outer = [*node.bases, *node.keywords, *node.decorator_list]
        elif isinstance(node, _Comprehension):
            inner = local | bound(each.target for each in node.generators)
            first = node.generators[0]
            children = [child for child in ast.iter_child_nodes(node) if child is not first]
            stack += [(child, inner, nothing, eager) for child in [*children, *first.ifs]]
            outer = [first.iter]
        else:
            outer = ast.iter_child_nodes(node)
        stack += [(child, local, members, eager) for child in outer if child]


def _reads(node: ast.AST) -> set[str]:
    parts = [node.args, *filter(None, [node.returns])] if isinstance(node, Function) else [node]
    names = (each for each in own_scope(parts) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def used(nodes: Iterable[ast.AST], *, eager: bool = False) -> set[str]:
    """The outer names that code reads: all of them, or only those it reads at once."""
    return {
        use.node.id
        for use in uses(nodes)
        if (use.eager and isinstance(use.node.ctx, ast.Load)) or not (eager or use.eager)
    }


def unused_name(name: str, taken: Container[str]) -> str:
    """A private variant of ``name``. Two leading underscores would be mangled in a class."""
    name = "_" + name.strip("_")
    while name in taken:
        name += "_"
    return name


def rename(
    snippet: Snippet,
    names: Mapping[str, str],
    *,
    scope: Literal["module", "member", "local"] = "module",
) -> Snippet:
    """Rename module-level names in a statement or a class's member, or a function's variables.

    A ``local`` renaming leaves the signature alone, since only the body is used afterwards.
    """
    if not any(name in snippet.text for name in names):
        return snippet
    code = Code(snippet.text)
    node = code.tree.body[0]
    local = scope == "local"
    spans = []
    for use in uses(node.body if local and isinstance(node, Function) else [node]):
        is_member = scope == "member" and use.eager and isinstance(use.node.ctx, ast.Store)
        if (old := use.node.id) in names and not is_member:
            spans.append((code.start(use.node), old))
            use.node.id = names[old]
    if scope == "module" and isinstance(node, Definition) and node.name in names:
        keyword = "class" if isinstance(node, ast.ClassDef) else "def"
        after = code.text.index(keyword, code.start(node)) + len(keyword)
        spans.append((code.skip_separators(after), node.name))
        node.name = names[node.name]
    for each in ast.walk(node):
        if isinstance(each, ast.Nonlocal if local else ast.Global):
            each.names = [names.get(name, name) for name in each.names]
    return _respell(code, [(at, at + len(old), names[old]) for at, old in spans])


def rename_method(snippet: Snippet, new: str, receivers: Container[str]) -> Snippet:
    """Rename a method, and its calls of itself."""
    code = Code(snippet.text)
    node = code.tree.body[0]
    assert isinstance(node, Function)
    old, node.name = node.name, new
    at = code.skip_separators(code.text.index("def", code.start(node)) + len("def"))
    spans = [(at, at + len(old), new)]
    for each in ast.walk(node):
        if (
            isinstance(each, ast.Attribute)
            and each.attr == old
            and ast.unparse(each.value) in receivers
        ):
            spans.append((code.end(each) - len(old), code.end(each), new))
            each.attr = new
    return _respell(code, spans)


def quote_annotations(snippet: Snippet, names: Set[str]) -> Snippet:
    """Quote the annotations that use any of the names, which do not exist yet when they run."""
    if not used(annotations(snippet.node)) & names:
        return snippet
    code = Code(snippet.text)
    spans = []
    for holder, field in _annotated(code.tree.body[0]):
        annotation = getattr(holder, field)
        if used([annotation]) & names:
            text = ast.unparse(annotation)
            quoted = repr(text) if '"' in text or "\\" in text else f'"{text}"'
            spans.append((code.start(annotation), code.end(annotation), quoted))
            setattr(holder, field, ast.Constant(text))
    return _respell(code, spans)


def annotations(node: ast.stmt) -> list[ast.expr]:
    """Those that are evaluated when a statement runs, unless the module postpones them."""
    return [getattr(holder, field) for holder, field in _annotated(node)]


def quoted_names(node: ast.stmt) -> set[str]:
    """The names in annotations that are a string."""
    found = set()
    for each in annotations(node):
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            with contextlib.suppress(SyntaxError):
                found |= used(parse(each.value).body)
    return found


def _annotated(node: ast.stmt) -> list[tuple[ast.AST, str]]:
    places: list[tuple[ast.AST, str]] = []
    if isinstance(node, ast.ClassDef):
        return [place for member in node.body for place in _annotated(member)]
    if isinstance(node, Function):
        places += [(each, "annotation") for each in parameters(node.args)]
        places.append((node, "returns"))
    elif isinstance(node, ast.AnnAssign):
        places.append((node, "annotation"))
    return [place for place in places if getattr(*place)]


def _respell(code: Code, spans: list[tuple[int, int, str]]) -> Snippet:
    """Make the text agree with its changed tree, keeping comments and layout if possible."""
    pieces, done = [], 0
    for start, end, new in sorted(spans):
        pieces += [code.text[done:start], new]
        done = end
    text = "".join(pieces) + code.text[done:]
    try:
        if ast.dump(parse(text)) == ast.dump(code.tree):
            return Snippet.of(text)
    except SyntaxError:
        pass
    # Before Python 3.12, positions inside an f-string can be wrong.
    return Snippet.of(ast.unparse(code.tree))
