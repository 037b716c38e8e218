"""Sorts a reply's statements into imports, new versions of the user's, and newcomers."""

import ast
from collections.abc import Sequence

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.editing.fixes import counterparts, examples
from pytest_execugraph.editing.fixes.alignment import shape
from pytest_execugraph.editing.fixes.counterparts import Counterpart
from pytest_execugraph.editing.fixes.newcomers import Newcomer, Placer
from pytest_execugraph.editing.fixes.plans import Plan, is_outline, names_used
from pytest_execugraph.patches.linking import MOST_HELPERS
from pytest_execugraph.patches.type_parameters import with_own_type_names
from pytest_execugraph.replies.fences import Block
from pytest_execugraph.replies.routing import is_test_file, labelled
from pytest_execugraph.replies.salvage import BrokenDefinition
from pytest_execugraph.source import syntax
from pytest_execugraph.source.imports import Import, imports_of
from pytest_execugraph.source.scopes import bound, used
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.snippets import Snippet, snippets_of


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
        placer = Placer(self.plans, self._demonstrated)
        for left_out in placer.place(newcomers):
            self.ignored += sorted(left_out.binds) if left_out.stray else []
            self.dropped |= not left_out.stray
        self.ignored += placer.copies
        self._refuse_broken()

    def _sort(self, blocks: Sequence[Block]) -> list[Newcomer]:
        """File the imports and the versions of the user's statements. Return the rest."""
        newcomers: dict[object, Newcomer] = {}
        block = neighbour = None
        for statement, addressee in labelled(blocks, self._modules):
            content = statement.content
            label = addressee if isinstance(addressee, TargetModule) else None
            if statement.block is not block:
                block, self._taken = statement.block, set()
            if isinstance(content, BrokenDefinition):
                self._note_broken(content, is_foreign=isinstance(addressee, str))
                continue
            content = counterparts.with_name_restored(content, self._modules)
            for module in [label] if label else self._modules:
                content = with_own_type_names(content, module)
            node = content.node
            if isinstance(node, syntax.ImportNode):
                self._add_imports(imports_of(node), addressee)
            elif examples.is_test_or_demo(node) and not self._is_own_definition(node):
                self._demonstrated |= used([node])
                self.dropped |= not any(module.has(node) for module in self._modules)
            elif own := self._counterpart(content, addressee):
                self._add_version(own, content)
                neighbour = own.module
            elif is_test_file(addressee):
                self.ignored += sorted(bound([node]))
            else:
                new = Newcomer(content, label, neighbour, stray=isinstance(addressee, str))
                if new.key not in newcomers or not syntax.is_stand_in(node):
                    newcomers[new.key] = new
                    self._broken.pop(getattr(node, "name", ""), None)
        if len(newcomers) > MOST_HELPERS:
            raise UnusableReplyError(
                f"The code adds more than {MOST_HELPERS} statements. Write less."
            )
        return list(newcomers.values())

    def _is_own_definition(self, node: ast.stmt) -> bool:
        """Return True for existing code that only looks like a test: ``test_connection``."""
        name = getattr(node, "name", "")
        for module in self._modules:
            if name in module.target_names or any(
                name == n.name for _, n in module.all_definitions
            ):
                return True
        return False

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
        # A new route may have the name of a function elsewhere, such as the service that it calls.
        objects = counterparts.registries(snippet.node)
        modules = [module for module in self._modules if objects & module.names.keys()]
        if not any(module.definitions(name) for module in modules for name in objects):
            modules = list(self._modules)
        own = counterparts.at_top_level(snippet, modules, self._taken)
        if not (own and addressee):
            return own
        # The reply names another module, by mistake or because it means a namesake.
        if isinstance(addressee, TargetModule) and set(own.names) & addressee.imports.keys():
            return own
        attributes = (each for each in ast.walk(snippet.node) if isinstance(each, ast.Attribute))
        if not snippet.is_definition or any(each.attr in own.names for each in attributes):
            return None
        is_invented = isinstance(addressee, str) and not is_test_file(addressee)
        return own if own.is_in_target or is_invented else None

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
        elif not (own in plan.versions and (is_copy or is_outline(node))):
            plan.versions[own] = snippet
        if isinstance(node, ast.ClassDef) and isinstance(own.node, ast.ClassDef):
            options = counterparts.members_of(own.module, own.names[0], own.node.body)
            for member in snippets_of(snippet.code, node.body, node.lineno):
                if found := counterparts.best(member, options, self._taken):
                    self._add_version(found, member)
                elif bound([member.node]):
                    plan.add_member(own.names[0], member)
                    self._broken.pop(getattr(member.node, "name", ""), None)

    def _note_broken(self, broken: BrokenDefinition, *, is_foreign: bool) -> None:
        if broken.cut:
            self.cut_off = broken.feedback
        if not is_foreign and not broken.path[0].lower().startswith("test"):
            self._broken[broken.path[-1]] = broken.feedback

    def _refuse_broken(self) -> None:
        """Raise for a definition that does not parse, if the fix would be incomplete without it."""
        mentioned: set[str] = set()
        for plan in self.plans.values():
            for snippet in plan.snippets:
                nodes = ast.walk(snippet.node)
                mentioned |= names_used(snippet) | {getattr(node, "attr", "") for node in nodes}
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
