"""``ollama:NAME``: a model on one or several Ollama servers."""

from collections.abc import Callable
from dataclasses import replace

from pytest_execugraph import BackendError, UsageError
from pytest_execugraph.backends.ollama.host import OllamaHost
from pytest_execugraph.backends.ollama.pool import HostPool
from pytest_execugraph.backends.ollama.server import PULL_ADVICE, RECOMMENDED, OllamaServer
from pytest_execugraph.base.backend import Backend, BackendOptions, ModelInfo, Reply, Request

_DIAGNOSE_SECONDS = 3.0


class OllamaBackend(Backend):
    """Sends each request to one of the hosts that have the model."""

    scheme = "ollama"

    def __init__(self, name: str, options: BackendOptions) -> None:
        if not name or any(character.isspace() for character in name):
            raise UsageError(f"'ollama:{name}' names no model. Write, say, ollama:{RECOMMENDED}")
        super().__init__(name, options)

    def open(self) -> ModelInfo:
        """Open the model on every host. It is enough that one works, but they must agree."""
        self._hosts: list[OllamaHost] = []
        errors = []
        for server in OllamaServer.all_of(self.options):
            try:
                self._hosts.append(OllamaHost(server, self.name, self.options))
            except BackendError as error:
                errors.append(error)
        if not self._hosts:
            passing = any(error.passing for error in errors)
            raise BackendError("\n".join(map(str, errors)), passing=passing)
        digests = {host.info.digest for host in self._hosts} - {None}
        if len(digests) > 1:
            self.close()
            raise BackendError(
                f"The hosts have different models under the name {self.name}. "
                f"Run `ollama pull {self.name}` on each, or take one out of synth_hosts."
            )
        for failure in errors:
            self.options.say(f"{failure} Going on without that host.")
        self._pool = HostPool(self._hosts, self.options.say)
        parallel = len(self._hosts) * (self.options.parallel or 1)
        return replace(self._hosts[0].info, parallel=parallel)

    def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
        return self._pool.complete(request, more)

    def close(self) -> None:
        for host in self._hosts:
            host.close()

    @classmethod
    def diagnose(cls) -> str:
        try:
            server = OllamaServer.from_environment()
        except BackendError as error:
            return str(error)
        return "; ".join(filter(None, [_state_of(server), server.exposure]))


def _state_of(server: OllamaServer) -> str:
    try:
        names = [model.name for model in server.models(_DIAGNOSE_SECONDS)]
    except BackendError as error:
        return str(error)
    if not names:
        return f"running at {server.address} with no model. {PULL_ADVICE}"
    return f"running at {server.address} with {', '.join(sorted(names))}"
