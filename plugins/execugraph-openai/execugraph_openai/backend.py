"""``openai:NAME``: a model on a server that speaks OpenAI's chat API."""

from collections.abc import Callable
from contextlib import closing
from http import HTTPStatus
from threading import Lock
from typing import TYPE_CHECKING, Any

from execugraph_openai.refusals import explain, refused_setting, without
from pytest_execugraph import Backend, BackendError, ModelInfo, Reply, Request

if TYPE_CHECKING:
    from execugraph_openai.server import OpenAIServer

_DIAGNOSE_SECONDS = 3.0


class OpenAIBackend(Backend):
    """Streams chat completions from the server at OPENAI_BASE_URL. It cannot prefill."""

    scheme = "openai"

    def open(self) -> ModelInfo:
        self._refused: set[str] = set()
        self._lock = Lock()
        self._server = _connect(self.options.timeout)
        try:
            model = self._find_model()
        except BackendError:
            self._server.close()
            raise
        # Servers state the window under different keys, or not at all.
        meta = model.get("meta") or {}
        stated = (model.get("max_model_len"), meta.get("n_ctx"), meta.get("n_ctx_train"))
        windows = [size for size in stated if isinstance(size, int) and size > 0]
        window = min([self.options.context_tokens, *windows])
        return ModelInfo(context_tokens=window, parallel=self.options.parallel or 1)

    def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
        """Ask for a reply, and again without each setting that the server refuses."""
        # These import httpx.
        from execugraph_openai.server import StatusError
        from execugraph_openai.stream import read_reply

        refused = set(self._refused)
        while True:
            body = without(refused, self._body(request))
            try:
                with self._server.chat(body) as response:
                    # Only now is it certain that the settings were the cause.
                    self._remember(refused)
                    return read_reply(self._server, response, more)
            except StatusError as error:
                setting = refused_setting(error.status, error.complaint, body)
                if setting is None:
                    raise
                refused.add(setting)

    def close(self) -> None:
        self._server.close()

    @classmethod
    def diagnose(cls) -> str:
        try:
            with closing(_connect(_DIAGNOSE_SECONDS)) as server:
                names = server.quote(", ".join(server.models()))
        except BackendError as error:
            return str(error)
        return f"running at {server.address} with {names or 'no model listed'}"

    def _body(self, request: Request) -> dict[str, Any]:
        messages = [{"role": "system", "content": request.system}] if request.system else []
        body: dict[str, Any] = {
            "model": self.name,
            "messages": [*messages, {"role": "user", "content": request.prompt}],
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.schema is not None:
            schema = {"name": "reply", "schema": dict(request.schema)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body

    def _remember(self, refused: set[str]) -> None:
        """Keep refused settings out of later requests, and tell the user of each once."""
        with self._lock:
            new, self._refused = refused - self._refused, self._refused | refused
        for setting in sorted(new):
            self.options.say(f"openai:{self.name} {explain(setting, refused)}")

    def _find_model(self) -> dict[str, Any]:
        """Return the model's entry in the server's list, or raise with the names that are there.

        Some servers answer an unknown name with another model, so the name is checked here. The
        entry is empty if there is no list.
        """
        from execugraph_openai.server import StatusError

        try:
            models = self._server.models()
        except StatusError as error:
            if error.status == HTTPStatus.SERVICE_UNAVAILABLE:  # as while a model is loading
                raise
            # A gateway may have no list, and a key no right to it. Any other fault will recur.
            models = {}
        if not models:
            self.options.say(
                f"{self._server.address} lists no models, so the name {self.name} is not checked"
            )
            return {}
        # Ollama and Gemini list a longer name than they need.
        for name in (self.name, f"{self.name}:latest", f"models/{self.name}"):
            if name in models:
                return models[name]
        offered = self._server.quote(", ".join(models))
        raise self._server.error(f"has no model '{self.name}'. Name one of: {offered}")


def _connect(timeout: float) -> "OpenAIServer":
    # This plugin is loaded for every synthesis run, and most never need httpx.
    from execugraph_openai.server import OpenAIServer

    return OpenAIServer(timeout)
