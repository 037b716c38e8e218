"""Finds the code for each target among a reply's definitions."""

import ast
import copy
from collections.abc import Set

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.patches import stand_ins
from pytest_execugraph.patches.classes import match_enclosing_classes, merged_header
from pytest_execugraph.patches.decorators import DESCRIPTORS, merged_decorators
from pytest_execugraph.patches.extras import Extras
from pytest_execugraph.patches.inner_functions import borrowed_statements
from pytest_execugraph.patches.matches import Matches
from pytest_execugraph.patches.parameters import widened
from pytest_execugraph.patches.signatures import fit
from pytest_execugraph.patches.type_parameters import new_type_parameters
from pytest_execugraph.replies.symbols import Binding, SymbolTable
from pytest_execugraph.source import syntax
from pytest_execugraph.source.scopes import used
from pytest_execugraph.source.syntax import FunctionNode, is_stand_in, parameter_names, role
from pytest_execugraph.source.target_module import TargetModule, owner_name, short_name
from pytest_execugraph.source.text.indentation import UNIT, reindent
from pytest_execugraph.source.text.snippets import Snippet

# The comment tells this from a stub, both in a stored solution and in the user's file.
_NOTHING = "pass  # nothing to do"


def match(symbols: SymbolTable, module: TargetModule, extras: Set[str]) -> Matches:
    """Return the code for each target. Raise ``UnusableReplyError`` if some does not fit.

    ``extras`` are the labels of those that are wanted.
    """
    matches = Matches(module, symbols, extras=Extras(extras))
    for target in module.targets:
        owner, name = owner_name(target), short_name(target)
        if any(target.name.startswith(f"{other}.") for other in module.target_names):
            continue  # It is written with its class.
        if owner and owner not in module.classes and owner not in module.outer_functions:
            raise UnusableReplyError(f"`{owner}` is not a class in {target.module}.")
        stub = module.node(target)
        binding = _choose(target, stub, symbols, module)
        _refuse_broken(target, binding, symbols)
        if binding is None:
            if isinstance(stub, ast.ClassDef) and (methods := _loose_methods(symbols, module)):
                matches.targets[target] = _under(f"class {name}:", methods)
            elif isinstance(stub, FunctionNode) and _is_to_do_nothing(target, stub, matches):
                header = stand_ins.for_function(module.code, stub, [], stub)
                matches.targets[target] = _under(header, _NOTHING)
        elif isinstance(stub, FunctionNode):
            matches.targets[target] = _fill_function(binding, stub, target.name, matches)
        elif isinstance(stub, ast.ClassDef):
            header = merged_header(binding.snippet, stub, target.name, matches)
            matches.targets[target] = _under(header, binding.snippet.body())
        elif stub is None or not isinstance(binding.snippet.node, syntax.AssignmentNode):
            matches.targets[target] = None
        else:
            matches.targets[target] = Snippet.of(f"{name} = {_value(binding.snippet, name)}")
    match_enclosing_classes(matches)
    return matches


def _is_to_do_nothing(target: Target, stub: FunctionNode, matches: Matches) -> bool:
    """Return True if a reply has ``pass`` for a stub that raises, and is no mere copy of stubs."""
    if not isinstance(stub.body[-1], ast.Raise):
        return False
    everything = (each for versions in matches.symbols.versions.values() for each in versions)
    has_code = any(isinstance(b.snippet.node, FunctionNode) and has_content(b) for b in everything)
    for binding in matches.symbols.versions.get(stub.name, []):
        node, text = binding.snippet.node, binding.snippet.text
        if isinstance(node, FunctionNode) and _rank(binding, target, stub, matches.module):
            is_pass = all(isinstance(each, ast.Pass) for each in syntax.split_docstring(node)[1])
            # Any other comment may well say that the body is left for later.
            if is_pass and (_NOTHING in text or (has_code and "#" not in text)):
                return True
    return False


def has_content(binding: Binding) -> bool:
    """Return False for a repeated stub or an overload. A new exception class needs no body."""
    node = binding.snippet.node
    return isinstance(node, ast.ClassDef) or not (is_stand_in(node) or role(node) == "overload")


def _choose(
    target: Target, stub: ast.stmt | None, symbols: SymbolTable, module: TargetModule
) -> Binding | None:
    """Return the version of a target's name that is meant for it, which is usually the last."""
    *owners, name = target.name.split(".")
    versions = list(filter(has_content, symbols.versions.get(name, [])))
    if isinstance(stub, FunctionNode):
        versions = _without_other_twins(versions, target, stub, symbols, module)
        ranks = {each: _rank(each, target, stub, module) for each in reversed(versions)}
        best = max(ranks, key=ranks.__getitem__, default=None)
        return best if best and ranks[best] else None

    versions = [each for each in versions if each.owners[-1:] in ((), tuple(owners[-1:]))]
    if stub is None and owners:
        members = symbols.members(owners[-1], name)
        versions = [each for each in versions if each.snippet in members]
    elif isinstance(stub, ast.ClassDef):
        classes = [each for each in versions if isinstance(each.snippet.node, ast.ClassDef)]
        written = [each for each in classes if not is_stand_in(each.snippet.node)]
        # `class Empty(Exception): pass` is written too, if the stub has no base.
        versions = written or [each for each in classes if _has_more_bases(each.snippet.node, stub)]
    elif not owners:
        providers = symbols.providers.get(name, [])
        has_own_statement = any(
            each.snippet in providers for each in symbols.versions.get(name, [])
        )
        if stub is None and providers and not has_own_statement:
            return Binding(providers[0])
        # What follows the first assignment builds on it, and is added as a statement.
        versions = [each for each in versions if each.snippet in providers][:1]
    return versions[-1] if versions else None


def _without_other_twins(
    versions: list[Binding],
    target: Target,
    stub: FunctionNode,
    symbols: SymbolTable,
    module: TargetModule,
) -> list[Binding]:
    """Leave out what is meant for the module's other functions of the stub's name and role."""
    twins = module.twins(target.name, stub)
    if len(twins) < 2:
        return versions
    *owners, name = target.name.split(".")
    # Their headers tell them apart, as with `@f.register`.
    header = _header_dump(stub)
    alike = [each for each in twins if _header_dump(each) == header]
    others = [dump for dump in map(_header_dump, twins) if dump != header]
    theirs = []
    for each in symbols.versions.get(name, []):
        node = each.snippet.node
        is_twin = isinstance(node, FunctionNode) and role(node) == role(stub)
        if is_twin and each.owners == tuple(owners) and _header_dump(node) not in others:
            theirs.append(each)
    # Or else their order does, if the reply has them all.
    if len(theirs) == len(alike):
        return [each for each in versions if each == theirs[alike.index(stub)]]
    return [each for each in versions if _header_dump(each.snippet.node) not in others]


def _has_more_bases(node: ast.stmt, stub: ast.ClassDef) -> bool:
    bases = node.bases if isinstance(node, ast.ClassDef) else []
    return sum(syntax.last_name(each) != "object" for each in bases) > len(stub.bases)


def _rank(
    binding: Binding, target: Target, stub: FunctionNode, module: TargetModule
) -> tuple[int, ...]:
    """Return how well a version suits a function stub: higher is better, and () is not at all."""
    node = binding.snippet.node
    if not isinstance(node, FunctionNode):
        # As in `double = lambda x: 2 * x`.
        is_top_level = not (owner_name(target) or binding.owners)
        return (0,) if is_top_level and isinstance(node, syntax.AssignmentNode) else ()
    namesakes = [each.name for each in module.targets if short_name(each) == stub.name]
    place = _rank_place(binding, target, set(namesakes), module)
    same_role = role(node) == role(stub)
    same_count = len(parameter_names(node)) == len(parameter_names(stub))
    # A getter or setter that has lost its decorator is known by its number of parameters.
    has_lost_role = not role(node) and same_count and role(stub) != "deleter"
    is_registered = role(node) == "register" and not role(stub)
    if not place or not (same_role or has_lost_role or is_registered):
        return ()
    return place, same_role, same_count and namesakes.count(target.name) > 1


def _rank_place(binding: Binding, target: Target, namesakes: set[str], module: TargetModule) -> int:
    """Return how well the scope around a function suits a target, or 0 if it is another's."""
    *owners, name = target.name.split(".")
    is_inner = owner_name(target) in module.outer_functions
    if is_inner or module.outer_names.intersection(binding.owners):
        # Inner functions are often namesakes, so the scopes that are given must leave no doubt.
        if binding.owners == tuple(owners):
            return 3
        ending = ".".join(["", *binding.owners, name])
        is_only = [each for each in namesakes if f".{each}".endswith(ending)] == [target.name]
        return 3 if is_only and not module.definitions(ending[1:]) else 0
    is_method = syntax.is_method(binding.snippet.node)
    if binding.owners[-1:] == tuple(owners[-1:]):
        if not owners and is_method and len(namesakes) > 1:
            return 0
        return 3 if binding.owners == tuple(owners) else 2
    if binding.owners:
        # A class of the model's own making, such as `Solution`.
        is_known = any(each.rpartition(".")[2] == binding.owners[-1] for each in module.classes)
        return 0 if is_known or len(namesakes) > 1 else 1
    # A method without its class.
    is_ours = is_method or (name not in module.names and name not in namesakes)
    return 3 if is_ours and sum("." in each for each in namesakes) == 1 else 0


def _header_dump(node: ast.stmt) -> list[str]:
    if not isinstance(node, FunctionNode):
        return []
    return [ast.dump(each) for each in [*node.decorator_list, node.args]]


def _refuse_broken(target: Target, chosen: Binding | None, symbols: SymbolTable) -> None:
    """Raise if a target's last version does not parse, unless the reply was cut off in it."""
    *owners, name = target.name.split(".")
    since = symbols.order[chosen.snippet] if chosen else -1
    for position, broken in symbols.broken:
        is_inside = broken.path[0] == name and len(broken.path) > 1 and not owners
        is_itself = broken.path == (name,) or broken.path[-2:] == (*owners[-1:], name)
        if (is_inside and position == since) or (is_itself and position > since and not broken.cut):
            raise UnusableReplyError(broken.feedback)


def _fill_function(binding: Binding, stub: FunctionNode, name: str, matches: Matches) -> Snippet:
    """Return a function with the stub's parameters that does what the reply's version does."""
    module, symbols, owner = matches.module, matches.symbols, name.rpartition(".")[0]
    snippet, node = binding.snippet, binding.snippet.node
    parameters = ", ".join(parameter_names(stub))
    plain_header = stand_ins.for_function(snippet.code, stub, [], stub)
    if not isinstance(node, FunctionNode):
        value = Snippet.of(_value(snippet, stub.name)).node
        if not (isinstance(value, ast.Expr) and isinstance(value.value, ast.Lambda)):
            return _under(plain_header, f"return ({ast.unparse(value)})({parameters})")
        arguments, result = ast.unparse(value.value.args), ast.unparse(value.value.body)
        snippet = Snippet.of(f"def {stub.name}({arguments}):\n{UNIT}return {result}")
        node = snippet.node
        assert isinstance(node, FunctionNode)
    elif binding.owners and not owner and "self" in used(node.body):
        return _under(plain_header, f"return {binding.owners[0]}().{stub.name}({parameters})")

    decorators = merged_decorators(node, stub, name, matches)
    added = [each for each in decorators if each]
    decorated = copy.copy(stub)
    decorated.decorator_list = stub.decorator_list + added
    wider = widened(node, decorated, name, matches)

    taken = {*module.names, *module.used, *symbols.versions, *symbols.imports}
    taken |= module.members(owner) if owner in module.classes else module.enclosing_names(owner)
    wrappers = [each for each in added if syntax.last_name(each) not in DESCRIPTORS]
    position = module.find(name, stub.lineno)[1]
    later = {each for each, at in module.names.items() if at > position}
    is_inner = owner in module.outer_functions  # Its decorators do not run on import.
    later = set() if is_inner else later
    fitted = fit(snippet, wider, module.class_around(name), wrappers, taken, later)
    ahead = borrowed_statements(binding.snippet, owner, module)
    if fitted.helper:
        if is_inner:  # Only in the stub's body does the helper see the same variables.
            ahead.append(fitted.helper.text)
        else:
            matches.helpers.append(Binding(fitted.helper, tuple(filter(None, owner.split(".")))))
        decorators = [each for each in decorators if each not in wrappers]
    matches.repairs += filter(None, [fitted.repair])
    header = stand_ins.for_function(snippet.code, stub, decorators, wider)
    body = "\n\n".join([*ahead, fitted.body])
    fill = _under(header, body)
    # The reply's annotations are not kept, so most of its type parameters have no use left.
    offered = new_type_parameters(node, stub, {*module.names, *module.enclosing_names(owner)})
    if needed := [text for each, text in offered.items() if each in used([fill.node])]:
        header = stand_ins.for_function(snippet.code, stub, decorators, wider, needed)
        fill = _under(header, body)
    return fill


def _under(header: str, body: str) -> Snippet:
    return Snippet.of(f"{header}\n{reindent(body, UNIT)}")


def _value(snippet: Snippet, name: str) -> str:
    """Return the expression that an assignment gives to one name."""
    unindented = Snippet.of(snippet.text)
    node, source = unindented.node, unindented.code.expression
    assert isinstance(node, syntax.AssignmentNode) and node.value
    for target in node.targets if isinstance(node, ast.Assign) else []:
        if isinstance(target, ast.Tuple | ast.List):
            names = [each.id if isinstance(each, ast.Name) else "" for each in target.elts]
            if name not in names or not all(names):
                raise UnusableReplyError(f"Give `{name}` an assignment of its own.")
            if isinstance(node.value, ast.Tuple | ast.List) and len(node.value.elts) == len(names):
                return source(node.value.elts[names.index(name)])
            return f"list({source(node.value)})[{names.index(name)}]"
    return source(node.value)


def _loose_methods(symbols: SymbolTable, module: TargetModule) -> str:
    """Return the methods that came without a class, if only one class is a target."""
    if sum(isinstance(module.node(each), ast.ClassDef) for each in module.targets) > 1:
        return ""
    elsewhere = set(map(short_name, module.targets))
    texts = []
    for name in symbols.versions:
        if name not in elsewhere:
            texts += [method.text for method in symbols.members("", name)]
    return "\n\n".join(texts)
