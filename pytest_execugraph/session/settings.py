"""Reads and checks the settings. A flag wins over the environment, and that over the ini file."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

import pytest

from pytest_execugraph.base.commands import Command
from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.options import Option, declared_options, unquoted
from pytest_execugraph.base.settings import SandboxSettings, Settings
from pytest_execugraph.prompts.steering import check_steering, read_instructions
from pytest_execugraph.reports.files import check_destination

# The names in the environment before any conftest ran.
SHELL_VARIABLES = pytest.StashKey[tuple[str, ...]]()

_FLAGS_LIKE_PATHS = ("--synth-report", "--synth-baseline", "--synth-target")
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "off", "0"), False)


@contextmanager
def usage_errors() -> Iterator[None]:
    """Turn our ``UsageError`` into pytest's, which it prints as one line before exit 4."""
    try:
        yield
    except UsageError as error:
        raise pytest.UsageError(str(error)) from None


def read_settings(config: pytest.Config) -> Settings:
    """Read every option that `base/settings.py` declares. Raises ``UsageError`` for a bad value."""
    _check_root(config)
    given: dict[type, dict[str, Any]] = {Settings: {}, SandboxSettings: {}}
    for option in declared_options(Settings):
        if (value := _OptionReader(config, option).value()) is not None:
            given[option.owner][option.attribute] = value
    shell_variables = config.stash.get(SHELL_VARIABLES, ())
    settings = Settings(
        **given[Settings],
        sandbox=SandboxSettings(**given[SandboxSettings], shell_variables=shell_variables),
        instruction_text=read_instructions(given[Settings]["instructions"]),
        store_in=config.getoption("synth_store_in", None),
        rescoring=config.getoption("synth_rescoring", False),
    )
    if config.option.synth_target and not settings.targets:
        raise UsageError("--synth-target is empty; write --synth-target pkg.module[:name]")
    check_steering(settings)
    for path in settings.reports:
        check_destination(path)
    if "trials" in given[Settings]:
        settings = replace(settings, fresh=True)
    # A flag that names an agent overrules the ini file's opposite wish.
    if config.option.synth_with and not config.option.synth_without:
        dropped = (name for name in settings.without_agents if name not in settings.with_agents)
        settings = replace(settings, without_agents=tuple(dropped))
    return settings


def _check_root(config: pytest.Config) -> None:
    """Refuse a run whose root directory was chosen by mistake.

    pytest picks its root before it knows our flags, and takes their values for test paths.
    """
    here, option = config.invocation_params.dir, config.option
    if option.rootdir or option.inifilename:
        return
    for flag, value in pairwise(map(str, config.invocation_params.args)):
        path = Path(os.path.normpath(here / value))
        if flag not in _FLAGS_LIKE_PATHS or not path.exists():
            continue
        too_high = config.inipath is None and not path.is_relative_to(here)
        if too_high or not (option.file_or_dir or here.is_relative_to(config.rootpath)):
            raise UsageError(
                f"pytest took {value} for a test path, and chose the root {config.rootpath}."
                f" Write {flag}={value}"
            )


class _OptionReader:
    """Reads one option from its flag or, if that is not given, from its ini key."""

    def __init__(self, config: pytest.Config, option: Option) -> None:
        self._config = config
        self._option = option
        self._flag_value = getattr(config.option, option.key, None)
        self._is_flag = self._flag_value is not None
        self._label = option.flag_name if self._is_flag else option.key

    def value(self) -> object:
        """Return the value in the type of the option's field, or None if it is not set."""
        option, kind = self._option, self._option.value_type
        if option.flag is True or not (self._is_flag or option.has_ini_key):
            return self._flag_value
        if option.attribute == "model":
            return self._model()
        if option.attribute == "hint":
            return str(self._flag_value).strip()  # Quotes, `#` and `;` are part of it.
        if option.attribute == "instructions":
            ini, root = self._config.inipath, self._config.rootpath
            return tuple(self._path(line, ini.parent if ini else root) for line in self._lines())
        if option.attribute == "agent_models":
            return self._agent_models()
        if option.attribute in ("checks", "format"):
            return self._commands()
        if kind == tuple[Path, ...]:
            return tuple(map(self._path, self._lines()))
        if kind == tuple[str, ...]:
            words = re.split(r"[\s,]+", " ".join(self._lines()))
            return tuple(filter(None, map(unquoted, words)))
        text = self._text()
        if text is None or kind is str:
            return text
        if kind is Path:
            return self._path(text)
        if kind in (int, float):
            return kind(self._number(text))
        choices = _BOOLEANS if kind is bool else {choice: choice for choice in get_args(kind)}
        if text.lower() not in choices:
            raise UsageError(f"{self._label} must be one of {', '.join(choices)}: {text!r}")
        return choices[text.lower()]

    def _model(self) -> str | None:
        if self._is_flag:
            return self._text()
        if variable := os.environ.get("EXECUGRAPH_MODEL", "").strip():
            return variable
        spec = self._text()
        return spec and self._anchored(spec)

    def _agent_models(self) -> dict[str, str]:
        models = {}
        for line in self._lines():
            agent, _, spec = map(unquoted, line.partition("="))
            if not agent or not spec:
                raise UsageError(f"synth_agent_models takes lines of AGENT = SPEC, not {line!r}")
            models[agent] = self._anchored(spec)
        return models

    def _commands(self) -> tuple[str, ...] | str | None:
        """Return the lines as they are, since quotes and commas mean something in a command."""
        raw = self._raw()
        lines = map(str, raw) if self._option.is_list else str(raw).splitlines()
        commands = tuple(filter(None, map(str.strip, lines)))
        for line in commands:
            Command.parse(self._label, line)
        if self._option.is_list:
            return commands
        if len(commands) > 1:
            raise UsageError(f"{self._label} takes one command. Join several with sh -c")
        return commands[0] if commands else None

    def _anchored(self, spec: str) -> str:
        """Make a model file that the ini file names relative to the root, wherever pytest runs."""
        scheme, _, name = spec.partition(":")
        path = self._config.rootpath / name
        is_file = scheme in ("llamacpp", "replay") and name and path.exists()
        return f"{scheme}:{path}" if is_file else spec

    def _number(self, text: str) -> float:
        low, high = self._option.bounds
        is_percent, is_whole = high == 100, self._option.value_type is int
        try:
            number = float(text.removesuffix("%") if is_percent else text)
        except ValueError:
            number = math.nan  # which is within no bounds
        if not low <= number <= high or (is_whole and not number.is_integer()):
            noun = "whole number" if is_whole else "number"
            raise UsageError(
                f"{self._label} must be a {noun} from {low:g} to {high:.0f}, not {text!r}"
            )
        return number

    def _path(self, text: str, base: Path | None = None) -> Path:
        usual = self._config.invocation_params.dir if self._is_flag else self._config.rootpath
        return (base or usual) / Path(text).expanduser()

    def _text(self) -> str | None:
        value = self._raw()
        if not isinstance(value, (str, int, float)):
            raise UsageError(f"{self._label} takes one value, not {value!r}")
        return unquoted(str(value)) or None

    def _lines(self) -> list[str]:
        lines = map(str, self._raw())
        return list(lines if self._is_flag else filter(None, map(unquoted, lines)))

    def _raw(self) -> Any:
        try:
            return self._flag_value if self._is_flag else self._config.getini(self._option.key)
        except TypeError as error:  # a number in native TOML, before pytest 9.2
            raise UsageError(f"{error}. Put the value in quotes") from None
