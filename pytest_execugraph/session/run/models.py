"""One connection for each model that the run names."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NoReturn

from pytest_execugraph.backends import Connection, choose_default
from pytest_execugraph.base.backend import Backend, BackendOptions
from pytest_execugraph.base.errors import BackendError, ExecuGraphError, PluginError, UsageError
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.reports.model import ModelRecord
from pytest_execugraph.workflow.resolution import ResolvedWorkflow

Schemes = Mapping[str, type[Backend]]


class _NoModel(Backend):
    """Stands in where no model could be chosen, and says why as soon as an agent asks it."""

    scheme = "none"

    def __init__(self, why: str) -> None:
        super().__init__("", BackendOptions())
        self._why = why

    def open(self, *_: object) -> NoReturn:
        raise BackendError(self._why)

    complete = open  # type: ignore[assignment]


class ModelConnections:
    """``spec`` is the model for every agent that has none of its own."""

    def __init__(self, settings: Settings, options: BackendOptions) -> None:
        self._settings = settings
        self._options = options
        self._connections: dict[tuple[type[Backend], str], Connection] = {}
        self._from_workers: dict[str, ModelRecord] = {}
        self.spec = settings.model
        self.why_no_model = ""

    @property
    def specs(self) -> list[str]:
        return list(filter(None, [self.spec, *self._settings.agent_models.values()]))

    def check(self, schemes: Schemes) -> None:
        """Refuse a bad spec before any work. Nothing is loaded or contacted."""
        for spec in self.specs:
            self._connect(spec, schemes)

    def choose(self) -> str | None:
        """Choose a model if the user named none, and return why that one.

        Finding none is no error yet, since the agents may do without.
        """
        why = None
        if not self.spec:
            try:
                self.spec, why = choose_default(self._options)
            except BackendError as error:
                self.why_no_model = str(error)
        return why

    def for_agents(self, workflow: ResolvedWorkflow, schemes: Schemes) -> dict[str, Connection]:
        """Return each agent's connection by the agent's name. None is opened."""
        connections = {}
        for agent in workflow.agents:
            if spec := self._settings.agent_models.get(agent.name) or self.spec:
                connections[agent.name] = self._connect(spec, schemes)
            else:
                connections[agent.name] = Connection(_NoModel(self.why_no_model))
        return connections

    def describe(self, spec: str) -> ModelRecord:
        """Return what the report says of a model, with its details if any process opened it."""
        opened = (c.opened for (_, name), c in self._connections.items() if name == spec)
        if info := next(filter(None, opened), None):
            return ModelRecord(
                spec=spec,
                digest=info.digest,
                quantization=info.quantization,
                context_tokens=info.context_tokens,
            )
        return self._from_workers.get(spec) or ModelRecord(spec=spec)

    def learn(self, records: Iterable[ModelRecord]) -> None:
        """Take in a worker's record of each of ``specs``, which it may know by other paths."""
        for spec, record in zip(self.specs, records, strict=False):
            if record.context_tokens is not None:
                self._from_workers.setdefault(spec, record.model_copy(update={"spec": spec}))

    def close(self) -> None:
        for connection in self._connections.values():
            with suppress(ExecuGraphError):  # the results stand, however a backend ends
                connection.close()

    def _connect(self, spec: str, schemes: Schemes) -> Connection:
        scheme, _, name = spec.partition(":")
        if scheme not in schemes or not name:
            raise UsageError(
                f"the model {spec!r} is not SCHEME:NAME with one of the schemes"
                f" {', '.join(sorted(schemes))}. For example: ollama:qwen2.5-coder:7b"
            )
        kind = schemes[scheme]
        if (kind, spec) not in self._connections:
            try:
                self._connections[kind, spec] = Connection(kind(name, self._options))
            except ExecuGraphError:
                raise
            except Exception as error:
                raise PluginError(
                    f"the backend {kind.__qualname__} from {kind.__module__} cannot be created:"
                    f" {type(error).__name__}: {error}"
                ) from error
        return self._connections[kind, spec]
