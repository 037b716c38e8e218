"""Finds the module or the class for each new statement of a reply, if it belongs in any."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_execugraph.editing.fixes import examples
from pytest_execugraph.editing.fixes.counterparts import registries
from pytest_execugraph.editing.fixes.plans import Plan, is_outline, names_used
from pytest_execugraph.source import syntax
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.syntax import AssignmentNode, DefinitionNode, FunctionNode
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.snippets import Snippet


@dataclass(eq=False)
class Newcomer:
    """An outermost statement that is no version of the user's.

    ``label`` is the module that the reply names for it, and ``neighbour`` that of the statement
    before it. A ``stray`` one is labelled with a module that may not change, or does not exist.
    """

    snippet: Snippet
    label: TargetModule | None
    neighbour: TargetModule | None
    stray: bool

    def __post_init__(self) -> None:
        node = self.snippet.node
        self.binds, self.uses = bound([node]), names_used(self.snippet)
        # As in `paths += [...]`, or `f = cache(f)`.
        self.builds_on_itself = not self.snippet.is_definition and (
            isinstance(node, ast.AugAssign) or bool(self.binds & self.snippet.eager_uses)
        )

    @property
    def key(self) -> object:
        """What it has in common with its earlier versions in the reply."""
        node = self.snippet.node
        is_named = isinstance(node, DefinitionNode | AssignmentNode) and self.binds - {"_"}
        if not is_named or self.builds_on_itself or syntax.role(node) == "overload":
            return self.label, ast.dump(node)
        return self.label, syntax.role(node), *sorted(registries(node)), *sorted(self.binds)


class Placer:
    """Adds newcomers to the plans. ``demonstrated`` are the names that sample calls read.

    ``copies`` collects the names that it leaves out because their module imports them.
    """

    def __init__(self, plans: Mapping[TargetModule, Plan], demonstrated: set[str]) -> None:
        self.copies: list[str] = []
        self._plans, self._modules = plans, list(plans)
        self._demonstrated = demonstrated
        self._waiting: list[Newcomer] = []

    def place(self, newcomers: Sequence[Newcomer]) -> list[Newcomer]:
        """Add the statements that belong somewhere, and return the others."""
        self._waiting = list(newcomers)
        # What has a label, a user or a decorator to go by is placed first. Each that is taken may
        # show that another is needed, and where.
        for may_guess in (False, True):
            while placed := [each for each in self._waiting if self._place(each, may_guess)]:
                self._waiting = [each for each in self._waiting if each not in placed]
        order = {each.snippet: index for index, each in enumerate(newcomers)}
        for plan in self._plans.values():
            plan.additions.sort(key=order.__getitem__)
        return self._waiting

    def _place(self, new: Newcomer, may_guess: bool) -> bool:
        """Add a statement to a plan, and return True, if it is clear by now what becomes of it."""
        if is_outline(new.snippet.node):
            return True
        modules = [new.label] if new.label else self._modules
        if owners := [] if new.stray else list(self._owners(new, modules)):
            _, module, name = max(owners, key=lambda owner: owner[0])
            self._plans[module].add_member(name, new.snippet)
            return True
        users = []
        for module, plan in self._plans.items():
            is_lacking = module in modules and new.binds & module.used - module.names.keys()
            # A module that defines the name means its own.
            names = {name for name in new.binds if not module.definitions(name)}
            if is_lacking or any(names & names_used(each) for each in plan.snippets):
                users.append(module)
        may_guess &= not new.stray
        home = new.label or self._declared_home(new) or self._home_of_subject(new)
        home = home or (users[0] if users else self._likeliest(new) if may_guess else None)
        if home is None:
            return False
        if new.binds & home.imports.keys() and not new.builds_on_itself:
            self.copies += sorted(new.binds)
            return True
        is_needed = bool(users or new.binds & home.target_names) and not new.builds_on_itself
        if is_needed or self._may_be_needed(new, home, may_guess):
            self._plans[home].additions.append(new.snippet)
            return True
        return False

    def _may_be_needed(self, new: Newcomer, home: TargetModule, may_guess: bool) -> bool:
        """Return True if a statement that no code uses is more than an example."""
        node, added = new.snippet.node, bound(each.node for each in self._plans[home].additions)
        if isinstance(node, DefinitionNode):
            return node.name not in ("main", "demo")
        if new.builds_on_itself:
            return bool(new.binds & {*home.names, *added})
        if examples.sets_up(node, home, added):
            return True
        if not may_guess:
            return False
        demonstrated = self._demonstrated.union(*(w.uses for w in self._waiting if not w.binds))
        functions = {name for module in self._modules for name, _ in module.all_definitions}
        return examples.is_setting(node, demonstrated, functions | added)

    def _owners(
        self, new: Newcomer, modules: Sequence[TargetModule]
    ) -> Iterator[tuple[tuple[float, ...], TargetModule, str]]:
        """Yield each definition that could take a function in, with how well it suits."""
        node = new.snippet.node
        if not isinstance(node, FunctionNode):
            yield from self._owners_of_field(new, modules)
            return
        attributes = {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
        roots = set(map(syntax.root_name, node.decorator_list))
        for module in modules:
            for name, owner in module.all_definitions:
                if isinstance(owner, FunctionNode):
                    # A route whose `app` is a variable of the function that makes it.
                    variables = bound(owner.body).union(syntax.parameter_names(owner))
                    is_global = any(roots & each.names.keys() for each in modules)
                    if roots & variables and not is_global and not syntax.is_method(node):
                        yield (name in module.target_names,), module, name
                elif syntax.is_method(node) and name in module.classes:
                    versions = self._plans[module].versions
                    own = [each.node for key, each in versions.items() if key.owner == name]
                    inside = (each for member in own for each in ast.walk(member))
                    is_called = any(getattr(each, "attr", "") == node.name for each in inside)
                    is_target = any(f"{t}.".startswith(f"{name}.") for t in module.target_names)
                    shared = len((attributes | roots) & module.members(name))
                    is_missing = f"{name}.{node.name}" in module.target_names
                    yield (is_missing, is_called, shared + is_target + len(own) / 2), module, name

    def _owners_of_field(
        self, new: Newcomer, modules: Sequence[TargetModule]
    ) -> Iterator[tuple[tuple[float, ...], TargetModule, str]]:
        """Yield the targeted classes with fields like a statement that no code reads by name."""
        read = set[str]().union(*(each.uses for each in self._waiting), self._demonstrated)
        for module, plan in self._plans.items():
            read.update(module.used, module.target_names, *map(names_used, plan.snippets))
        style = _field_style(new.snippet.node)
        if not style or new.binds & read or any(map(str.isupper, new.binds)):
            return
        for module in modules:
            for name, owner in module.classes.items():
                is_target = any(f"{each}.".startswith(f"{name}.") for each in module.target_names)
                if is_target and style in map(_field_style, owner.body):
                    yield (name in module.target_names,), module, name

    def _declared_home(self, new: Newcomer) -> TargetModule | None:
        """Return the module that lacks a name, or that the reply imports it from."""
        for module in self._modules:
            if new.binds & module.target_names - module.names.keys():
                return module
        for plan in self._plans.values():
            for entry in plan.imports:
                for module in self._modules if entry.name in new.binds else ():
                    if f".{module.file.name}".endswith(f".{entry.module.lstrip('.')}"):
                        return module
        return None

    def _home_of_subject(self, new: Newcomer) -> TargetModule | None:
        """Return the module whose object a statement changes, or a decorator registers it with."""
        node = new.snippet.node
        names = examples.subjects(node) | registries(node) | (new.binds & new.snippet.eager_uses)
        homes = []
        for module, plan in self._plans.items():
            added = bound(each.node for each in plan.additions)
            if any(module.definitions(name) or name in added for name in names):
                homes.append(module)
        return self._likeliest(new, homes) if homes else None

    def _likeliest(self, new: Newcomer, among: Sequence[TargetModule] = ()) -> TargetModule:
        """Return the module that has the most of the names that a statement uses."""
        words = set(re.findall(r"\w+", new.snippet.text))

        def rank(module: TargetModule) -> tuple[int, bool, bool, bool, int]:
            shared = len(new.uses & module.names.keys())
            alike = sum(word in module.code.text for word in words)
            has_code = bool(self._plans[module].snippets)
            return shared, module is new.neighbour, has_code, bool(module.targets), alike

        return max(among or self._modules, key=rank)


def _field_style(node: ast.stmt) -> str:
    """Return ":" for ``size: int``, "models" for ``size = models.IntegerField()``, or else ""."""
    match node:
        case ast.AnnAssign(ast.Name()):
            return ":"
        case ast.Assign([ast.Name()], ast.Call(ast.Attribute() as function)):
            return syntax.root_name(function)
    return ""
