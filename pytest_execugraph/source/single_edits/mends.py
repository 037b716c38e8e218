"""Edits that answer an error's message: a wrong name, or a call too few or too many."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence

from pytest_execugraph.source.single_edits.sites import Change, Replacement, Site
from pytest_execugraph.source.single_edits.vocabulary import Members, Vocabulary, closest
from pytest_execugraph.source.syntax import last_name

_MOST_NAMES = 25
# These quote data, which may be what a test expects, and name nothing that the code has wrong.
_ABOUT_DATA = re.compile(r"\w*(Assertion|Key|Value)Error|Failed|.*'NoneType' object")
_OWNER = re.compile(r"'(\w+)' object|(?:object|module) '(?:[\w.]+\.)?(\w+)'")
_QUOTED = re.compile(r"""['"](\w+)['"]|^AttributeError: (\w+)$""")
_ABOUT_ARGUMENTS = re.compile("keyword|argument|field name|property", re.IGNORECASE)
_NOT_CALLED = re.compile(r"'(method|function|builtin_function_or_method)'|<bound method ")
_NOT_ITERABLE = re.compile(r"is not (iterable|subscriptable)|has no len|values to unpack")
# The usual methods by which an object hands out what it holds.
_CONTENTS = ("all", "items", "values")


def mends(sites: Sequence[Site], vocabulary: Vocabulary, error: str) -> Iterator[Change]:
    """Yield the changes that may keep the code from raising ``error``."""
    headline = error.partition("\n")[0]
    if _NOT_CALLED.search(headline):
        for site in sites:
            if isinstance(site.node, ast.Attribute) and site.is_read and not site.is_called:
                yield site.replaced(f"{site.text}()")
    elif "is not callable" in headline:
        for site in sites:
            if isinstance(node := site.node, ast.Call) and not (node.args or node.keywords):
                yield site.replaced(site.code.source(node.func))
    elif _NOT_ITERABLE.search(headline):
        for method in _CONTENTS:
            for site in filter(_may_be_a_collection, sites):
                yield site.replaced(f"{site.text}.{method}()")
    elif not _ABOUT_DATA.match(headline):
        yield from _other_names(sites, vocabulary, error)


def _may_be_a_collection(site: Site) -> bool:
    if not isinstance(site.node, ast.Name | ast.Attribute | ast.Call) or site.is_called:
        return False
    if isinstance(site.parent, ast.For | ast.comprehension):
        return site.parent.iter is site.node
    if isinstance(site.parent, ast.Call):
        return hasattr(builtins, last_name(site.parent))
    return isinstance(site.parent, ast.Compare | ast.Subscript)


def _other_names(sites: Sequence[Site], vocabulary: Vocabulary, error: str) -> Iterator[Change]:
    """Replace the name that the error quotes by each of the closest real ones."""
    headline = error.partition("\n")[0]
    owner = "".join(next(iter(_OWNER.findall(headline)), ()))
    if not (quoted := _QUOTED.search(_OWNER.sub("", headline))):
        return
    wrong = quoted[1] or quoted[2]
    # The same word may be right as a variable and wrong as an attribute, or on another object.
    uses: dict[str, list[tuple[Site, int]]] = {}
    for site in sites:
        if use := _use_of(wrong, site, headline):
            uses.setdefault(use[0], []).append((site, use[1]))
    for places in uses.values():
        first = places[0][0]
        for name in _real_names(wrong, first, owner, vocabulary, error)[:_MOST_NAMES]:
            replacements: list[Replacement] = [(at, at + len(wrong), name) for _, at in places]
            yield Change(first, tuple(replacements))


def _use_of(name: str, site: Site, headline: str) -> tuple[str, int] | None:
    """If the error may mean this site, return what it has the name for, and the name's offset."""
    node, code = site.node, site.code
    if headline.startswith(("NameError", "UnboundLocalError")):
        is_use = isinstance(node, ast.Name) and node.id == name and site.is_read
        return ("variable", code.start(node)) if is_use else None
    if headline.startswith("AttributeError"):
        if isinstance(node, ast.Attribute) and node.attr == name:
            return code.source(node.value), code.end(node) - len(name)
        return None
    if not _ABOUT_ARGUMENTS.search(headline):
        return None
    # A query may take a field's name as a keyword or a string, alone or between double underscores.
    match node:
        case ast.keyword(arg=str(text)):
            start = code.start(node)
        case ast.Constant(value=str(text)) if site.text[1:-1] == text and " " not in text:
            start = code.start(node) + 1
        case _:
            return None
    found = re.search(rf"(?:\b|(?<=__)){name}(?:\b|(?=__))", text)
    return ("argument", start + found.start()) if found else None


def _real_names(
    wrong: str, site: Site, owner: str, vocabulary: Vocabulary, error: str
) -> list[str]:
    """Return the names that could stand at a site: those of the nearest scope first."""
    called = site.is_called
    # Many errors list what there is to choose from.
    listed = {word for run in re.findall(r"\w+(?:, \w+)+", error) for word in run.split(", ")}
    if isinstance(site.node, ast.Name):
        pools = [{*site.variables, *vocabulary.names}]
    elif isinstance(site.node, ast.Attribute):
        own = vocabulary.owners.get(owner, Members()).of_kind(called=called)
        built_in = dir(getattr(builtins, owner)) if hasattr(builtins, owner) else ()
        public = {name for name in built_in if not name.startswith("_")}
        pools = [own | public | listed, vocabulary.all_members(called=called)]
    else:
        callee = last_name(site.parent) if isinstance(site.parent, ast.Call) else ""
        own = vocabulary.owners.get(callee, Members()).fields
        taken = vocabulary.parameters.get(callee, set())
        pools = [taken | listed or own, vocabulary.all_members(called=False)]
    names = (name for pool in pools for name in closest(wrong, pool) if name.isidentifier())
    return list(dict.fromkeys(names))
