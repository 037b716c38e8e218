"""The bases and decorators that a reply gives a class: a stub class, or one that holds targets."""

import ast

from pytest_execugraph.patches import stand_ins
from pytest_execugraph.patches.decorators import merged_decorators, pair_up
from pytest_execugraph.patches.matches import Matches
from pytest_execugraph.patches.type_parameters import new_type_parameters
from pytest_execugraph.source.scopes import used
from pytest_execugraph.source.syntax import last_name, type_parameters
from pytest_execugraph.source.text.snippets import Snippet
from pytest_execugraph.source.text.type_parameters import generic_base


def merged_header(snippet: Snippet, stub: ast.ClassDef, name: str, matches: Matches) -> str:
    """Return the stand-in header for the module's class ``name``, given the reply's version."""
    node = snippet.node
    assert isinstance(node, ast.ClassDef)
    theirs = [each for each in node.bases if _base_name(each) != "object"]
    if type_parameters(stub):
        theirs = [each for each in theirs if each is not generic_base(node)]
    repeated = pair_up(theirs, stub.bases, _base_name)
    if name in matches.module.target_names:
        # A base that is meant to replace the user's own may not fit beside it.
        is_certain = len(repeated) == sum(_base_name(each) != "object" for each in stub.bases)
    else:
        is_certain = not stub.bases and "super" in used(node.body)

    def is_kept(word: str) -> bool:
        if is_certain and name in matches.module.target_names:
            return True
        return matches.takes(name, f"{name}({word})", needed=is_certain)

    # `ahead[i]` goes ahead of the own base `i`, and the last list after them all.
    ahead: list[list[ast.expr]] = [[] for _ in range(len(stub.bases) + 1)]
    index = 0
    for base in theirs:
        if base in repeated:
            index = repeated[base] + 1
        elif is_kept(_base_name(base)):
            ahead[index].append(base)
    bases: list[ast.expr | None] = []
    for added in ahead:
        bases += [*added, None]

    own_keywords = {each.arg for each in stub.keywords}
    new_keywords = [each for each in node.keywords if each.arg and each.arg not in own_keywords]
    keywords = [each for each in new_keywords if is_kept(each.arg or "")]
    decorators = merged_decorators(node, stub, name, matches)
    generics = _generics(node, stub, name, matches)
    return stand_ins.for_class(snippet.code, stub, decorators, bases[:-1], keywords, generics)


def _generics(node: ast.ClassDef, stub: ast.ClassDef, name: str, matches: Matches) -> list[str]:
    """Return the type parameters that a class gains. One that holds stubs has to need them."""
    module = matches.module
    is_target = name in module.target_names
    # The module's own `T` may be what the class's finished code means.
    known = () if is_target else module.enclosing_names(name) | module.names.keys()
    new = new_type_parameters(node, stub, known)
    if new and not is_target:
        fills = (fill for each, fill in matches.targets.items() if each.name.startswith(f"{name}."))
        is_needed = bool(used(fill.node for fill in fills if fill) & new.keys())
        if not matches.takes(name, f"{name}[{' '.join(new)}]", needed=is_needed):
            return []
    return list(new.values())


def match_enclosing_classes(matches: Matches) -> None:
    """Record what the classes around the matched targets gain."""
    names: set[str] = set()
    for target in matches.targets:
        path = target.name.split(".")
        names.update(".".join(path[:depth]) for depth in range(1, len(path)))
    for name in sorted(names & matches.module.classes.keys()):
        *owners, short = name.split(".")
        for snippet, its_owners in reversed(matches.symbols.versions.get(short, [])):
            if isinstance(snippet.node, ast.ClassDef) and its_owners == tuple(owners):
                header = merged_header(snippet, matches.module.classes[name], name, matches)
                if name in matches.extras.in_headers:
                    matches.class_headers[name] = Snippet.of(f"{header} ...")
                break


def _base_name(base: ast.expr) -> str:
    """Return ``Generic`` for ``typing.Generic[T]``."""
    return last_name(base.value if isinstance(base, ast.Subscript) else base)
