"""Chooses the model to use when none is named: the first that can work on this machine."""

import re
from contextlib import suppress
from dataclasses import dataclass

from pytest_execugraph import BackendError, BackendOptions
from pytest_execugraph.backends.llamacpp.backend import require_extra
from pytest_execugraph.backends.llamacpp.hub.cache import HubModel, free_disk
from pytest_execugraph.backends.llamacpp.resources import total_memory
from pytest_execugraph.backends.ollama.coders import best_coder
from pytest_execugraph.backends.ollama.server import OllamaServer


@dataclass(frozen=True)
class DefaultModel:
    """A model for llama.cpp that may be chosen by default. Sizes are in GB.

    It is passed over on a machine that has less than ``memory``, or less than ``disk`` free
    to download and convert it in.
    """

    model: HubModel
    download: float
    disk: float = 0
    memory: float = 0

    @property
    def spec(self) -> str:
        return f"llamacpp:{self.model.repository}"


QWEN = DefaultModel(HubModel("Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF"), download=1.1)
SMOLLM3 = DefaultModel(HubModel("HuggingFaceTB/SmolLM3-3B"), download=6.2, disk=13, memory=6)
SMOLLM2 = DefaultModel(HubModel("HuggingFaceTB/SmolLM2-1.7B-Instruct"), download=3.4)
EMBEDDED = (QWEN, SMOLLM3, SMOLLM2)  # in order of preference

_GB = 1e9
_HUB_SECONDS = 5.0


def choose_default(options: BackendOptions) -> tuple[str, str]:
    """Return a model's spec, and why it was chosen. Nothing is loaded or downloaded.

    Raises ``BackendError``, with a remedy for each choice, if none can work.
    """
    try:
        return f"ollama:{_local_coder(options)}", "It is a coder model on the running Ollama."
    except BackendError as error:
        passed_over = [error]
    try:
        require_extra()
    except BackendError as error:
        raise _nothing_works([*passed_over, error]) from None
    # A cached model comes first, so that no run starts a download that it can do without.
    for default in sorted(EMBEDDED, key=lambda default: not default.model.cached()):
        try:
            _require_room(default)
            if not default.model.cached():
                require_extra("huggingface_hub")
                default.model.probe(min(options.timeout, _HUB_SECONDS))
        except BackendError as error:
            passed_over.append(error)
        else:
            return default.spec, _explain(default, passed_over)
    raise _nothing_works(passed_over)


def _require_room(default: DefaultModel) -> None:
    """Raise unless the machine has the memory to run the model, and the disk space to get it."""
    name = default.model.repository
    if default.memory and (memory := total_memory() / _GB) < default.memory:
        raise BackendError(
            f"{name} needs {default.memory:g} GB of memory and this machine has {memory:.1f} GB. "
            f"To try it anyway, use --synth-model {default.spec}"
        )
    if default.disk and not default.model.cached() and (free := free_disk() / _GB) < default.disk:
        raise BackendError(
            f"{name} needs {default.disk:g} GB of disk space and {free:.1f} GB is free. "
            "Make room, or set EXECUGRAPH_CACHE to a folder on another disk."
        )


def _explain(chosen: DefaultModel, passed_over: list[BackendError]) -> str:
    """Say why the others were passed over, and what this model or a better one takes to get."""
    why = "; ".join(map(_as_clause, passed_over)) + "."
    if not chosen.model.cached():
        return f"{why} This model is a download of {chosen.download:g} GB."
    if chosen is SMOLLM2 and not SMOLLM3.model.cached():
        return (
            f"{why} This model is cached, but SmolLM3-3B solves more. It is a download of "
            f"{SMOLLM3.download:g} GB, and needs {SMOLLM3.disk:g} GB of disk space and "
            f"{SMOLLM3.memory:g} GB of memory. To get it, use --synth-model {SMOLLM3.spec}"
        )
    return f"{why} This model is cached."


def _local_coder(options: BackendOptions) -> str:
    """Return the best coder model of the first Ollama host that has one, or raise if none does."""
    *earlier, last = OllamaServer.all_of(options)
    for server in earlier:
        with suppress(BackendError):
            return best_coder(server, options)
    return best_coder(last, options)


def _as_clause(error: BackendError) -> str:
    """Return an error's first sentence, which says what happened, for use in mid-sentence."""
    reason = str(error).partition(". ")[0]
    return re.sub(r"^(The|Cannot)\b", lambda word: word[0].lower(), reason)


def _nothing_works(errors: list[BackendError]) -> BackendError:
    reasons = "".join(f"\n  {error}" for error in errors)
    return BackendError(f"No model is available. Mend one of these, or use --synth-model:{reasons}")
