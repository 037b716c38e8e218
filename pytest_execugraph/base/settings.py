"""The settings of one run. Their fields are also the table of options.

To add an option, add a field with ``option()``: its flag, ini key, help and checks follow from it.
The field's type says how the value is read:

- ``str``: as it is.
- ``int``, ``float``: a number within the bounds.
- ``bool``, ``Literal``: one of the choices.
- ``Path``: from the working directory in a flag, and from pytest's root in the ini file.
- ``tuple[str, ...]``: words, between commas or spaces. ``tuple[Path, ...]``: a path on each line.

Every pytest run imports this file, so it must stay small and use only the standard library.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pytest_execugraph.base.options import option

SandboxMode = Literal["auto", "landlock", "unprotected"]
MOST_RETRIES = 999
_DAY = 86_400
_WEEK = 7 * _DAY


@dataclass(frozen=True, kw_only=True)
class SandboxSettings:
    """How a candidate's tests are confined."""

    # `auto` takes the strongest level that works, and refuses to run if files cannot be protected.
    # `landlock` leaves namespaces out. `unprotected` is the opt-in to limits alone.
    mode: SandboxMode = option(
        "auto", "auto (the default), landlock or unprotected", name="sandbox"
    )
    timeout: float = option(
        60.0, "limit for one run of a candidate's tests (default: 60)", "SECONDS", (0.1, _DAY)
    )
    memory_mib: int = option(
        2048, "MiB for a candidate's tests (default: 2048)", bounds=(256, 2**24), name="memory"
    )
    network: bool = option(False, "true lets a candidate's tests use the host's network")
    environment: tuple[str, ...] = option(
        (), "environment variables that a candidate's tests may see", name="env"
    )
    readable: tuple[Path, ...] = option((), "paths that a candidate's tests may read, such as .env")
    writable: tuple[Path, ...] = option((), "paths that a candidate's tests may write to")
    allow_imports: tuple[str, ...] = option((), "the only modules that a candidate may import")
    deny_imports: tuple[str, ...] = option((), "modules that a candidate may not import")
    # No option: the variables that were set when pytest started, before any conftest ran.
    shell_variables: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the flags, the environment and the ini file ask for. ``--help`` follows this order."""

    write: bool = option(False, "apply solutions to the source", flag=True)
    review: bool = option(False, "show each diff, and apply those that you approve", flag=True)
    partial: bool = option(False, "also apply an unsolved problem's working targets", flag=True)
    fresh: bool = option(False, "ignore stored solutions", flag=True)

    # Existing code
    fix: bool = option(False, "also change existing code, for any test that fails", flag=True)
    targets: tuple[str, ...] = option(
        (),
        "let this module or definition change, for all selected tests that fail",
        "MODULE[:NAME]",
        name="target",
        ini=False,
    )

    # Steering
    hint: str = option("", "advice for the model, in every prompt of this run", "TEXT", ini=False)
    instructions: tuple[Path, ...] = option(
        (), "files with the team's conventions, for every prompt"
    )
    # No option: what those files say. Workers are sent it, and so need no copy of them.
    instruction_text: str = ""

    # The models
    model: str | None = option(
        None, "ollama:NAME, llamacpp:FILE.gguf, llamacpp:OWNER/REPO[:QUANT], replay:PATH", "SPEC"
    )
    agent_models: Mapping[str, str] = option(
        {}, "lines of AGENT = SPEC, for agents that use another model"
    )
    hosts: tuple[str, ...] = option((), "Ollama servers that share the load (default: OLLAMA_HOST)")
    context_tokens: int = option(
        8192, "largest context window to use (default: 8192)", bounds=(512, 2**24)
    )
    prompt_tokens: int | None = option(
        None,
        "how much of the project a prompt may hold (default: by the window and the model's speed)",
        bounds=(0, 2**24),
    )
    model_timeout: float = option(
        300.0, "seconds that a model server may stay silent (default: 300)", bounds=(0.1, _DAY)
    )
    parallel: int | None = option(
        None,
        "most replies that a model writes at once (default: 16 in llama.cpp, else 1)",
        bounds=(1, 32),
    )
    threads: int | None = option(
        None, "threads for llama.cpp (default: the physical cores it may use)", bounds=(1, 512)
    )

    # The workflow, and how long it may try
    workflow: str = option(
        "retry", "one-shot, retry (the default), best-of-n, search, full, or a plugin's", "NAME"
    )
    with_agents: tuple[str, ...] = option((), "add an agent to the workflow", "AGENT", name="with")
    without_agents: tuple[str, ...] = option(
        (), "drop an agent from the workflow", "AGENT", name="without"
    )
    retries: int | None = option(
        None,
        "at most N + 1 candidates for a problem (default: the workflow's)",
        "N",
        (0, MOST_RETRIES),
    )
    budget: float | None = option(
        None, "stop trying a problem after this long", "SECONDS", (0.1, _DAY)
    )
    run_budget: float | None = option(
        None,
        "seconds for all problems together, the likeliest to be solved first",
        bounds=(0.1, _WEEK),
    )

    # The team's own commands, each a line that `Command.parse` takes
    checks: tuple[str, ...] = option(
        (), "commands that a passing candidate must satisfy; {files} stands for the changed files"
    )
    format: str | None = option(None, "a command that formats {files}; only new lines change")

    # The checks before a write
    min_coverage: float = option(
        0.0, "percent of a solution that tests must run for --synth-write", bounds=(0, 100)
    )
    recheck: float = option(
        300.0,
        "seconds for the tests far from a change, before it is written (default: 300)",
        bounds=(0, _WEEK),
    )

    sandbox: SandboxSettings = SandboxSettings()

    # Gates and reports
    fail_under: float | None = option(
        None, "fail if fewer of the problems are solved", "PERCENT", (0, 100)
    )
    baseline: Path | None = option(
        None, "fail if a problem solved in that report is not solved now", "REPORT.json"
    )
    reports: tuple[Path, ...] = option(
        (), "write a .json, .md or .html report", "PATH", name="report"
    )

    # Sampling
    seed: int = option(0, "seed of the first sample (default: 0)", "N", (0, 10**9))
    temperature: float | None = option(
        None, "sampling temperature (default: 0 at first, then 0.8)", "T", (0, 2)
    )
    trials: int = option(1, "solve each problem N times; implies --synth-fresh", "N", (1, 1000))

    # No option: experiments keep their store out of the project.
    store_in: Path | None = None
    # No option: `execugraph rescore` replays candidates, and needs no agents but the checks.
    rescoring: bool = False

    @property
    def fixes(self) -> bool:
        """Whether failing tests that need no missing code become problems too."""
        return self.fix or bool(self.targets)
