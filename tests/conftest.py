import signal

import pytest


@pytest.fixture(autouse=True, scope="session")
def _interruptible():
    """A shell starts a background job with Ctrl-C ignored, and some tests send it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def _no_pinned_hash_seed():
    """tox pins one, and the sandbox would then keep to it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONHASHSEED", raising=False)
        yield


@pytest.fixture
def no_other_plugins(monkeypatch):
    """Without this environment's other plugins, which shuffle tests and slow every child."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "pytest_execugraph.plugin")


@pytest.fixture
def shared_servers(_execugraph_servers):
    """For sandboxes that are made without the `execugraph` fixture."""
    with _execugraph_servers.in_use():
        yield


@pytest.fixture
def execugraph(execugraph, no_other_plugins):
    return execugraph
