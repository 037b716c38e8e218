"""The model to use when none is named: the first that can work on this machine."""

import re
from contextlib import suppress

from pytest_execugraph.backends.hub.cache import HubModel
from pytest_execugraph.backends.llamacpp import require_extra
from pytest_execugraph.backends.ollama_api import RECOMMENDED, Server
from pytest_execugraph.base.backend import BackendOptions
from pytest_execugraph.base.errors import BackendError

EMBEDDED = ("Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF", "HuggingFaceTB/SmolLM2-1.7B-Instruct")
_OLLAMA_SECONDS = 2.0
_HUB_SECONDS = 5.0
_CODER = re.compile(r"coder|^code|devstral")
# These only continue text or embed it, and do not follow a request.
_NOT_CHAT = re.compile(r"embed|[:-](base|code|python)\b|^starcoder(?!.*instruct)")


def choose_default(options: BackendOptions) -> tuple[str, str]:
    """A model's spec, and why it was chosen. Nothing is loaded or downloaded."""
    try:
        return f"ollama:{_local_coder(options)}", "It is a coder model on the running Ollama."
    except BackendError as error:
        passed_over = [error]
    try:
        require_extra()
    except BackendError as error:
        raise _nothing_works([*passed_over, error]) from None
    for repository in EMBEDDED:
        model = HubModel(repository)
        try:
            if not model.cached():
                require_extra("huggingface_hub")
                model.probe(min(options.timeout, _HUB_SECONDS))
        except BackendError as error:
            passed_over.append(error)
        else:
            # An error's first sentence says what happened; the rest is advice.
            reasons = (str(error).partition(". ")[0] for error in passed_over)
            return f"llamacpp:{repository}", f"{'; '.join(map(_uncapitalized, reasons))}."
    raise _nothing_works(passed_over)


def _local_coder(options: BackendOptions) -> str:
    """Hosts that are down, or have none, are passed over."""
    *earlier, last = Server.all_of(options)
    for server in earlier:
        with suppress(BackendError):
            return _best_coder(server, options)
    return _best_coder(last, options)


def _best_coder(server: Server, options: BackendOptions) -> str:
    coders = [
        model
        for model in server.models(min(options.timeout, _OLLAMA_SECONDS))
        if not model.remote and _is_coder(model.name)
    ]
    if not coders:
        raise BackendError(
            f"Ollama at {server.address} has no local coder model. Run: ollama pull {RECOMMENDED}"
        )
    return max(coders, key=lambda model: (model.name == RECOMMENDED, model.size, model.name)).name


def _is_coder(name: str) -> bool:
    name = name.lower().rpartition("/")[2]
    return bool(_CODER.search(name)) and not _NOT_CHAT.search(name) and not name.endswith("cloud")


def _uncapitalized(reason: str) -> str:
    return re.sub(r"^(The|Cannot)\b", lambda word: word[0].lower(), reason)


def _nothing_works(errors: list[BackendError]) -> BackendError:
    reasons = "".join(f"\n  {error}" for error in errors)
    return BackendError(f"No model is available. Mend one of these, or use --synth-model:{reasons}")
