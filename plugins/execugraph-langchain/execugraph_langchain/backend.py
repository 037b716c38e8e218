"""``langchain:PROVIDER:MODEL``: any chat model that LangChain's ``init_chat_model`` knows."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from threading import Lock
from typing import TYPE_CHECKING, Any

from execugraph_langchain.failures import explain, refused_setting
from execugraph_langchain.stream import read_reply
from pytest_execugraph import Backend, BackendOptions, ModelInfo, Reply, Request, UsageError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_LIBRARIES = r"(execugraph_)?langchain|anthropic|boto|google|openai|pydantic"


class LangChainBackend(Backend):
    """Streams replies from a provider, with the key and address that its package finds."""

    scheme = "langchain"

    def __init__(self, name: str, options: BackendOptions) -> None:
        super().__init__(name, options)
        # LangChain would guess a provider from the model's name, and send the code there.
        self._provider, _, self._model_name = name.partition(":")
        if not (self._provider and self._model_name):
            raise UsageError(
                f"'langchain:{name}' is not langchain:PROVIDER:MODEL."
                " Write, say, langchain:anthropic:claude-haiku-4-5"
            )
        self._provider = self._provider.lower().replace("-", "_")
        self._spec = f"langchain:{name}"
        self._models: dict[tuple[tuple[str, float], ...], BaseChatModel] = {}
        self._refused: set[str] = set()
        self._lock = Lock()

    def open(self) -> ModelInfo:
        """Check that the provider's package is there. No request is sent yet."""
        profile = self._model({}).profile or {}
        self.options.say(f"{self._spec}: prompts leave this machine, unless its provider runs here")
        window = min(self.options.context_tokens, profile.get("max_input_tokens") or math.inf)
        return ModelInfo(context_tokens=int(window), parallel=self.options.parallel or 1)

    def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
        """Ask for a reply, and again without each setting that the model refuses."""
        wanted = {"temperature": request.temperature, "max_tokens": request.max_tokens}
        settings = {name: value for name, value in wanted.items() if name not in self._refused}
        while True:
            model = self._model(settings)
            try:
                reply = read_reply(model, request, more, self.options.timeout)
                # Only Ollama leaves out the end for a fault of the model's, which is a loop.
                if reply.unfinished and self._provider != "ollama":
                    raise ConnectionError("the stream broke off before the reply's end")
            except Exception as error:
                refused = refused_setting(error, settings)
                if refused is None:
                    raise explain(error, self._spec, model) from None
                del settings[refused]
            else:
                # Only now is it certain that the settings were the cause.
                self._remember(wanted.keys() - settings.keys())
                # Not every provider sends its counts.
                read = reply.prompt_tokens or self.count_tokens(request.system + request.prompt)
                return replace(reply, prompt_tokens=read)

    @classmethod
    def diagnose(cls) -> str:
        return "needs the provider's package and key, and sends prompts to that provider"

    def _remember(self, refused: set[str]) -> None:
        """Keep refused settings out of later requests, and tell the user of each once."""
        with self._lock:
            for setting in sorted(refused - self._refused):
                self._refused.add(setting)
                self.options.say(f"{self._spec} refuses the setting {setting}: it is left out")

    def _model(self, settings: dict[str, float]) -> "BaseChatModel":
        """Return a model with these settings. Providers agree on them only in the constructor."""
        key = tuple(settings.items())
        with self._lock:
            # A user's `filterwarnings = error` would turn a library's warning into our failure.
            # Replies are read in threads, where `catch_warnings` is unsafe. pytest undoes this.
            warnings.filterwarnings("ignore", module=_LIBRARIES)
            if key not in self._models:
                self._models[key] = self._create(settings)
            return self._models[key]

    def _create(self, settings: dict[str, float]) -> "BaseChatModel":
        try:
            # Imports can warn from any module at all.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                from langchain.chat_models import init_chat_model

                model: BaseChatModel = init_chat_model(
                    self._model_name, model_provider=self._provider, **self._arguments(settings)
                )
                return model
        except Exception as error:
            raise explain(error, self._spec, None) from None

    def _arguments(self, settings: dict[str, float]) -> dict[str, Any]:
        """Return the arguments for the provider's class."""
        # Later than our own limit on silence, so this only ends a request that we have given up.
        timeout = math.ceil(self.options.timeout) + 5
        if self._provider == "ollama":
            # It ignores the usual names, and cuts a prompt that overflows its default window.
            return {
                "temperature": settings.get("temperature"),
                "num_predict": settings.get("max_tokens"),
                "num_ctx": self.options.context_tokens,
                "reasoning": False,
                "client_kwargs": {"timeout": timeout},
            }
        # The client's own retries know nothing of the budget. Google's count the first try too.
        retries = 1 if self._provider == "google_genai" else 0
        return {**settings, "timeout": timeout, "max_retries": retries}
