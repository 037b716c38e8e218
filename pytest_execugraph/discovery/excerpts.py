"""A definition as text for a prompt, at several lengths."""

import ast

from pytest_execugraph.discovery.outline import Definition, Function
from pytest_execugraph.discovery.stubs import empty_body

_LONGEST_PIECE = 1_600


def as_task(definition: Definition) -> str:
    """A small model that is shown ``raise NotImplementedError`` tends to copy it."""
    text = definition.text
    for filler in empty_body(definition) or ():
        if isinstance(filler, ast.Raise):
            source = definition.outline.text(filler.lineno, filler.end_lineno or 0).encode()
            head, found, tail = text.rpartition(source[filler.col_offset :].decode())
            text = f"{head}...{tail}" if found else text
    return text


def body(definition: Definition, bare: bool) -> str:
    """The whole definition or, if ``bare``, all but its decorators."""
    node = definition.node
    return definition.outline.text(node.lineno, node.end_lineno or 0) if bare else definition.text


def header(definition: Definition) -> str:
    node = definition.node
    assert isinstance(node, (Function, ast.ClassDef))
    first = node.body[0]
    start = min(n.lineno for n in [first, *getattr(first, "decorator_list", ())])
    lines = definition.outline.text(definition.first_line, start).split("\n")
    # What precedes the body on its own line is either the end of the header or indentation.
    lines[-1] = lines[-1].encode()[: first.col_offset].decode(errors="ignore")
    while len(lines) > 1 and (not lines[-1].strip() or lines[-1].lstrip().startswith(("#", "@"))):
        lines.pop()
    return "\n".join(lines).rstrip()


def opening(definition: Definition) -> str:
    """The header and the docstring."""
    node = definition.node
    assert isinstance(node, (Function, ast.ClassDef))
    if ast.get_docstring(node) is None or node.body[0].lineno == node.lineno:
        return header(definition)
    return definition.outline.text(definition.first_line, node.body[0].end_lineno or 0)


def signature(definition: Definition) -> str:
    node = definition.node
    assert isinstance(node, Function)
    summary = (ast.get_docstring(node) or "").partition("\n")[0]
    return f"{header(definition)} ..." + (f"  # {summary}" if summary else "")


def class_summary(definition: Definition) -> str:
    """The header, the docstring and the fields."""
    statements = getattr(definition.node, "body", ())
    fields = [n for n in statements if isinstance(n, (ast.Assign, ast.AnnAssign))]
    texts = [definition.outline.text(n.lineno, n.end_lineno or 0) for n in fields]
    if not definition.members:
        return definition.text
    return "\n".join([opening(definition), *texts])


def clip(text: str, limit: int = _LONGEST_PIECE) -> str:
    return text if len(text) <= limit else f"{text[:limit].rstrip()} ...  # cut short"


def lone_stub(stub: Definition) -> list[Definition]:
    """A function with nothing after its docstring, and its imports if the file has no more."""
    rest = as_task(stub).removeprefix(opening(stub))
    if stub.kind != "function" or stub.parent or rest.strip() not in ("", "...", "pass"):
        return []
    others = [definition for definition in stub.outline.top if definition is not stub]
    bare = all(isinstance(other.node, (ast.Import, ast.ImportFrom)) for other in others)
    return [*others, stub] if bare else [stub]
