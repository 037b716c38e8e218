"""The helpers and imports that a reply's targets need, and nothing else of the reply."""

import ast
import builtins
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import Target
from pytest_execugraph.editing import imports, stdlib
from pytest_execugraph.editing.draft import Draft, Imported, is_placeholder
from pytest_execugraph.editing.matching import Answers
from pytest_execugraph.editing.names import (
    bound,
    quote_annotations,
    quoted_names,
    rename,
    unused_name,
    used,
    uses,
)
from pytest_execugraph.editing.outline import Outline, stored_attributes
from pytest_execugraph.editing.syntax import Definition, Import, Snippet, parse

MOST_HELPERS = 500
_BUILTINS = frozenset(vars(builtins))
_ALIKE = {"typing", "collections.abc", "typing_extensions"}


@dataclass
class Plan:
    """Everything that goes into one module.

    ``fills`` replace bodies and values. ``additions`` are new top-level statements, in the reply's
    order, each with the names that it binds or sets up. ``members`` go at the end of classes.
    """

    outline: Outline
    fills: dict[Target, Snippet] = field(default_factory=dict)
    additions: dict[Snippet, set[str]] = field(default_factory=dict)
    members: dict[str, list[Snippet]] = field(default_factory=dict)
    imports: list[Imported] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    lazy_annotations: bool = False


def gather(answers: Answers, draft: Draft, outline: Outline, others: Sequence[Outline]) -> Plan:
    return _Gatherer(draft, outline, others).run(answers)


class _Gatherer:
    def __init__(self, draft: Draft, outline: Outline, others: Sequence[Outline]) -> None:
        self.draft, self.outline = draft, outline
        self.others = [each for each in others if each is not outline]
        self.plan = Plan(outline)
        self.own_imports = imports.existing(outline)
        self.targets = {target.name for target in outline.module.targets}
        self.queue: list[tuple[Snippet, str]] = []
        self.seen: set[str] = set()
        self.external: list[str] = []
        self.attributes: dict[str, set[str]] = {}
        self.members = {name: outline.members(name) for name in outline.classes}
        self.renames: dict[str, str] = {}

    def run(self, answers: Answers) -> Plan:
        plan, draft = self.plan, self.draft
        plan.repairs += answers.repairs
        for helper in answers.helpers:
            names = bound([helper.snippet.node])
            if names & self.targets and not helper.owners:
                draft.order[helper.snippet] = len(draft.order)
                self._add(helper.snippet, *names)
            else:
                draft.add_helper(helper.snippet, helper.owners)
        for target, snippet in answers.targets.items():
            self._add_target(target, snippet)
        if answers.targets:
            for setting in draft.settings.values():
                self._add(setting)
        for snippet, owner in self.queue:
            self._follow(snippet, owner)
        for name in sorted(self.external):
            self._import(name)
        plan.lazy_annotations = self.outline.lazy_annotations
        # In a module that has code already, this import would change what that code means.
        if draft.lazy_annotations and answers.targets and not self.outline.body:
            plan.imports.append(Imported("__future__", "annotations"))
            plan.lazy_annotations = True
        return self._finish()

    def _add_target(self, target: Target, snippet: Snippet | None) -> None:
        owner, _, name = target.name.rpartition(".")
        if snippet:
            self.plan.fills[target] = snippet
            self.queue.append((snippet, owner))
        elif owner:
            self.members[owner].discard(name)
            self._add_member(owner, name)
        if owner:
            return
        providers = self.draft.providers.get(name, [])
        if snippet:
            given = [each for each in providers if _defines(each.node, name)]
            providers = providers[providers.index(given[0]) + 1 :] if given else []
        for provider in providers:
            self._add(provider, name)

    def _add(self, snippet: Snippet, *names: str) -> None:
        if self.outline.has(snippet.node):
            return
        if snippet not in self.plan.additions:
            self.queue.append((snippet, ""))
            self._check_size()
            if isinstance(snippet.node, ast.ClassDef):
                for position, broken in self.draft.broken:
                    if (
                        broken.path[0] == snippet.node.name
                        and position == self.draft.order[snippet]
                    ):
                        raise UnusableReplyError(broken.feedback)
        self.plan.additions.setdefault(snippet, set()).update(names)

    def _add_member(self, owner: str, name: str) -> None:
        if name in self.members[owner]:
            return
        self.members[owner].add(name)
        last = owner.rpartition(".")[2]
        found = self.draft.members(last, name)
        if not found:
            for _, broken in self.draft.broken:
                if broken.path == (last, name):
                    raise UnusableReplyError(broken.feedback)
        for snippet in found:
            added = self.plan.members.setdefault(owner, [])
            if snippet not in added:
                added.append(snippet)
                self.queue.append((snippet, owner))
                self._check_size()

    def _check_size(self) -> None:
        if len(self.queue) > MOST_HELPERS + 2 * len(self.targets):
            raise UnusableReplyError(
                f"The code needs more than {MOST_HELPERS} helpers and statements. Write less."
            )

    def _follow(self, snippet: Snippet, owner: str) -> None:
        node = snippet.node
        outer = {use.node for use in uses([node])}
        for each in ast.walk(node):
            if not isinstance(each, ast.Attribute):
                continue
            receiver = each.value.id if isinstance(each.value, ast.Name) else ""
            if each.value in outer:
                self.attributes.setdefault(receiver, set()).add(each.attr)
            if receiver in self.members:
                self._add_member(receiver, each.attr)
                continue
            if owner and (receiver in ("self", "cls") or each.attr.startswith("_")):
                self._add_initializer(owner, each)
                self._add_member(owner, each.attr)
            if receiver or isinstance(each.value, ast.Call):
                for version in self.draft.versions.get(each.attr, [])[-1:]:
                    if ".".join(version.owners) in self.members:
                        self._add_member(".".join(version.owners), each.attr)
        if owner:
            for name in sorted(used([node], eager=True)):
                self._add_member(owner, name)
        for name in sorted((used([node]) | quoted_names(node)) - self.seen):
            self.seen.add(name)
            self._resolve(name)

    def _add_initializer(self, owner: str, attribute: ast.Attribute) -> None:
        """A class without ``__init__`` takes the reply's, if that sets what a target reads."""
        node = self.outline.classes[owner]
        # An inherited or generated __init__ must not be replaced.
        name = "__post_init__" if node.bases or node.decorator_list else "__init__"
        if not {attribute.attr, name} & self.members[owner]:
            found = self.draft.members(node.name, name)
            if any(attribute.attr in stored_attributes(each.node) for each in found):
                self._add_member(owner, name)

    def _resolve(self, name: str) -> None:
        outline, providers = self.outline, self.draft.providers.get(name)
        if name in self.targets:
            return
        if name in outline.names or name in outline.typing_only or self._sibling(name):
            if not providers or name not in outline.names:
                self.external.append(name)
        elif providers:
            if self._comes_by_star(name):
                return
            for provider in providers:
                self._add(provider, name)
            if (
                name in _BUILTINS
                and name in outline.used
                and isinstance(providers[0].node, Definition | ast.Assign)
            ):
                self._give_alias(name)
        else:
            for _, broken in self.draft.broken:
                if broken.path == (name,) and name not in self.draft.imports:
                    raise UnusableReplyError(broken.feedback)
            self.external.append(name)

    def _sibling(self, name: str) -> Outline | None:
        """The other module of this problem that defines a name."""
        for other in self.others:
            wanted = {target.name for target in other.module.targets}
            is_own = name in other.names and name not in imports.existing(other)
            if name in wanted or (is_own and name not in self.draft.providers):
                return other
        return None

    def _import(self, name: str) -> None:
        outline, plan = self.outline, self.plan
        given = [
            each
            for each in self.draft.imports.get(name, [])
            if not imports.is_of_itself(each, outline) and each.module != "__future__"
        ]
        own = self.own_imports.get(name, [])
        attributes = self.attributes.get(name, set())
        if starred := self._is_starred(name):
            own = own or [replace(each, name=name) for each in self.own_imports["*"]]
        # A reply may repeat the module's own import, and a prefill does.
        nothing_new = all(each in own for each in given)
        if nothing_new and len(own) == 1 and _is_mistaken_for_its_namesake(own[0], attributes):
            given = [Imported(name) if own[0].name else Imported(name, name)]
        if (
            name in outline.names
            or starred
            or (given and name in _BUILTINS and name in outline.used)
        ):
            packages = [each for each in own if not (each.name or each.alias)]
            for each in given:
                if any(_are_alike(each, other) for other in own):
                    continue
                if packages and not (each.name or each.alias):
                    if "." in each.module and each.module.split(".")[1] in attributes:
                        plan.imports.append(each)
                elif stdlib.is_standard(each.module) or name not in outline.names:
                    # The reply means something else by a name that is taken.
                    alias = self._give_alias(name)
                    module = each.module if each.name or each.alias else name
                    plan.imports.append(replace(each, module=module, alias=alias))
                    break
        elif sibling := self._sibling(name):
            fitting = [each for each in given if each.module.startswith(".")]
            plan.imports += fitting or [Imported(sibling.module.name, name)]
        elif given:
            plan.imports += given
        elif spelled_out := self._from_reply_star(name):
            plan.imports.append(spelled_out)
        elif name not in _BUILTINS and not self._comes_by_star(name):
            for text in stdlib.guess(name, attributes):
                node = parse(text).body[0]
                assert isinstance(node, Import)
                plan.imports += [each for _, each in Imported.each_of(node)]
                plan.repairs.append(f"added `{text}`")

    def _comes_by_star(self, name: str) -> bool:
        """A name that the module uses and does not bind must be from its star import."""
        return "*" in self.own_imports and name in self.outline.used and name not in _BUILTINS

    def _is_starred(self, name: str) -> bool:
        stars = self.own_imports.get("*", [])
        return any(name in (stdlib.exports(each.module) or ()) for each in stars)

    def _from_reply_star(self, name: str) -> Imported | None:
        """A star import could replace the module's own names, so only what is used is imported."""
        if name in _BUILTINS or name.startswith("__"):
            return None
        unknown = None
        for star in self.draft.imports.get("*", []):
            names = stdlib.exports(star.module)
            if names and name in names:
                return replace(star, name=name)
            is_known = star in self.own_imports.get("*", [])
            if names is None and not is_known and not imports.is_of_itself(star, self.outline):
                unknown = replace(star, name=name)
        return None if stdlib.guess(name, self.attributes.get(name, set())) else unknown

    def _give_alias(self, name: str) -> str:
        mentioned = {
            word
            for snippet, _ in self.queue
            for node in ast.walk(snippet.node)
            for word in (getattr(node, "id", ""), getattr(node, "arg", ""))
        }
        taken = {*self.outline.names, *self.draft.providers, *self.draft.imports, *mentioned}
        self.renames[name] = alias = unused_name(name, taken)
        self.plan.repairs.append(f"renamed {name} to {alias}, since the module has its own")
        return alias

    def _finish(self) -> Plan:
        plan, outline, order = self.plan, self.outline, self.draft.order
        additions = sorted(plan.additions, key=order.__getitem__)
        classes = {
            each.node.name: each for each in additions if isinstance(each.node, ast.ClassDef)
        }

        def final(snippet: Snippet, name: str = "", *, is_member: bool = True) -> Snippet:
            """``name`` is that of the module's definition that the snippet goes into, if any."""
            if not plan.lazy_annotations:
                if name:
                    at = outline.names.get(name.partition(".")[0], 0)
                    later = {each for each, index in outline.names.items() if index >= at}
                    later |= classes.keys()
                else:
                    later = {key for key, each in classes.items() if order[each] >= order[snippet]}
                snippet = quote_annotations(snippet, later | outline.typing_only)
            return rename(snippet, self.renames, scope="member" if is_member else "module")

        plan.fills = {
            target: final(snippet, target.name, is_member="." in target.name)
            for target, snippet in plan.fills.items()
        }
        plan.additions = {
            final(each, is_member=False): {self.renames.get(x, x) for x in plan.additions[each]}
            for each in additions
        }
        plan.members = {
            owner: [final(each, owner) for each in sorted(members, key=order.__getitem__)]
            for owner, members in plan.members.items()
        }
        return plan


def _defines(node: ast.stmt, name: str) -> bool:
    """Whether a fill could have been taken from a statement."""
    is_whole = isinstance(node, Definition | ast.Assign | ast.AnnAssign)
    return is_whole and name in bound([node]) and not is_placeholder(node)


def _is_mistaken_for_its_namesake(own: Imported, attributes: set[str]) -> bool:
    """Whether code takes ``datetime`` or ``time`` for the module when it is not, or the reverse."""
    if own.alias or not stdlib.is_standard(own.module):
        return False
    held = stdlib.exports(own.name or own.module) or set()
    if own.name:
        return bool(attributes) and attributes <= held
    return own.module == "datetime" and not attributes & held


def _are_alike(one: Imported, other: Imported) -> bool:
    same_module = one.module == other.module or {one.module, other.module} <= _ALIKE
    return same_module and one.name == other.name
