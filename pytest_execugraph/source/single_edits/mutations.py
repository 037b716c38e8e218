"""Edits that undo the usual slips, whatever the failure. Each kind is a function of a site."""

import ast
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pytest_execugraph.source.single_edits.sites import Change, Site
from pytest_execugraph.source.single_edits.vocabulary import Vocabulary, closest
from pytest_execugraph.source.syntax import last_name

# What each operator or word is mistaken for, the likeliest first.
_OPERATORS = {
    "<": ("<=", ">", ">="),
    "<=": ("<", ">=", ">"),
    ">": (">=", "<", "<="),
    ">=": (">", "<=", "<"),
    "==": ("!=", "<=", ">="),
    "!=": ("==", "<", ">"),
    "is": ("is not", "=="),
    "is not": ("is", "!="),
    "in": ("not in",),
    "not in": ("in",),
    "and": ("or",),
    "or": ("and",),
    "+": ("-", "*"),
    "-": ("+",),
    "*": ("+", "/", "//"),
    "/": ("//", "*"),
    "//": ("/", "%"),
    "%": ("//",),
    "&": ("|",),
    "|": ("&",),
    "^": ("&", "|"),
    "<<": (">>",),
    ">>": ("<<",),
}
# An augmented assignment is mistaken like its operator, or for a plain one.
_OPERATORS |= {
    f"{each}=": (*(f"{other}=" for other in _OPERATORS[each]), "=")
    for each in ("+", "-", "*", "/", "//", "%", "&", "|", "^", "<<", ">>")
}
_PAIRS = (
    ("True", "False"),
    ("min", "max"),
    ("any", "all"),
    ("floor", "ceil"),
    ("break", "continue"),
)
_OPPOSITES = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
# Brackets and comments may stand between an operand and its operator.
_OPERATOR = re.compile(r"(?:[\s)\\]|#.*\n)*(is not\b|not in\b|[a-z]+|[-+*/%&|^<>=!]+)")
_MOST_SIBLINGS = 8


@dataclass(frozen=True)
class _Names:
    """The vocabulary, with the attributes that the code itself reads from each object."""

    vocabulary: Vocabulary
    attributes: dict[str, set[str]]

    def siblings(self, site: Site) -> list[str]:
        """Return the other attributes that the object at an attribute's site is likely to have."""
        assert isinstance(site.node, ast.Attribute)
        name, used = site.node.attr, self.attributes[site.code.source(site.node.value)]
        others = self.vocabulary.siblings(name, used, called=site.is_called)
        others |= set() if site.is_called else used
        # A constant, such as an enum's member, stands in only for another.
        alike = (other for other in others if other.isupper() == name.isupper())
        return closest(name, alike)[:_MOST_SIBLINGS]


def mutations(sites: Sequence[Site], vocabulary: Vocabulary) -> list[tuple[int, Change]]:
    """Return the changes of every kind with their ranks. First choices come before second ones."""
    names = _Names(vocabulary, defaultdict(set))
    for site in sites:
        if isinstance(site.node, ast.Attribute) and not site.is_called:
            names.attributes[site.code.source(site.node.value)].add(site.node.attr)
    ranked: list[tuple[int, Change]] = []
    for rank, kind in _KINDS:
        for site in sites:
            ranked += enumerate(kind(site, names), rank)
    return sorted(ranked, key=lambda entry: entry[0])


def _other_operator(site: Site, names: _Names) -> Iterator[Change]:
    match site.node:
        case ast.Compare(left, _, comparators):
            before = [left, *comparators[:-1]]
        case ast.BoolOp(_, values):
            before = values[:-1]
        case ast.BinOp(left) | ast.AugAssign(left):
            before = [left]
        case _:
            return
    for operand in before:
        if found := _OPERATOR.match(site.code.text, site.code.end(operand)):
            for other in _OPERATORS.get(found[1], ()):
                yield Change(site, ((*found.span(1), other),))


def _opposite_word(site: Site, names: _Names) -> Iterator[Change]:
    word = site.node.attr if isinstance(site.node, ast.Attribute) else site.text
    is_word = site.is_called or isinstance(site.node, ast.Constant | ast.Break | ast.Continue)
    if is_word and word in _OPPOSITES:
        yield site.renamed(_OPPOSITES[word])


def _negation(site: Site, names: _Names) -> Iterator[Change]:
    node, parent = site.node, site.parent
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield site.replaced(site.text.removeprefix("not").lstrip(" "))
    elif isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript):
        # A comparison is negated by its operator.
        conditions = [getattr(parent, "test", None), *getattr(parent, "ifs", ())]
        if node in conditions or isinstance(parent, ast.BoolOp):
            yield site.replaced(f"not {site.text}")


def _other_exception(site: Site, names: _Names) -> Iterator[Change]:
    node = site.node
    if isinstance(node, ast.Raise) and node.exc:
        named = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    elif isinstance(site.parent, ast.ExceptHandler) and isinstance(node, ast.Name | ast.Attribute):
        named = node
    else:
        return
    for name in names.vocabulary.exceptions:
        yield site.replaced(name, named)


def _off_by_one(site: Site, names: _Names) -> Iterator[Change]:
    """Move a small number, or a bound of a range or a slice, an index or a limit."""
    node, parent = site.node, site.parent
    is_bound = isinstance(parent, ast.Slice)
    if isinstance(parent, ast.Call):
        is_bound = last_name(parent) == "range" and not site.is_called
    elif isinstance(parent, ast.Subscript):
        is_bound = not site.is_receiver
    elif isinstance(parent, ast.Compare):
        is_bound = node is parent.comparators[-1] and isinstance(parent.ops[-1], ast.Eq)
        is_bound = is_bound and isinstance(node, ast.Call | ast.BinOp)
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)):
            is_grouped = site.code.start(left) > site.code.start(node)
            yield site.replaced(
                f"({site.code.source(left)})" if is_grouped else site.code.source(left)
            )
        case ast.Constant(int(number)) if not isinstance(number, bool):
            # Any other number is a value of the domain, and its neighbours mean nothing.
            if is_bound or number <= 2:
                yield site.replaced(str(number + 1))
                if number:
                    yield site.replaced(str(number - 1))
        case ast.Name() | ast.Attribute() | ast.Call() | ast.BinOp() if is_bound:
            yield site.replaced(f"{site.text} + 1")
            yield site.replaced(f"{site.text} - 1")


def _swap(site: Site, names: _Names) -> Iterator[Change]:
    """Swap neighbouring arguments or items, two branches, or operands whose order matters."""
    match site.node:
        case ast.Call(args=parts) | ast.Tuple(elts=parts):
            pass
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Mod(), right):
            parts = [left, right]
        case ast.IfExp(_, body, orelse):
            parts = [body, orelse]
        case _:
            return
    for one, other in itertools.pairwise(parts):
        yield _swapped(site, one, other)


def _swapped(site: Site, one: ast.expr, other: ast.expr) -> Change:
    code = site.code
    first = code.start(one), code.end(one), code.source(other)
    return Change(site, (first, (code.start(other), code.end(other), code.source(one))))


def _value_off_by_one(site: Site, names: _Names) -> Iterator[Change]:
    """Move a variable or a length that is passed on, returned, assigned, compared or multiplied."""
    node, parent = site.node, site.parent
    is_length = isinstance(node, ast.Call) and last_name(node) == "len"
    is_variable = isinstance(node, ast.Name) and site.is_read and node.id in site.variables
    if not (is_length or is_variable) or site.is_called or site.text == "self":
        return
    for moved in (f"{site.text} + 1", f"{site.text} - 1"):
        if isinstance(parent, ast.Call | ast.Return | ast.Assign | ast.Compare):
            yield site.replaced(moved)
        elif isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mult):
            yield site.replaced(f"({moved})")


def _swap_joined(site: Site, names: _Names) -> Iterator[Change]:
    """Swap the operands of `+`, whose order matters for strings and lists."""
    match site.node:
        case ast.BinOp(left, ast.Add(), right) if not isinstance(left, ast.BinOp):
            yield _swapped(site, left, right)


def _other_constant(site: Site, names: _Names) -> Iterator[Change]:
    """Take another member of an enum, or another setting."""
    if isinstance(site.node, ast.Attribute) and site.node.attr.isupper():
        yield from map(site.renamed, names.siblings(site))


def _other_attribute(site: Site, names: _Names) -> Iterator[Change]:
    if isinstance(site.node, ast.Attribute) and not site.node.attr.isupper():
        yield from map(site.renamed, names.siblings(site))


def _other_variable(site: Site, names: _Names) -> Iterator[Change]:
    node = site.node
    if isinstance(node, ast.Name) and site.is_read and node.id not in ("self", "cls"):
        if node.id in site.variables:
            others = set(site.variables) - {"self", "cls"}
        else:
            others = {
                name for name in names.vocabulary.names if name.isupper() and node.id.isupper()
            }
        yield from map(site.renamed, closest(node.id, others)[:_MOST_SIBLINGS])


def _missing_call(site: Site, names: _Names) -> Iterator[Change]:
    """Call a method that is only named. That raises nothing where it is taken as true."""
    if isinstance(site.node, ast.Attribute) and site.is_read and not site.is_called:
        owners = names.vocabulary.owners.values()
        if any(site.node.attr in owner.callables for owner in owners):
            yield site.replaced(f"{site.text}()")


def _missing_factor(site: Site, names: _Names) -> Iterator[Change]:
    """Multiply a field by another of the same object, where it is summed up or returned."""
    node, parent = site.node, site.parent
    if not (isinstance(node, ast.Attribute) and site.is_read) or node.attr.isupper():
        return
    is_term = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add | ast.Sub | ast.Mult)
    holders = ast.GeneratorExp | ast.ListComp | ast.AugAssign | ast.Return | ast.Assign
    if is_term or isinstance(parent, holders):
        for name in names.siblings(site):
            yield site.replaced(f"{site.text} * {site.code.source(node.value)}.{name}")


# Each kind with the rank of its first choice at a site. Every further choice ranks one lower.
_KINDS: tuple[tuple[int, Callable[[Site, _Names], Iterator[Change]]], ...] = (
    (0, _other_operator),
    (0, _missing_call),
    (0, _negation),
    (0, _opposite_word),
    (0, _other_exception),
    (0, _other_constant),
    (0, _off_by_one),
    (1, _missing_factor),
    (1, _swap),
    (2, _swap_joined),
    (2, _other_attribute),
    (2, _other_variable),
    (3, _value_off_by_one),
)
