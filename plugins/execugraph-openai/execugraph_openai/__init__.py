"""The ``openai:NAME`` backend of pytest-execugraph.

- ``backend``: turns a request into the body of a chat completion.
- ``server``: sends it, and explains any failure.
- ``refusals``: finds the setting that a server's error is about, and does without it.
- ``stream``: reads the streamed events into a reply.
- ``masking``: keeps the API key out of replies and errors.
"""

from execugraph_openai.backend import OpenAIBackend
from pytest_execugraph import Backend, hookimpl

__all__ = ["OpenAIBackend"]


@hookimpl
def pytest_execugraph_backends() -> list[type[Backend]]:
    return [OpenAIBackend]
