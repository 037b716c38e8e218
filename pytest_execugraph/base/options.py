"""How a field of the settings declares the flag and the ini key that set it.

Every pytest run imports this file, so it holds little more than the declaration.
`session/settings.py` reads and checks the values.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import field, fields, is_dataclass
from types import UnionType
from typing import Any, NamedTuple, get_args, get_origin


class Option(NamedTuple):
    """One row of the table of options: the arguments of ``option()``, and the field they are on."""

    owner: type  # the dataclass that has the field
    attribute: str
    value_type: Any  # the field's type, less ``| None``
    key: str  # the ini key, which is also the flag's name in ``config.option``
    help: str
    flag: str | bool
    bounds: tuple[float, float]
    has_ini_key: bool

    @property
    def flag_name(self) -> str:
        return f"--{self.key.replace('_', '-')}"

    @property
    def is_list(self) -> bool:
        """Whether the flag can be repeated, and the ini key takes several lines."""
        return get_origin(self.value_type) in (tuple, Mapping)


def option(
    default: Any,
    help: str,
    flag: str | bool = False,
    bounds: tuple[float, float] = (0, float("inf")),
    name: str | None = None,
    ini: bool = True,
) -> Any:
    """Declare a dataclass field that the ini key ``synth_<name>`` sets.

    :param help: The text in ``pytest --help``.
    :param flag: A word such as ``"SECONDS"`` adds the flag ``--synth-<name> SECONDS``. True makes
        a flag that takes no value, with no ini key.
    :param bounds: The least and the most that a number may be.
    :param name: The field's own name, unless given.
    :param ini: False leaves only the flag.
    """
    metadata = {"option": (name, help, flag, bounds, ini and flag is not True)}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def declared_options(owner: Any) -> Iterator[Option]:
    """Yield the options of a dataclass and of those nested in it, in the order of the fields."""
    for each in fields(owner):
        if is_dataclass(each.type):
            yield from declared_options(each.type)
        elif "option" in each.metadata:
            name, *declared = each.metadata["option"]
            value_type = get_args(each.type)[0] if isinstance(each.type, UnionType) else each.type
            yield Option(owner, each.name, value_type, f"synth_{name or each.name}", *declared)


def unquoted(text: str) -> str:
    """Remove the quotes and the trailing comment that people write, and ini files keep."""
    text = re.sub(r"\s+[#;](\s.*)?$", "", text).strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
