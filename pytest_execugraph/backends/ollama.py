"""``ollama:NAME``: a model on one or several Ollama servers."""

from collections.abc import Callable
from dataclasses import replace

from pytest_execugraph.backends.hosts import Hosts
from pytest_execugraph.backends.ollama_api import RECOMMENDED, Server
from pytest_execugraph.backends.ollama_host import OllamaHost
from pytest_execugraph.base.backend import Backend, BackendOptions, ModelInfo, Reply, Request
from pytest_execugraph.base.errors import BackendError, UsageError

_DIAGNOSE_SECONDS = 3.0


class OllamaBackend(Backend):
    scheme = "ollama"

    def __init__(self, name: str, options: BackendOptions) -> None:
        if not name or any(character.isspace() for character in name):
            raise UsageError(f"'ollama:{name}' names no model. Write, say, ollama:{RECOMMENDED}")
        super().__init__(name, options)

    def open(self) -> ModelInfo:
        opened: dict[OllamaHost, ModelInfo] = {}
        errors = []
        for server in Server.all_of(self.options):
            host = OllamaHost(server, self.name, self.options)
            try:
                opened[host] = host.open()
            except BackendError as error:
                errors.append(error)
        if not opened:
            passing = any(error.passing for error in errors)
            raise BackendError("\n".join(map(str, errors)), passing=passing)
        self._opened = list(opened)
        if len({info.digest for info in opened.values()} - {None}) > 1:
            self.close()
            raise BackendError(
                f"The hosts have different models under the name {self.name}. "
                f"Run `ollama pull {self.name}` on each, or take one out of synth_hosts."
            )
        for failure in errors:
            self.options.say(f"{failure} Going on without that host.")
        self._hosts = Hosts(self._opened, self.options.say)
        parallel = len(opened) * (self.options.parallel or 1)
        return replace(opened[self._opened[0]], parallel=parallel)

    def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
        with self._hosts.borrow() as host:
            return host.complete(request, more)

    def close(self) -> None:
        for host in self._opened:
            host.close()

    @classmethod
    def diagnose(cls) -> str:
        try:
            server = Server.from_environment()
            names = [model.name for model in server.models(_DIAGNOSE_SECONDS)]
        except BackendError as error:
            return str(error)
        if not names:
            return f"running at {server.address} with no model. Run: ollama pull {RECOMMENDED}"
        return f"running at {server.address} with {', '.join(sorted(names))}"
