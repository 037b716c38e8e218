"""What the parent tells a child, and the folder through which the child answers."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from pytest_execugraph.sandbox.protocol.inputs import InputOptions
from pytest_execugraph.sandbox.protocol.screening import ScreenOptions

SCRATCH_PREFIX = "execugraph-"
# The file, and so the node id, of the tests that an agent adds to a run.
EXTRA_TESTS = "test_execugraph_extra.py"

Instrument = Literal[
    "calls",
    "inputs",
    "lines",
    "coverage",
    "trace",
    "integrity",
    "wildcards",
    "own-wildcards",
    "caught-errors",
    "project-lines",
]
"""What a child can be asked to observe.

- ``calls``: the targets that each test calls, and a visible test's arguments.
- ``inputs``: the calls of the new code, as Python source.
- ``caught-errors``: an error in synthesized lines that other code kept from a failing test.
  With no such lines, it is an error anywhere in the project.
- ``lines``: the lines of the candidate's files that each test runs.
- ``project-lines``: the lines of all the project's functions that each test runs, and the
  traceback of each failure.
- ``coverage``: the statements and branches that all tests together run.
- ``trace``: each synthesized line as it runs, with its variables.
- ``integrity``: changes to Python or to the test framework.
- ``wildcards``: results that equal anything. ``own-wildcards`` looks for them without calling
  any ``==`` but the candidate's own and those of ``mock.ANY`` and ``pytest.approx``.
"""


class ScratchFolder:
    """The paths in a launcher's scratch folder. Only ``mirror`` and ``commands`` outlast a run."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.job = path / "job.json"
        # The files that are mounted over the project's, and the extra tests.
        self.sources = path / "sources"
        self.mirror = path / "mirror"
        # The copy of the project on which the team's commands run, and their caches.
        self.commands = path / "commands"
        # On the child's PYTHONPATH, for our sitecustomize.
        self.site = path / "site"
        # The tests' home and temporary folders.
        self.work = path / "work"
        self.home = self.work / "home"
        # Apart from `work`, so that code which empties its temporary folder loses no results.
        self.results = path / "channel"
        self.events = self.results / "events"
        self.clock = self.results / "clock"
        self.output = self.results / "output"
        # See `blocks.py`. The tally's length is the number of blocks so far.
        self.block_flags = self.results / "flags"
        self.block_tally = self.results / "tally"


@dataclass(frozen=True, kw_only=True)
class ModuleFile:
    """A module whose file, at ``path``, holds the bytes to be judged.

    ``lines`` are the synthesized ones. ``watched`` are the first lines of the definitions whose
    calls to report.
    """

    name: str
    path: str
    lines: list[int]
    watched: list[int]


@dataclass(frozen=True, kw_only=True)
class ConfinementRules:
    """What a child may do. All paths are absolute."""

    level: str
    writable: list[str]
    readable: list[str]
    # Folders in which only what is ``readable`` can be read.
    hidden: list[str]
    # Files that are shown empty, or cannot be read at all.
    masked: list[str]
    network: bool
    memory_mib: int
    # For a file, the one to show in its place.
    mounts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class SuiteOptions:
    """Asks for the rest of the project's tests beside those of the job.

    The job's tests always run, and so do the tests and files in ``near``. The others share
    ``seconds``, and with ``end_with_near`` none runs after the last near one. ``done`` are the
    tests and files that an earlier child has dealt with.
    """

    seconds: float
    near: Sequence[str] = ()
    done: Sequence[str] = ()
    end_with_near: bool = False


@dataclass(frozen=True, kw_only=True)
class CommandOptions:
    """Asks for a program to be run in the place of pytest. It may write to the folder ``cache``."""

    words: Sequence[str]
    cache: str


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to run the tests: the part of a request that reaches the child unchanged."""

    # Seconds for all the tests together or, with ``timeout_per_test``, for each.
    timeout: float
    timeout_per_test: bool = False
    instruments: Sequence[Instrument] = ()
    # The source of one more test file.
    extra_tests: str | None = None
    suite: SuiteOptions | None = None
    screen: ScreenOptions | None = None
    inputs: InputOptions | None = None
    # Each seed has a fork server of its own, since a fork keeps the seed.
    hash_seed: int = 1


@dataclass(frozen=True, kw_only=True)
class ChildJob(RunOptions):
    """One run of pytest, as the child reads it from its scratch folder.

    ``root`` to ``sys_path`` are the ``Invocation``'s, and ``tests`` and ``holdouts`` the
    ``Selection``'s. Unless ``mirror`` is empty, the paths lead into that folder. ``withheld`` are
    the names of the shell's variables that the child goes without.
    """

    mirror: str
    root: str
    directory: str
    ini: str | None
    args: Sequence[str]
    sys_path: Sequence[str]
    tests: Sequence[str]
    holdouts: str
    withheld: Sequence[str]
    sources: list[ModuleFile]
    rules: ConfinementRules
    command: CommandOptions | None = None

    def save(self, folder: ScratchFolder) -> None:
        folder.job.write_text(json.dumps(asdict(self)), "ascii")

    @classmethod
    def load(cls, folder: ScratchFolder) -> "ChildJob":
        data = json.loads(folder.job.read_bytes())
        data["sources"] = [ModuleFile(**source) for source in data["sources"]]
        data["suite"] = data["suite"] and SuiteOptions(**data["suite"])
        data["command"] = data["command"] and CommandOptions(**data["command"])
        data["screen"] = data["screen"] and ScreenOptions.from_json(data["screen"])
        data["inputs"] = data["inputs"] and InputOptions.from_json(data["inputs"])
        return cls(**data | {"rules": ConfinementRules(**data["rules"])})
