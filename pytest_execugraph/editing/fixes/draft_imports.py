"""Gives a draft the imports that its changed code needs, whether or not the reply has them."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from pytest_execugraph.editing.fixes.changed_code import whole_source
from pytest_execugraph.editing.fixes.drafting import own_text, replacement
from pytest_execugraph.editing.fixes.hunks import module_with
from pytest_execugraph.editing.fixes.new_imports import with_imports, without_new_imports
from pytest_execugraph.editing.fixes.omissions import Doubts
from pytest_execugraph.editing.fixes.plans import Plan
from pytest_execugraph.patches import ModulePatch
from pytest_execugraph.patches.imports import ImportFinder, are_alike
from pytest_execugraph.replies.symbols import SymbolTable
from pytest_execugraph.source.import_style import ImportStyle
from pytest_execugraph.source.imports import Import, imports_of
from pytest_execugraph.source.known_imports import KnownImports
from pytest_execugraph.source.scopes import quoted_names, used
from pytest_execugraph.source.syntax import ImportNode
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.changes import TextChange
from pytest_execugraph.source.text.local_imports import correct_imports, import_in_functions
from pytest_execugraph.source.text.rewriting import quote_annotations, rename, unused_name
from pytest_execugraph.source.text.snippets import Snippet


class ImportRepair:
    """Mends the draft of a plan's module. ``drafts`` has that of every module, by the module."""

    def __init__(
        self,
        plan: Plan,
        drafts: Mapping[TargetModule, TargetModule],
        known: KnownImports | None,
        doubts: Doubts,
    ) -> None:
        self._plan, self._drafts, self._known = plan, drafts, known
        # A diff has put its imports wherever the model liked.
        self._draft, self._given = without_new_imports(drafts[plan.module], plan.module)
        self._draft = module_with(self._draft, list(self._replaced_imports(doubts)))
        self._symbols = SymbolTable([], self._draft)
        for entry in plan.imports:
            self._symbols.add_import(entry)
        self._patch = ModulePatch(self._draft)
        self._aliases: dict[str, str] = {}
        self._circular: list[Import] = []

    @property
    def repairs(self) -> list[str]:
        return self._patch.repairs

    def run(self) -> TargetModule:
        """Return the draft with its imports."""
        draft, plan = self._draft, self._plan
        changed = list(_changed(plan.module, plan.module.body, draft, draft.body))
        if not (changed or plan.snippets or plan.imports):
            return self._with_imports(draft)
        nodes = [node for node, _ in changed]
        names = (used(nodes) & draft.used).union(*map(quoted_names, nodes))
        # The bug may be the missing import itself.
        shown = used(each.node for each in plan.snippets).union(self._symbols.imports)
        names |= (shown & draft.used - draft.names.keys()) | self._exports()
        attributes = defaultdict(set)
        for node in [*nodes, *(each.node for each in plan.snippets)]:
            for each in ast.walk(node):
                if isinstance(each, ast.Attribute) and isinstance(each.value, ast.Name):
                    attributes[each.value.id].add(each.attr)
        used_at_run_time = _called_or_read(nodes)
        for name in sorted(names):
            is_defined = name in draft.names and name not in draft.imports
            is_only_a_type = name in draft.typing_only and name not in used_at_run_time
            is_given = any(entry.alias == name for entry in self._given)
            if not (is_defined or is_only_a_type or is_given):
                self._import(name, attributes[name])
        changes = [self._mended(node, position) for node, position in changed]
        return self._with_imports(module_with(draft, list(filter(None, changes))))

    def _with_imports(self, draft: TargetModule) -> TargetModule:
        beside = [module.file for module in self._drafts]
        return with_imports(draft, [*self._given, *self._patch.imports], self._plan.module, beside)

    def _exports(self) -> set[str]:
        """Return the names that the module is to import for others to use."""
        plan = self._plan
        names = {entry.alias for entry in plan.imports} & plan.module.target_names
        if plan.module.file.path.name == "__init__.py":
            package = plan.module.file.name
            names |= {e.alias for e in plan.own_imports if e.module.startswith((".", package))}
        return names - self._draft.names.keys()

    def _import(self, name: str, attributes: set[str]) -> None:
        """Add what gives a name to the module, if it needs anything."""
        is_findable = name in self._symbols.imports or (self._known and name in self._known)
        siblings = []
        for module, draft in self._drafts.items():
            # Only we know of a name that another module gains.
            if module is not self._plan.module and not (is_findable and name in module.names):
                siblings.append(draft)
        finder = ImportFinder(self._symbols, self._draft, siblings, self._known)
        found = ModulePatch(self._draft, repairs=self._patch.repairs)
        finder.add_to(found, name, attributes, self._give_alias)
        self._circular += finder.circular
        for entry in found.imports:
            home, absolute = self._draft.file.name, self._draft.absolute_import(entry)
            is_circular = self._known and self._known.is_circular(home, absolute)
            (self._circular if is_circular else self._patch.imports).append(entry)

    def _give_alias(self, name: str) -> str:
        self._aliases[name] = alias = unused_name(name, {*self._draft.names, *self._draft.used})
        self.repairs.append(f"renamed {name} to {alias}, since the module has its own")
        return alias

    def _mended(self, node: ast.stmt, position: int) -> TextChange | None:
        """Mend a changed statement's own imports, names and annotations."""
        draft = self._draft
        snippet = start = Snippet.of(own_text(draft.code, node))
        if not self._patch.lazy_annotations:
            later = {name for name, at in draft.names.items() if at >= position}
            snippet = quote_annotations(snippet, later | draft.typing_only - draft.names.keys())
        finder = ImportFinder(self._symbols, draft, (), self._known)
        snippet = correct_imports(snippet, partial(finder.corrected, self._patch))
        snippet = import_in_functions(snippet, self._circular)
        snippet = rename(snippet, self._aliases, scope="module" if node in draft.body else "member")
        return None if snippet.text == start.text else replacement(draft, node, snippet.text)

    def _replaced_imports(self, doubts: Doubts) -> Iterator[TextChange]:
        """Change where a name comes from. Models often only misremember that."""
        given = {entry.alias: entry for entry in self._plan.imports}
        for node in self._draft.body:
            own = imports_of(node) if isinstance(node, ImportNode) else []
            new = [self._replacement(each, given.get(each.alias), doubts) for each in own]
            if new != own:
                style = ImportStyle()
                yield replacement(self._draft, node, style.text(style.statements(new)))

    def _replacement(self, own: Import, given: Import | None, doubts: Doubts) -> Import:
        is_concerned = given in self._plan.own_imports or self._plan.snippets
        if not (given and is_concerned) or own.alias == "*" or (own.is_plain and given.is_plain):
            return own
        absolute = self._draft.absolute_import(given)
        is_wrong = self._known and self._known.is_wrong(absolute)
        if is_wrong or are_alike(self._draft.absolute_import(own), absolute):
            return own
        return given if doubts.takes(str(given)) else own


def _called_or_read(nodes: Sequence[ast.stmt]) -> set[str]:
    """Return the names that statements use outside their annotations."""
    in_annotations: set[ast.AST] = set()
    everything = [each for node in nodes for each in ast.walk(node)]
    for each in everything:
        if annotation := getattr(each, "annotation", None) or getattr(each, "returns", None):
            in_annotations.update(ast.walk(annotation))
    return {n.id for n in everything if isinstance(n, ast.Name) and n not in in_annotations}


def _changed(
    module: TargetModule, before: Sequence[ast.stmt], draft: TargetModule, after: Sequence[ast.stmt]
) -> Iterator[tuple[ast.stmt, int]]:
    """Yield the statements and members that differ, each with its position in ``after``."""
    unchanged = {whole_source(module.code, node) for node in before}
    classes = {node.name: node for node in before if isinstance(node, ast.ClassDef)}
    for position, node in enumerate(after):
        if isinstance(node, ImportNode) or whole_source(draft.code, node) in unchanged:
            continue
        own = classes.get(node.name) if isinstance(node, ast.ClassDef) else None
        if (
            own
            and isinstance(node, ast.ClassDef)
            and draft.code.header(node) == module.code.header(own)
        ):
            yield from (
                (each, position) for each, _ in _changed(module, own.body, draft, node.body)
            )
        else:
            yield node, position
