"""Describes a value in a line or two: its class, its plain values and the members it offers."""

import itertools
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from types import ModuleType
from typing import Any

from pytest_execugraph.sandbox.child.values.introspection import (
    LoadedProject,
    bases_of,
    behind_proxy,
    class_attribute,
    function_behind,
    is_a,
    module_of,
    name_of,
    namespace_of,
    stored_attributes,
)
from pytest_execugraph.sandbox.child.values.members import Kind, Member, class_members
from pytest_execugraph.sandbox.child.values.plain import placeholder, plain_text
from pytest_execugraph.sandbox.child.values.secrecy import (
    Hidden,
    gives_away,
    hidden_under,
    is_settings,
)
from pytest_execugraph.sandbox.child.values.signatures import parameters

_BRACKETS = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", deque: "[]"}
# Base classes from these modules keep no state of their own in an instance.
_PLAIN_BASES = ("builtins", "abc", "typing", "types", "argparse")
_ITEMS = 6
_ATTRIBUTES = 12
# Of the attributes that a library has set, which are mostly its own business.
_LIBRARY_ATTRIBUTES = 3
# How far to look into an argument. Whatever is deeper gets its class's name.
_DEPTH = 3
# Below this, not even a name with a short value fits.
_LEAST_CHARACTERS = 20


class Describer:
    """Describes the arguments of one call. A class's members are listed only once.

    Of the objects whose ids are in ``withheld``, only the types and the names are shown. The
    method named ``running`` is the one that was called, and is not listed.
    """

    def __init__(
        self, project: LoadedProject, withheld: Container[int] = (), running: str = ""
    ) -> None:
        self._running = running
        self._project = project
        self._withheld = withheld
        # The ids of the classes whose members, or at least whose fields, have been listed.
        self._listed: set[int] = set()
        self._outlined: set[int] = set()
        # The objects that are being described, each inside the one before.
        self._path: list[int] = []
        # The project's instances that have been shown, and whose members are yet to be listed.
        self._met: list[tuple[type, set[str]]] = []

    def describe(self, name: str, value: object, room: int, *, shows_values: bool = True) -> str:
        """Return about ``room`` characters on an argument. A second line has further members."""
        self._met = []
        text = self.text(
            value, room // 2, hide=hidden_under(name) if shows_values else Hidden.KEYS_AND_VALUES
        )
        lines = [text]
        # The outermost object is done last, and matters most.
        for kind, shown in sorted(self._met, key=lambda met: met[0] is not type(value))[:2]:
            left = room - sum(map(len, lines))
            if left > 2 * _LEAST_CHARACTERS and (members := self._more_members(kind, shown, left)):
                lines.append(f"    {name_of(kind)} also has {members}")
        return "\n".join(lines)

    def text(self, value: Any, room: int, *, hide: Hidden = Hidden.NOTHING) -> str:
        """Return a value in the manner of ``repr``. What is hidden shows only its type."""
        if (plain := plain_text(value)) is not None:
            is_shown = value is None or not (hide or gives_away(plain, self._project))
            return plain if is_shown else placeholder(value)
        if id(value) in self._withheld:
            hide = Hidden.KEYS_AND_VALUES
        value = behind_proxy(value)
        if is_a(value, type):
            return f"class {name_of(value)}"
        if is_a(value, ModuleType):
            return f"module {plain_text(stored_attributes(value).get('__name__'))}"
        if callable(value) and (function := function_behind(value)):
            return f"function {function.__name__}{parameters(function)}"
        if len(self._path) >= _DEPTH or id(value) in self._path or room < _LEAST_CHARACTERS:
            return placeholder(value)
        if is_settings(value):
            hide = max(hide, Hidden.VALUES)
        hide = max(hide, hidden_under(name_of(type(value))))
        self._path.append(id(value))
        try:
            return self._container(value, room, hide) or self._instance(value, room, hide)
        finally:
            self._path.pop()

    def _container(self, value: Any, room: int, hide: Hidden) -> str | None:
        """Describe a built-in container, or one that derives from it, by its first items."""
        base = next((each for each in (dict, *_BRACKETS) if is_a(value, each)), None)
        if base is None or type(class_attribute(type(value), "_fields")) is tuple:
            return None
        methods = namespace_of(base)
        length = methods["__len__"](value)
        if base is dict:
            pairs = list(itertools.islice(dict.items(value), _ITEMS))
            items, brackets = self._entries(pairs, room, hide), "{}"
        else:
            first = list(itertools.islice(methods["__iter__"](value), _ITEMS))
            items, brackets = self._items(first, room, hide), _BRACKETS[base]
        text = brackets[0] + _fitted(items, room, length, f"<{length} items>") + brackets[1]
        is_literal = type(value) is base and base not in (frozenset, deque)
        return text if is_literal and (length or base is not set) else _called(value, text, length)

    def _entries(self, pairs: list[tuple[Any, Any]], room: int, hide: Hidden) -> Iterator[str]:
        for key, value in pairs:
            key_text = self.text(key, 0, hide=Hidden.NOTHING if hide == Hidden.VALUES else hide)
            hide_value = max(hide, hidden_under(plain_text(key) or ""))
            yield f"{key_text}: {self.text(value, room // 2, hide=hide_value)}"

    def _items(self, items: list[Any], room: int, hide: Hidden) -> Iterator[str]:
        for position, item in enumerate(items):
            is_instance = plain_text(item) is None and not is_a(item, dict, *_BRACKETS)
            if position and is_instance and type(item) is type(items[0]):
                return  # One instance shows what all are like.
            yield self.text(item, room, hide=hide)
            # It may be the name in a pair, as in a list of headers.
            if position == 0 and len(items) == 2 and is_a(item, str, bytes):
                hide = max(hide, hidden_under(plain_text(item) or ""))

    def _instance(self, value: object, room: int, hide: Hidden) -> str:
        kind = type(value)
        attributes = self._telling_attributes(value)
        shown: set[str] = set()

        def pairs() -> Iterator[str]:
            for name, each in attributes.items():
                yield f"{name}={self.text(each, room // 2, hide=max(hide, hidden_under(name)))}"
                shown.add(name)  # Reached only if there was room for it.

        inside = _fitted(pairs(), room, len(attributes), "...")
        self._met.append((kind, shown))
        return f"{name_of(kind)}({inside})"

    def _telling_attributes(self, value: object) -> dict[str, Any]:
        """Return the attributes that the project declares, then a few that a library has set."""
        kind = type(value)
        is_declared = self._declarations(kind)
        declared = {}
        # In the order of the class's source, since an ORM may load them in any.
        members = class_members(kind, self._project)
        order = {m.name: index for index, m in enumerate(members) if m.kind <= Kind.RELATION}
        stored = stored_attributes(value).items()
        for name, each in sorted(stored, key=lambda pair: order.get(pair[0], len(order))):
            # Private attributes are for the argument's own methods, which may be the target.
            if is_declared(name) and not (name.startswith("_") and len(self._path) > 1):
                declared[name] = each
        others = _public_state(value)
        names = [name for name in others if name not in declared and self._is_telling(others[name])]
        # Objects come first. Of the rest, a library gives its short names to what its users need.
        names.sort(key=lambda name: (is_a(others[name], str, dict), len(name)))
        declared |= {name: others[name] for name in names[:_LIBRARY_ATTRIBUTES]}
        return dict(itertools.islice(declared.items(), _ATTRIBUTES))

    def _declarations(self, kind: type) -> Callable[[str], bool]:
        """Return a test of whether an attribute is data, rather than a framework's state."""
        ours = self._project.classes_of(kind)
        foreign = [base for base in bases_of(kind) if not self._project.has_class(base)]
        is_record = "__dataclass_fields__" in namespace_of(kind)
        if is_record or all(module_of(base) in _PLAIN_BASES for base in foreign):
            return lambda name: not name.startswith("__")
        names = {m.name for m in class_members(kind, self._project) if m.kind <= Kind.RELATION}
        for base in ours:
            for function in filter(None, map(function_behind, namespace_of(base).values())):
                if function.__name__ == "__init__" and self._project.has_function(function):
                    names.update(function.__code__.co_names)
        return names.__contains__

    def _is_telling(self, value: Any) -> bool:
        """Return True for a text, a small dictionary, and a project's instance or its holder."""
        if type(value) is str:
            return bool(value)
        if is_a(value, dict):
            values = list(itertools.islice(dict.values(value), _ITEMS + 1))
            is_data = all(plain_text(each) or type(each) is list for each in values)
            return 0 < len(values) <= _ITEMS and is_data
        if callable(value) or plain_text(value) is not None:
            return False
        return any(map(self._is_modelled, [value, *_public_state(value).values()]))

    def _is_modelled(self, value: object) -> bool:
        """Return True if the project has given a value's class fields or relations."""
        if callable(value) or module_of(type(value)) == "builtins":
            return False
        members = class_members(type(behind_proxy(value)), self._project)
        return any(member.kind <= Kind.RELATION for member in members)

    def _more_members(self, kind: type, shown: set[str], room: int) -> str:
        """List what a class offers beside the attributes that are shown."""
        if id(kind) in self._listed:
            return ""
        self._listed.add(id(kind))
        members = []
        for member in _without_foreign_keys(class_members(kind, self._project)):
            if member.kind <= Kind.METHOD and member.name not in {*shown, self._running}:
                members.append(member)
        # Relations first: the source of a class often lacks those that lead back to it.
        members.sort(key=lambda member: member.kind != Kind.RELATION)
        texts = [f".{member.text}" for member in members]
        # What is left after the names goes to the fields of the related classes.
        spare = room - len(", ".join(texts))
        for index, member in enumerate(members):
            if member.relation and 0 < len(fields := self._fields(member.relation.target)) <= spare:
                self._outlined.add(id(member.relation.target))
                texts[index] += fields
                spare -= len(fields)
        return _fitted(texts, room, len(texts), "...")

    def _fields(self, kind: type) -> str:
        """Return the names of the fields of a project's class, unless they have been listed."""
        if id(kind) in self._listed | self._outlined or not self._project.has_class(kind):
            return ""
        members = _without_foreign_keys(class_members(kind, self._project))
        names = [member.name for member in members if member.kind <= Kind.RELATION]
        return f"({', '.join(names)})" if names else ""


def _without_foreign_keys(members: list[Member]) -> list[Member]:
    """Leave out ``order_id`` where there is an ``order``."""
    keys = {f"{member.name}_id" for member in members}
    return [member for member in members if member.name not in keys]


def _public_state(value: object) -> dict[str, Any]:
    """Return an object's public attributes, less those that still have a constructor's default."""
    kind = type(value)
    constructor = function_behind(class_attribute(kind, "__init__"))
    defaults = (constructor and constructor.__kwdefaults__) or {}
    state = {}
    for name, each in stored_attributes(value).items():
        # A library tends to keep the value of its property `user` in `_user`.
        if name.startswith("_") and is_a(class_attribute(kind, name[1:]), property):
            name = name[1:]
        if not name.startswith("_") and defaults.get(name) is not each:
            state[name] = each
    return state


def _called(value: object, items: str, length: int) -> str:
    return f"{name_of(type(value))}({items if length else ''})"


def _fitted(texts: Iterable[str], room: int, count: int, rest: str) -> str:
    """Join as many whole texts as fit, at least one, and then ``rest`` if some are left out."""
    kept: list[str] = []
    for text in texts:
        room -= len(text) + 2
        if kept and room < 0:
            break
        kept.append(text)
    return ", ".join(kept if len(kept) == count else [*kept, rest])
