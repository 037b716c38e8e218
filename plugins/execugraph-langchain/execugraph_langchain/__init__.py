"""The ``langchain:PROVIDER:MODEL`` backend of pytest-execugraph.

- ``backend``: makes the chat model, and asks it.
- ``stream``: reads its chunks into a reply, with tracing off and a limit on silence.
- ``failures``: says what a provider's exception means.
- ``masking``: keeps keys out of replies and errors.

LangChain is imported only when a model is opened, since every synthesis run loads this plugin.
"""

from execugraph_langchain.backend import LangChainBackend
from pytest_execugraph import Backend, hookimpl

__all__ = ["LangChainBackend"]


@hookimpl
def pytest_execugraph_backends() -> list[type[Backend]]:
    return [LangChainBackend]
