"""Finds the model on an Ollama server that suits best as the default."""

import re
from contextlib import suppress

from pytest_execugraph import BackendError, BackendOptions
from pytest_execugraph.backends.ollama import templates
from pytest_execugraph.backends.ollama.server import PULL_ADVICE, RECOMMENDED, OllamaServer

_LIST_SECONDS = 2.0
_SHOW_SECONDS = 10.0
_CODER = re.compile(r"coder|^code|devstral")
# Names with "code" in them, of models that do not write Python on request.
_OTHER_KINDS = re.compile(
    r"""
    sql | cypher | verilog | solidity               # for one other language
    | embed | rank | bert                           # for search
    | \b(en|de|vo|autoen)coder | \bcodec\b          # not about code at all
    | guard | shield | safety | reward              # they classify
    | vision | llava | ocr | [-_\d]vl\b             # they read images
    | [-_:](base|code|python|fim)(\b|_)             # they only continue text
    | ^starcoder(?!.*instruct)
    | cloud$
    """,
    re.VERBOSE,
)


def best_coder(server: OllamaServer, options: BackendOptions) -> str:
    """Return the recommended model if the server has it, else its largest local coder model.

    Raises ``BackendError`` if it has none.
    """
    installed = server.models(min(options.timeout, _LIST_SECONDS))
    coders = [model for model in installed if not model.remote and _is_coder(model.name)]
    if any(model.name == RECOMMENDED for model in coders):
        return RECOMMENDED
    for model in sorted(coders, key=lambda model: (model.size, model.name), reverse=True):
        # A name need not say that a model is a base or an embedding model.
        with suppress(BackendError):
            shown = server.request("/api/show", min(options.timeout, _SHOW_SECONDS), model.name)
            if templates.writes_text(shown) and not templates.is_bare(shown):
                return model.name
    raise BackendError(f"Ollama at {server.address} has no local coder model. {PULL_ADVICE}")


def _is_coder(name: str) -> bool:
    """Return True if a model's name marks it as a local chat model for code in general."""
    name = name.lower().rpartition("/")[2]
    return bool(_CODER.search(name)) and not _OTHER_KINDS.search(name)
