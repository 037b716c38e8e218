"""Decides which values may be shown. The parent also redacts the secrets of the environment."""

import functools
import re
import sys
from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import Any

from pytest_execugraph.sandbox.child.values.introspection import (
    LoadedProject,
    bases_of,
    behind_proxy,
    is_a,
    name_of,
    namespace_of,
    stored_attributes,
)
from pytest_execugraph.sandbox.environment.redaction import Redactor

# Wider than the rule for variables, since a value that is withheld in vain still shows its type.
_SECRET_NAME = re.compile(
    "key|token|secret|pass|pwd|credential|auth(?!or(?!i))|salt|dsn|cookie|signature|session_?id",
    re.IGNORECASE,
)
_SETTINGS_NAME = re.compile(r"settings|config|(?:\b|_)(?:conf|cfg|env)\b|environ", re.IGNORECASE)
_CREDENTIALS = re.compile(r"://[^/\s]*@|\b(?:Bearer|Basic|Token) \S|PRIVATE KEY|\beyJ[\w-]+\.")
# As in a query string, a header or JSON.
_LABEL = re.compile(r"""([\w-]+)["']?\s*[=:]""")
_NESTING = 3


class Hidden(IntEnum):
    """How much of a value is withheld. Types and the names of attributes are always shown."""

    NOTHING = 0
    VALUES = 1  # as in settings, whose keys are only names
    KEYS_AND_VALUES = 2


def hidden_under(name: str) -> Hidden:
    """Return what to withhold of a value in a variable, an attribute or a class of this name."""
    if _SECRET_NAME.search(name):
        return Hidden.KEYS_AND_VALUES
    return Hidden.VALUES if _SETTINGS_NAME.search(name) else Hidden.NOTHING


def is_settings(value: Any) -> bool:
    """Return True for a settings or configuration object, and for such a class."""
    kind = value if is_a(value, type) else type(value)
    return any(_SETTINGS_NAME.search(name_of(base)) for base in bases_of(kind))


def gives_away(text: str, project: LoadedProject) -> bool:
    """Return True if a value's text has credentials, or a secret from the project's settings."""
    if _CREDENTIALS.search(text) or any(map(_SECRET_NAME.search, _LABEL.findall(text))):
        return True
    return redact(text, project) != text


def redact(text: str, project: LoadedProject) -> str:
    """Replace the secrets from the project's settings, whatever name they go by now."""
    return _redactor(project, len(sys.modules)).redact(text)


@functools.lru_cache(maxsize=2)
def _redactor(project: LoadedProject, modules_loaded: int) -> Redactor:
    """Search the project's globals for settings, and again once more modules have been loaded."""
    settings: list[tuple[str, str]] = []
    for module, names in project.modules():
        if _SETTINGS_NAME.search(module):
            settings += _texts(names, _NESTING)
        for value in filter(is_settings, names.values()):
            settings += _texts(_entries(behind_proxy(value)), _NESTING)
    return Redactor(settings)


def _entries(value: Any) -> Mapping[Any, Any]:
    if is_a(value, type):
        return namespace_of(value)
    return dict(dict.items(value)) if is_a(value, dict) else stored_attributes(value)


def _texts(settings: Mapping[Any, Any], nesting: int) -> Iterator[tuple[str, str]]:
    """Yield each setting that is a text, with its name. Dictionaries are looked into."""
    for name, value in settings.items():
        if type(name) is not str or name.startswith("__"):
            continue
        if type(value) is str:
            yield name, value
        elif type(value) is dict and nesting:
            yield from _texts(value.copy(), nesting - 1)
