"""Decides what becomes of each statement of a reply: which it replaces, or where it is added."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing.fixes import counterparts, examples
from pytest_execugraph.editing.fixes.alignment import shape
from pytest_execugraph.editing.fixes.counterparts import Counterpart
from pytest_execugraph.patches.linking import MOST_HELPERS
from pytest_execugraph.replies.fences import Block
from pytest_execugraph.replies.routing import labelled
from pytest_execugraph.replies.salvage import BrokenDefinition
from pytest_execugraph.source import syntax
from pytest_execugraph.source.imports import Import, imports_of
from pytest_execugraph.source.scopes import bound, quoted_names, used
from pytest_execugraph.source.syntax import AssignmentNode, DefinitionNode, FunctionNode
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.snippets import Snippet, snippets_of


@dataclass
class Plan:
    """What a reply has for one module."""

    module: TargetModule
    # The new version of each statement. Of a class, only the header is used.
    versions: dict[Counterpart, Snippet] = field(default_factory=dict)
    # New statements for a class, or for a function that sets routes up, by its qualified name.
    members: dict[str, list[Snippet]] = field(default_factory=dict)
    additions: list[Snippet] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    # Those of the imports that the reply gives under this module's label.
    own_imports: list[Import] = field(default_factory=list)

    @property
    def snippets(self) -> list[Snippet]:
        members = [each for added in self.members.values() for each in added]
        return [*self.versions.values(), *members, *self.additions]


@dataclass(eq=False)
class _Newcomer:
    """An outermost statement that is no version of the user's, and the module of its label."""

    snippet: Snippet
    label: TargetModule | None
    neighbour: TargetModule | None  # the module of the statement before it

    def __post_init__(self) -> None:
        self.binds, self.uses = bound([self.snippet.node]), _uses(self.snippet)


class Destinations:
    """The plans that one reading of a reply makes for the modules.

    - ``ignored``: the names of its code for what may not change.
    - ``cut_off``: feedback on the definition that the reply ends in the middle of, or "".
    - ``dropped``: whether it has tests or sample calls.
    """

    def __init__(self, blocks: Sequence[Block], modules: Sequence[TargetModule]) -> None:
        self.plans = {module: Plan(module) for module in modules}
        self.ignored: list[str] = []
        self.cut_off, self.dropped = "", False
        self._modules = modules
        self._demonstrated: set[str] = set()
        self._broken: dict[str, str] = {}
        self._taken: set[ast.stmt] = set()  # those that the current block has a version of
        newcomers = self._sort(blocks)
        self._place_newcomers(newcomers)
        self._refuse_broken()

    def _sort(self, blocks: Sequence[Block]) -> list[_Newcomer]:
        """File the imports and the versions of the user's statements. Return the rest."""
        newcomers: dict[object, _Newcomer] = {}
        block = neighbour = None
        for statement, addressee in labelled(blocks, self._modules):
            content = statement.content
            label = addressee if isinstance(addressee, TargetModule) else None
            if statement.block is not block:
                block, self._taken = statement.block, set()
            if isinstance(content, BrokenDefinition):
                self._note_broken(content, is_foreign=isinstance(addressee, str))
                continue
            node = content.node
            if isinstance(node, syntax.ImportNode):
                self._add_imports(imports_of(node), addressee)
            elif examples.is_test_or_demo(node) and not self._is_own_definition(node):
                self._demonstrated |= used([node])
                self.dropped |= not any(module.has(node) for module in self._modules)
            elif own := self._counterpart(content, addressee):
                self._add_version(own, content)
                neighbour = own.module
            elif isinstance(addressee, str):
                self.ignored += sorted(bound([node]))
            else:
                is_named = isinstance(node, DefinitionNode | AssignmentNode) and not (
                    bound([node]) & (content.eager_uses | {"_"})
                )
                key = (label, syntax.role(node), *sorted(bound([node])))
                if not (is_named and bound([node])) or syntax.role(node) == "overload":
                    key = (label, ast.dump(node))
                if key not in newcomers or not syntax.is_stand_in(node):
                    newcomers[key] = _Newcomer(content, label, neighbour)
                    self._broken.pop(getattr(node, "name", ""), None)
        if len(newcomers) > MOST_HELPERS:
            raise UnusableReplyError(
                f"The code adds more than {MOST_HELPERS} statements. Write less."
            )
        return list(newcomers.values())

    def _is_own_definition(self, node: ast.stmt) -> bool:
        """Return True for a target that only looks like a test, such as ``test_connection``."""
        name = getattr(node, "name", None)
        return any(
            name == each.rpartition(".")[2] for m in self._modules for each in m.target_names
        )

    def _add_imports(self, entries: list[Import], addressee: TargetModule | str | None) -> None:
        for module, plan in self.plans.items():
            if addressee is module or not isinstance(addressee, TargetModule):
                plan.imports += entries
            if addressee is module or (addressee is None and len(self.plans) == 1):
                plan.own_imports += entries

    def _counterpart(
        self, snippet: Snippet, addressee: TargetModule | str | None
    ) -> Counterpart | None:
        named = [addressee] if isinstance(addressee, TargetModule) else []
        if own := counterparts.at_top_level(snippet, named, self._taken):
            return own
        own = counterparts.at_top_level(snippet, self._modules, self._taken)
        if not (own and addressee):
            return own
        # The label may be wrong, or a namesake may be meant, as a view is of its service.
        is_namesake = syntax.decorator_names(snippet.node) != syntax.decorator_names(own.node)
        is_wrong = own.is_in_target and not is_namesake and not self._calls_namesake(snippet)
        if isinstance(addressee, TargetModule) and set(own.names) & addressee.imports.keys():
            return own
        return own if is_wrong and snippet.is_definition else None

    @staticmethod
    def _calls_namesake(snippet: Snippet) -> bool:
        attributes = (each for each in ast.walk(snippet.node) if isinstance(each, ast.Attribute))
        return any(each.attr == getattr(snippet.node, "name", "") for each in attributes)

    def _add_version(self, own: Counterpart, snippet: Snippet) -> None:
        node, plan = snippet.node, self.plans[own.module]
        self._taken.add(own.node)
        for name in bound([node]):
            self._broken.pop(name, None)
        is_class = isinstance(node, ast.ClassDef) and isinstance(own.node, ast.ClassDef)
        is_copy = shape(node) == shape(own.node)
        if not (own.module.file.editable or own.is_in_target):
            self.ignored += [] if is_copy or is_class else own.names
        # A copy may be the old code, quoted after the new. An outline says nothing at all.
        elif not (own in plan.versions and (is_copy or _is_outline(node))):
            plan.versions[own] = snippet
        if isinstance(node, ast.ClassDef) and isinstance(own.node, ast.ClassDef):
            options = counterparts.members_of(own.module, own.names[0], own.node.body)
            for member in snippets_of(snippet.code, node.body, node.lineno):
                if found := counterparts.best(member, options, self._taken):
                    self._add_version(found, member)
                elif bound([member.node]):
                    self._add_member(own.module, own.names[0], member)

    def _add_member(self, module: TargetModule, owner: str, member: Snippet) -> None:
        node = member.node
        if isinstance(node, FunctionNode) and _is_outline(node) and not node.decorator_list:
            return
        members = self.plans[module].members.setdefault(owner, [])
        key = bound([node]), syntax.role(node)
        if key[1] != "overload":
            members[:] = [m for m in members if (bound([m.node]), syntax.role(m.node)) != key]
        members.append(member)
        self._broken.pop(getattr(node, "name", ""), None)

    def _place_newcomers(self, newcomers: list[_Newcomer]) -> None:
        """Add the new statements. One that is taken may show that another is needed, and where."""
        waiting = list(newcomers)
        # What has a label, a user or a decorator to go by is placed first.
        for may_guess in (False, True):
            while placed := [each for each in waiting if self._place(each, waiting, may_guess)]:
                waiting = [each for each in waiting if each not in placed]
        self.dropped |= any(not each.snippet.is_definition for each in waiting)
        order = {each.snippet: index for index, each in enumerate(newcomers)}
        for plan in self.plans.values():
            plan.additions.sort(key=order.__getitem__)

    def _place(self, new: _Newcomer, waiting: Sequence[_Newcomer], may_guess: bool) -> bool:
        """Add a statement to a plan, and return True, if it is clear by now that it belongs."""
        snippet, node = new.snippet, new.snippet.node
        modules = [new.label] if new.label else self._modules
        if isinstance(node, FunctionNode) and _is_outline(node):
            return True
        if owner := max(self._owners(new, modules), key=lambda each: each[0], default=None):
            self._add_member(*owner[1:], snippet)
            return True
        users = [
            m for m in self._modules if any(new.binds & _uses(s) for s in self.plans[m].snippets)
        ]
        users += [m for m in modules if new.binds & m.used - m.names.keys()]
        home = new.label or self._declared_home(new) or self._home_of_subject(new)
        if not home and not snippet.is_definition and not users and new.binds:
            home = self._likeliest(new) if may_guess else None
        home = home or (users[0] if users else self._likeliest(new) if may_guess else None)
        if home is None:
            return False
        added = bound(each.node for each in self.plans[home].additions)
        is_rebinding = bool(new.binds & snippet.eager_uses) or isinstance(node, ast.AugAssign)
        if new.binds & home.imports.keys() and not is_rebinding:
            self.ignored += sorted(new.binds)  # a copy of what the module imports
            return True
        if is_rebinding and not snippet.is_definition:
            is_wanted = bool(new.binds & {*home.names, *added})
        elif snippet.is_definition:
            is_wanted = not (node.name in ("main", "demo") and not users)  # type: ignore[attr-defined]
        elif users or new.binds & home.target_names or examples.sets_up(node, home, added):
            is_wanted = True
        else:
            calls = [each.uses for each in waiting if each is not new and not each.binds]
            demonstrated = self._demonstrated.union(*calls)
            functions = {n for m in self._modules for n, _ in m.all_definitions}
            is_wanted = may_guess and examples.is_setting(node, demonstrated, functions | added)
        if is_wanted:
            self.plans[home].additions.append(snippet)
        return is_wanted

    def _owners(
        self, new: _Newcomer, modules: Sequence[TargetModule]
    ) -> Iterator[tuple[tuple[float, ...], TargetModule, str]]:
        """Yield each definition that could take a function in, with how well it suits."""
        node = new.snippet.node
        if not isinstance(node, FunctionNode):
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
                    versions = self.plans[module].versions
                    own = [each.node for key, each in versions.items() if key.owner == name]
                    inside = (each for member in own for each in ast.walk(member))
                    is_called = any(getattr(each, "attr", "") == node.name for each in inside)
                    is_target = any(f"{t}.".startswith(f"{name}.") for t in module.target_names)
                    shared = len((attributes | roots) & module.members(name))
                    is_missing = f"{name}.{node.name}" in module.target_names
                    yield (is_missing, is_called, shared + is_target + len(own) / 2), module, name

    def _declared_home(self, new: _Newcomer) -> TargetModule | None:
        """Return the module that lacks a name, or that the reply imports it from."""
        for module in self._modules:
            if new.binds & module.target_names:
                return module
        for plan in self.plans.values():
            for entry in plan.imports:
                for module in self._modules if entry.name in new.binds else ():
                    if f".{module.file.name}".endswith(f".{entry.module.lstrip('.')}"):
                        return module
        return None

    def _home_of_subject(self, new: _Newcomer) -> TargetModule | None:
        """Return the module whose object a statement changes, or a decorator registers it with."""
        node = new.snippet.node
        decorators = getattr(node, "decorator_list", ())
        names = examples.subjects(node) | (new.binds & new.snippet.eager_uses)
        names |= {
            syntax.root_name(d) for d in decorators if syntax.root_name(d) != syntax.last_name(d)
        }
        homes = []
        for module, plan in self.plans.items():
            added = bound(each.node for each in plan.additions)
            if any(module.definitions(name) or name in added for name in names):
                homes.append(module)
        return self._likeliest(new, homes) if homes else None

    def _likeliest(self, new: _Newcomer, among: Sequence[TargetModule] = ()) -> TargetModule:
        """Return the module that has the most of the names that a statement uses."""

        def rank(module: TargetModule) -> tuple[int, bool, bool, bool]:
            shared = len(new.uses & module.names.keys())
            has_code = bool(self.plans[module].snippets)
            return shared, module is new.neighbour, has_code, bool(module.targets)

        return max(among or self._modules, key=rank)

    def _note_broken(self, broken: BrokenDefinition, *, is_foreign: bool) -> None:
        if broken.cut:
            self.cut_off = broken.feedback
        if not is_foreign and not broken.path[0].lower().startswith("test"):
            self._broken[broken.path[-1]] = broken.feedback

    def _refuse_broken(self) -> None:
        """Raise for a definition that does not parse, if the fix would be incomplete without it."""
        mentioned = set()
        for plan in self.plans.values():
            for snippet in plan.snippets:
                nodes = ast.walk(snippet.node)
                mentioned |= _uses(snippet) | {getattr(node, "attr", None) for node in nodes}
        existing = set()
        for module in self._modules:
            existing |= module.names.keys() - module.imports.keys()
            existing |= {node.name for _, node in module.all_definitions}
        for name, feedback in self._broken.items():
            # A model that runs out of tokens is often only repeating the rest of the file.
            is_needed = name in mentioned and name not in existing
            if is_needed or (name in existing and feedback != self.cut_off):
                raise UnusableReplyError(feedback)
            self.cut_off = self.cut_off or feedback


def _uses(snippet: Snippet) -> set[str]:
    return used([snippet.node]) | quoted_names(snippet.node)


def _is_outline(node: ast.stmt) -> bool:
    """Return True for a function that the reply shows without a body."""
    return (
        isinstance(node, FunctionNode) and syntax.is_empty(node) and syntax.role(node) != "overload"
    )
