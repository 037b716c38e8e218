"""The built-in backends, and the connection through which any backend is used.

- ``default``: chooses a model when the user names none.
- ``connection``: wraps any backend, a plugin's too, with retries, limits and checks.
  It keeps the model's ``reading_speed``, notices ``thinking``, and obeys ``retry_after``.
- ``ollama``, ``llamacpp`` and ``replay``: one backend each. Add a new one to ``BUILT_IN``.
- ``batching``, ``prefill``, ``sampling`` and ``loopback``: parts that backends are built from.
"""

from pytest_execugraph import Backend
from pytest_execugraph.backends.connection import Connection
from pytest_execugraph.backends.default import choose_default
from pytest_execugraph.backends.llamacpp.backend import LlamaCppBackend
from pytest_execugraph.backends.ollama.backend import OllamaBackend
from pytest_execugraph.backends.replay import ReplayBackend

__all__ = ["BUILT_IN", "Connection", "choose_default"]

BUILT_IN: tuple[type[Backend], ...] = (OllamaBackend, LlamaCppBackend, ReplayBackend)
