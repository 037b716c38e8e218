"""The pytest entry point: options, markers and hook specifications.

Every pytest run imports this file, so all the rest is imported only under `--synthesize`.
"""

from collections.abc import Generator
from typing import Any

import pytest

from pytest_execugraph import hookspecs
from pytest_execugraph.base.options import declared_options
from pytest_execugraph.base.settings import Settings

# Native TOML has numbers and booleans. Before pytest 9.2 a key takes one type, so they need quotes.
_ANY_VALUE: Any = str | int | float | bool if pytest.version_tuple >= (9, 2) else None


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hookspecs)


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the flag and the ini key of each option that `base/settings.py` declares."""
    group = parser.getgroup("execugraph", "synthesizing missing code")
    group.addoption("--synthesize", action="store_true", help="have a model write what is missing")
    # `--help` lists the options that have a flag first, and single values before lists.
    for option in sorted(declared_options(Settings), key=lambda o: (not o.flag, o.is_list)):
        if option.flag is True:
            group.addoption(option.flag_name, action="store_true", help=option.help)
        elif option.flag:
            action = "append" if option.is_list else "store"
            group.addoption(option.flag_name, metavar=option.flag, action=action, help=option.help)
        if option.has_ini_key and option.is_list:
            parser.addini(option.key, option.help, type="linelist")
        elif option.has_ini_key:
            parser.addini(option.key, option.help, _ANY_VALUE, "")


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, object]:
    # This early, because a conftest may import a name that is yet to be written, or call a stub.
    __tracebackhide__ = True
    if early_config.known_args_namespace.synthesize:
        _start(early_config)
    try:
        return (yield)
    except Exception as error:
        session = early_config.pluginmanager.get_plugin("execugraph-session")
        if not (session and session.recover(error)):
            raise
        return []


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "synthesize(*targets, context=[], show_tests=True): name what --synthesize should write,"
        " as 'pkg.module' or 'pkg.module:name', and files for the model to read",
    )
    config.addinivalue_line(
        "markers", "holdout: keep this test from the model; it runs once, on the final candidate"
    )
    # A remote xdist worker does not get the controller's PYTEST_ADDOPTS.
    if config.option.synthesize or "execugraph" in getattr(config, "workerinput", ()):
        _start(config)


def _start(config: pytest.Config) -> None:
    """Register the session's plugin once, unless this pytest is the one in the sandbox."""
    manager = config.pluginmanager
    if not manager.has_plugin("execugraph-child") and not manager.has_plugin("execugraph-session"):
        from pytest_execugraph.session import SynthesisPlugin

        manager.register(SynthesisPlugin(config), "execugraph-session")
