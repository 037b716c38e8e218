"""The project's settings, by name and type, and spelled as its code reads them."""

import re
from collections.abc import Iterator

from pytest_execugraph.prompts.excerpt import Excerpt, Priority, Section
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.relevance import relevance_for
from pytest_execugraph.source.module import Definition, SourceModule
from pytest_execugraph.source.project_settings import (
    django_settings,
    is_settings_class,
    is_settings_module,
    settings_in,
    usual_access,
)
from pytest_execugraph.source.references import CALL

_SECTION = Section("Settings")
# A limit that is copied from a test passes it, so a setting gets in on little evidence.
_ANY_SETTING = 0.1
_ANY_RULE = 0.2
_LIKELY_RULE = 0.5
_QUANTITY = re.compile(r"\b(int|float|Decimal|time|timedelta)\b")
# A task that speaks of these may mean any setting.
_HINTS = ("settings", "configured")


def settings(facts: ProblemFacts) -> Iterator[Excerpt]:
    """Yield a line for each setting, such as ``settings.LOAN_DAYS: int``."""
    relevance, modules = relevance_for(facts), facts.neighbourhood
    is_hinted = any(map(relevance.of_name, _HINTS))
    in_django = django_settings(facts.scan.index, modules)
    shown: set[str] = set()
    holders: list[SourceModule | Definition] = [*in_django, *_holders(modules.near)]
    for holder in dict.fromkeys(holders):
        module = holder if isinstance(holder, SourceModule) else holder.outline
        found = [each for each in settings_in(holder) if each.name not in shown]
        if not found or module in modules.homes:
            continue
        shown.update(each.name for each in found)
        access = "settings.{}" if holder in in_django else None
        access = access or usual_access([each.name for each in found], modules.near)
        access = access or _direct_access(holder, modules.libraries)
        # Without the import, a small model takes `settings` for an attribute of `self`.
        entry = facts.imports.find("", re.split(r"\W", access)[0], set())
        headers = (((str(module.path), 0), str(entry)),) if entry else ()
        for setting in found:
            match = relevance.of_name(setting.name)
            # Numbers and durations are the rules of a domain. Strings and lists mostly set it up.
            if _QUANTITY.search(setting.type):
                score = match + (_LIKELY_RULE if match or is_hinted else _ANY_RULE)
            else:
                score = match + _ANY_SETTING
            text = f"{access.format(setting.name)}: {setting.type}"
            location = (str(module.path), setting.line)
            yield Excerpt(_SECTION, Priority.USEFUL, text, location, headers, min(score, 1.0))


def _holders(modules: list[SourceModule]) -> Iterator[SourceModule | Definition]:
    for module in modules:
        if is_settings_module(module):
            yield module
        yield from filter(is_settings_class, module.top)


def _direct_access(holder: SourceModule | Definition, libraries: set[str]) -> str:
    """Return a way to read a setting that no code reads yet."""
    if isinstance(holder, SourceModule):
        return "{}"
    for each in holder.outline.top:
        if each.kind == "variable" and (holder.name, CALL) in each.references.values.values():
            return f"{each.name}.{{}}"
    return 'current_app.config["{}"]' if "flask" in libraries else f"{holder.name}.{{}}"
