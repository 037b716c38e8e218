"""Adds the helpers that a reply's targets use, as a linker would, and the wanted extras."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.patches.extras import Extras, new_definitions
from pytest_execugraph.patches.imports import ImportFinder
from pytest_execugraph.patches.matches import Matches
from pytest_execugraph.patches.patch import ModulePatch, Patch
from pytest_execugraph.patches.special_methods import implied_members
from pytest_execugraph.source import scopes
from pytest_execugraph.source.imports import LAZY_ANNOTATIONS
from pytest_execugraph.source.known_imports import KnownImports
from pytest_execugraph.source.stdlib import BUILTIN_METHODS, BUILTINS
from pytest_execugraph.source.syntax import (
    AssignmentNode,
    DefinitionNode,
    is_stand_in,
    last_name,
    type_parameters,
)
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.local_imports import correct_imports, import_in_functions
from pytest_execugraph.source.text.rewriting import quote_annotations, rename, unused_name
from pytest_execugraph.source.text.snippets import Snippet

MOST_HELPERS = 500


def link(parts: Sequence[Matches], known: KnownImports | None = None) -> Patch:
    """Return the patch for all modules. Raise ``UnusableReplyError`` if a helper is broken."""
    modules = [part.module for part in parts]
    patch = tuple(_Linker(part, modules, known).run() for part in parts)
    # Code without a label is offered to every module, and one of them may have taken it.
    placed = {name for part in patch for names in part.additions.values() for name in names}
    for part in patch:
        part.extras.offered = [each for each in part.extras.offered if each not in placed]
    return patch


class _Linker:
    """Follows the names in one module's new code, from the targets outwards."""

    def __init__(
        self, matches: Matches, modules: Sequence[TargetModule], known: KnownImports | None
    ) -> None:
        self._matches, self._symbols, self._module = matches, matches.symbols, matches.module
        self._patch = ModulePatch(
            matches.module, repairs=list(matches.repairs), notes=list(matches.notes)
        )
        self._new = new_definitions(matches.symbols, matches.module, modules)
        self._imports = ImportFinder(matches.symbols, matches.module, modules, known)
        # Each snippet of the patch, with the name of the class or function that it goes into.
        self._queue: list[tuple[Snippet, str]] = []
        # The top-level names that the code uses, and the attributes that it reads from each.
        self._names: set[str] = set()
        self._attributes: dict[str, set[str]] = defaultdict(set)
        self._to_import: list[str] = []
        # The members that each of the module's classes has by now.
        classes = filter(self._module.takes_members, self._module.classes)
        self._members = {name: self._module.members(name) for name in classes}
        self._aliases: dict[str, str] = {}

    def run(self) -> ModulePatch:
        matches, symbols, patch = self._matches, self._symbols, self._patch
        for snippet, owners in matches.helpers:
            symbols.add_statement(snippet, owners)
        for target, fill in matches.targets.items():
            self._add_target(target, fill)
        for setting in symbols.settings.values() if matches.targets else ():
            self._add(setting)
        if matches.targets:
            self._add_extras()
        for snippet, owner in self._queue:  # the queue grows as helpers are found
            self._follow(snippet, owner)
        patch.extras.offered = list(filter(self._is_left_out, patch.extras.offered))
        for name in sorted(self._to_import):
            self._imports.add_to(patch, name, self._attributes[name], self._give_alias)
        # In a module that has code already, this import would change what that code means.
        if symbols.lazy_annotations and matches.targets and not self._module.body:
            patch.imports.append(LAZY_ANNOTATIONS)
        self._rewrite_snippets()
        return patch

    def _add_target(self, target: Target, fill: Snippet | None) -> None:
        """Add a target's code, and the statements that go on to set it up."""
        owner, _, name = target.name.rpartition(".")
        providers = [] if owner else self._symbols.providers.get(name, [])
        if fill:
            self._patch.fills[target] = fill
            self._queue.append((fill, owner))
            source = next((each for each in providers if _defines(each.node, name)), None)
            providers = providers[providers.index(source) + 1 :] if source else []
            # Another branch's function of this name is a fill of its own.
            providers = [each for each in providers if each not in self._matches.targets.values()]
        else:
            self._patch.created.append(target)
            if owner:
                self._members[owner].discard(name)
                self._add_member(owner, name)
        for provider in providers:
            self._add(provider, name)

    def _add_extras(self) -> None:
        """Add the wanted extras, and keep the record of those that are in the patch's headers."""
        matches, patch = self._matches, self._patch
        for name, header in matches.class_headers.items():
            has_target = any(each.name.startswith(f"{name}.") for each in matches.targets)
            if has_target and self._module.takes_members(name):
                patch.class_headers[name] = header
                self._queue.append((header, name.rpartition(".")[0]))
        headers = {*patch.class_headers, *(target.name for target in patch.fills)}
        in_headers = {n: labels for n, labels in matches.extras.in_headers.items() if n in headers}
        patch.extras = Extras(
            self._new.keys() & matches.extras.wanted, matches.extras.offered, in_headers
        )
        for label in sorted(patch.extras.wanted):
            owner, name, snippets = self._new[label]
            if owner:
                self._members[owner].add(name)
                self._place_members(owner, snippets)
            elif name not in self._names:
                self._names.add(name)
                self._follow_name(name)

    def _is_left_out(self, label: str) -> bool:
        """Return False for an extra that has been linked in, as a helper or on request."""
        if label not in self._new:
            return True
        owner, _, snippets = self._new[label]
        return snippets[0] not in (
            self._patch.members.get(owner, ()) if owner else self._patch.additions
        )

    def _add(self, snippet: Snippet, *names: str) -> None:
        """Add a top-level statement, unless the module has it already."""
        # `@table.register` makes a definition set `table` up. That is no reason to write it twice.
        own_name = getattr(snippet.node, "name", "_")
        is_second = own_name in self._module.names and own_name not in ("_", *names)
        if is_second or self._module.has(snippet.node):
            return
        if snippet not in self._patch.additions:
            self._enqueue(snippet, "")
            for position, broken in self._symbols.broken:
                node = snippet.node
                is_its = isinstance(node, ast.ClassDef) and broken.path[0] == node.name
                if is_its and position == self._symbols.order[snippet]:
                    raise UnusableReplyError(broken.feedback)
        self._patch.additions.setdefault(snippet, set()).update(names)

    def _add_member(self, owner: str, name: str) -> None:
        """Add the reply's version of a member that one of the module's classes lacks."""
        if owner not in self._members or name in self._members[owner]:
            return
        self._members[owner].add(name)
        class_name = owner.rpartition(".")[2]
        found = self._symbols.members(class_name, name)
        if not found:
            self._refuse_broken(class_name, name)
        self._place_members(owner, found)

    def _place_members(self, owner: str, snippets: list[Snippet]) -> None:
        for snippet in snippets:
            added = self._patch.members.setdefault(owner, [])
            if snippet not in added:
                added.append(snippet)
                self._enqueue(snippet, owner)

    def _enqueue(self, snippet: Snippet, owner: str) -> None:
        self._queue.append((snippet, owner))
        if len(self._queue) > MOST_HELPERS + 2 * len(self._module.target_names):
            raise UnusableReplyError(
                f"The code needs more than {MOST_HELPERS} helpers and statements. Write less."
            )

    def _refuse_broken(self, *path: str) -> None:
        for _, broken in self._symbols.broken:
            if broken.path == path:
                raise UnusableReplyError(broken.feedback)

    def _follow(self, snippet: Snippet, owner: str) -> None:
        """Add the members and the top-level names that a snippet uses."""
        node = snippet.node
        outer = {use.node for use in scopes.free_uses([node])}
        for each in ast.walk(node):
            if isinstance(each, ast.Attribute):
                if isinstance(each.value, ast.Name) and each.value in outer:
                    self._attributes[each.value.id].add(each.attr)
                self._follow_attribute(each, owner)
            elif isinstance(each, ast.Call) and (each.args or each.keywords):
                self._add_constructor(last_name(each))
        self._follow_operators(node, owner)
        # A member's decorators and defaults can name other members.
        for name in sorted(scopes.used_eagerly([node])) if owner else ():
            self._add_member(owner, name)
        names = scopes.used([node]) | scopes.quoted_names(node)
        if header := self._patch.class_headers.get(owner):
            names -= type_parameters(header.node).keys()
        for name in sorted(names - self._names - self._module.enclosing_names(owner)):
            self._names.add(name)
            self._follow_name(name)

    def _follow_attribute(self, node: ast.Attribute, owner: str) -> None:
        receiver = node.value.id if isinstance(node.value, ast.Name) else ""
        if receiver in self._members:
            self._add_member(receiver, node.attr)
            return
        if owner in self._members and (receiver in ("self", "cls") or node.attr.startswith("_")):
            self._add_initializer(owner, node.attr)
            self._add_member(owner, node.attr)
        # Any value may be an instance of a class in which the reply put this name. In
        # `self.items.append`, though, it is more likely a list.
        if not (receiver or isinstance(node.value, ast.Call)) and node.attr in BUILTIN_METHODS:
            return
        role = {ast.Store: "setter", ast.Del: "deleter"}.get(type(node.ctx))
        for _, owners in self._symbols.versions.get(node.attr, []):
            home = ".".join(owners)
            self._add_member(home, node.attr)
            if accessor := self._new.get(f"@{role} {home}.{node.attr}"):
                self._place_members(home, accessor.snippets)

    def _follow_operators(self, node: ast.stmt, owner: str) -> None:
        """Add the new special methods that a statement's operators and built-ins call."""
        special = [each for each in self._new.values() if each.owner and each.name[:2] == "__"]
        implied = set(implied_members(node, owner, self._members)) if special else set()
        for home, name, _ in special:
            if (home, name) in implied or (None, name) in implied:
                self._add_member(home, name)

    def _add_constructor(self, name: str) -> None:
        """Give a plain class the reply's ``__init__``, since it is called with arguments."""
        if f"{name}.__init__" in self._new and not self._may_have_initializer(name):
            self._add_member(name, "__init__")

    def _may_have_initializer(self, owner: str) -> bool:
        """Return True if a class may inherit or generate an ``__init__``, which must stay."""
        node = self._module.classes[owner]
        return bool(node.bases or node.decorator_list)

    def _add_initializer(self, owner: str, attribute: str) -> None:
        """Give a class without ``__init__`` the reply's, if that sets what a target reads."""
        node = self._module.classes[owner]
        name = "__post_init__" if self._may_have_initializer(owner) else "__init__"
        if not {attribute, name} & self._members[owner]:
            found = self._symbols.members(node.name, name)
            if any(attribute in scopes.stored_attributes(each.node) for each in found):
                self._add_member(owner, name)

    def _follow_name(self, name: str) -> None:
        """Add the reply's helper of that name, or else an import, unless the project has it."""
        module, providers = self._module, self._symbols.providers.get(name)
        if name in module.target_names or (providers and name in module.names):
            return
        if name in module.names or name in module.typing_only or self._imports.sibling_with(name):
            self._to_import.append(name)
        elif not providers:
            if name not in self._symbols.imports:
                self._refuse_broken(name)
            self._to_import.append(name)
        elif not module.gets_by_star(name):
            for provider in providers:
                self._add(provider, name)
            hides_builtin = name in BUILTINS and name in module.used
            is_taken = hides_builtin or name in self._matches.clashing
            if is_taken and isinstance(providers[0].node, DefinitionNode | ast.Assign):
                self._give_alias(name)

    def _give_alias(self, name: str) -> str:
        """Rename a helper or an import whose name means something else in the module."""
        taken = {*self._module.names, *self._symbols.providers, *self._symbols.imports}
        for snippet, _ in self._queue:
            for node in ast.walk(snippet.node):
                taken.add(getattr(node, "id", None) or getattr(node, "arg", ""))
        self._aliases[name] = alias = unused_name(name, taken)
        self._patch.repairs.append(f"renamed {name} to {alias}, since the module has its own")
        return alias

    def _rewrite_snippets(self) -> None:
        """Sort the snippets as in the reply, and mend their names, imports and annotations."""
        patch, module, order = self._patch, self._module, self._symbols.order
        additions = sorted(patch.additions, key=order.__getitem__)
        classes = {s.node.name: order[s] for s in additions if isinstance(s.node, ast.ClassDef)}

        def rewritten(snippet: Snippet, inside: str, *, is_member: bool) -> Snippet:
            """``inside`` names the module's definition that the snippet goes into, or is ""."""
            if inside:
                start = module.names.get(inside.partition(".")[0], 0)
                later = {*classes, *(name for name, at in module.names.items() if at >= start)}
            else:
                later = {name for name, at in classes.items() if at >= order[snippet]}
            if not patch.lazy_annotations:
                snippet = quote_annotations(snippet, later | module.typing_only)
            snippet = correct_imports(snippet, partial(self._imports.corrected, patch))
            snippet = import_in_functions(snippet, self._imports.circular)
            hidden = module.enclosing_names(inside)
            aliases = {old: new for old, new in self._aliases.items() if old not in hidden}
            return rename(snippet, aliases, scope="member" if is_member else "module")

        for target, fill in patch.fills.items():
            patch.fills[target] = rewritten(fill, target.name, is_member="." in target.name)
        for name, header in patch.class_headers.items():
            patch.class_headers[name] = rewritten(header, name, is_member="." in name)
        for snippet in additions:
            names = {self._aliases.get(name, name) for name in patch.additions.pop(snippet)}
            patch.additions[rewritten(snippet, "", is_member=False)] = names
        for owner, members in patch.members.items():
            members.sort(key=order.__getitem__)
            members[:] = [rewritten(each, owner, is_member=True) for each in members]


def _defines(node: ast.stmt, name: str) -> bool:
    """Return True if a target's fill could have been taken from a statement."""
    is_whole = isinstance(node, DefinitionNode | AssignmentNode)
    return is_whole and name in scopes.bound([node]) and not is_stand_in(node)
