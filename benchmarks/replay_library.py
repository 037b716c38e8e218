"""Blank real code and replay its true source as the model's reply, so that every miss is ours.

python benchmarks/replay_library.py LIBRARY... [--all | --count 5 --seed 0] [--stub raise]

A LIBRARY is a source folder with its tests, such as an unpacked sdist, and is never changed. This
Python needs the tests' dependencies, and must not have the library itself. Tests that fail on the
true source are left out. The exit code is 1 unless every suite ends green, with nothing changed
outside the blanked bodies but for added imports and helpers.

A blanked body keeps its docstring, and the window is 8,192 tokens. Bodies that no test needs stay
blank. The figures in docs/benchmarks.md sum up these runs, with seed 0:

    library              tests   five bodies   all bodies: blanked, filled
    tinydb 4.9.0           219          15 s   112, 108     27 s
    itsdangerous 2.2.0     297          16 s    52,  48     25 s
    cachetools 8.0.5       500          27 s   174, 174    145 s (threading tests wait for stubs)
    toolz 1.2.0            192          11 s   159, 155     37 s
    schema 0.7.8           118          10 s    48,  48     12 s
    parse 1.22.4           111          13 s    45,  41     18 s
    simpy 4.1.2            142          24 s   124, 106     66 s
    voluptuous 0.16.0      168           7 s   159, 118     53 s
"""

import argparse
import random
import shlex
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.util import decode_source
from pathlib import Path

from blanking import blank, bodies, nested_bodies, outside_changes
from replay_scratch import PLUGIN, Scratch

STUBS = {"pass": "pass", "raise": "raise NotImplementedError"}
# Patterns for the files and folders that are no part of a library's own code.
NOT_SOURCE = (
    *("test", "tests", "test_*", "*_test.py", "test.py", "tests.py", "conftest.py"),
    *("setup.py", "noxfile.py", "tasks.py", "doc", "docs", "examples", "bench", "benchmarks"),
)
HEADER = (
    "| project | blanked | filled | problems solved | calls | seconds | exit | plain pytest"
    " | outside the bodies |\n|---|--:|--:|--:|--:|--:|--:|---|---|"
)

# The names of bodies, by the path of their file in the project.
Targets = dict[Path, set[str]]


class UnmeasurableError(Exception):
    """The project cannot be measured, whatever the plugin does."""


@dataclass(frozen=True)
class Baseline:
    """The tests that pass on the true source, and the files that running them writes."""

    passed: set[str]
    litter: set[Path]


@dataclass(frozen=True)
class Result:
    """One row of the table."""

    name: str
    cells: list[object]
    met: bool = False


def replay_library(scratch: Scratch, options: argparse.Namespace) -> Result:
    """Blank a library's bodies, and have them written again."""
    baseline = run_baseline(scratch)
    every, called = find_bodies(scratch, options.source, nested=options.nested)
    if not called:
        raise UnmeasurableError("the tests call none of its functions; try --source")
    count = min(options.count, len(called))
    chosen = every if options.all else random.Random(options.seed).sample(called, count)
    targets: Targets = {}
    for path, name in sorted(chosen):
        targets.setdefault(path, set()).add(name)
    listing = "".join(f"{path} {name}\n" for path, name in sorted(chosen))
    (scratch.folder / "targets.txt").write_text(listing, "utf-8")

    scratch.reset()
    sources = {}
    for path, names in targets.items():
        file = scratch.project / path
        source = file.read_bytes()
        sources[module_name(path)] = decode_source(source)
        file.write_bytes(blank(source, names, STUBS[options.stub]))
    if is_green(scratch, baseline):
        raise UnmeasurableError("no test misses the blanked bodies; try another --seed")
    return replay(scratch, baseline, sources, targets, options)


def run_baseline(scratch: Scratch) -> Baseline:
    """Run the tests on the true source, and deselect those that fail."""
    before = scratch.digests()
    run = scratch.plain("untouched")
    if not run.passed:
        raise UnmeasurableError("no test passes on the true source; see untouched.log with --keep")
    scratch.deselect_failures(run)
    if run.failed or run.broken:
        left_out = f"{len(run.failed)} tests and {len(run.broken)} files"
        print(f"{scratch.folder.name}: {left_out} fail as they are", file=sys.stderr)
    return Baseline(set(run.passed), differing(before, scratch.digests()))


def find_bodies(
    scratch: Scratch, named: list[Path], *, nested: bool
) -> tuple[list[tuple[Path, str]], list[tuple[Path, str]]]:
    """Return the file and name of every body that is no stub, and of those that the tests run."""
    # A run of its own, since a profiler could change the outcomes of the baseline.
    calls = {(Path(file), line) for file, line in scratch.plain("calls", "--record-calls").calls}
    every, called = [], []
    for path in source_files(scratch.project, named):
        source = (scratch.project / path).read_bytes()
        for body in nested_bodies(source) if nested else bodies(source):
            if not body.empty and (nested or not body.inner):
                every.append((path, body.name))
                if (scratch.project / path, body.line) in calls:
                    called.append((path, body.name))
    return every, called


def source_files(project: Path, named: list[Path]) -> list[Path]:
    """Return the modules under the named paths, or else under `src/` or the project's root."""
    if named:
        roots = [project / path for path in named]
    elif (project / "src").is_dir():
        roots = [project / "src"]
    else:
        roots = [*project.glob("*.py"), *(each.parent for each in project.glob("*/__init__.py"))]
    found = set()
    for root in roots:
        for file in [root] if root.is_file() else root.rglob("*.py"):
            path = file.relative_to(project)
            if not shutil.ignore_patterns(*NOT_SOURCE)("", path.parts):
                found.add(path)
    return sorted(found)


def module_name(path: Path) -> str:
    return ".".join(path.with_suffix("").parts).removeprefix("src.").removesuffix(".__init__")


def is_green(scratch: Scratch, baseline: Baseline) -> bool:
    """Return True if the tests pass before any synthesis."""
    return baseline.passed <= set(scratch.plain("before", "--exitfirst").passed)


def differing(before: dict[Path, bytes], after: dict[Path, bytes]) -> set[Path]:
    return {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}


def replay(
    scratch: Scratch,
    baseline: Baseline,
    sources: dict[str, str],
    targets: Targets,
    options: argparse.Namespace,
) -> Result:
    """Run the synthesis, and judge it by the files and by plain pytest, not by its own report."""
    before = scratch.digests()
    run = scratch.synthesize(sources, options.reply, shlex.split(options.synth_args))
    imports = helpers = filled = 0
    changed = []
    for path in sorted(differing(before, scratch.digests())):
        if path in targets and (scratch.project / path).is_file():
            old = (scratch.folder / "blanked" / path).read_bytes()
            new = (scratch.project / path).read_bytes()
            changes = outside_changes(old, new, targets[path])
            imports, helpers = imports + changes.imports, helpers + changes.helpers
            filled += count_filled(new, targets[path])
            if changes.changed:
                changed.append(str(path))
        elif path not in baseline.litter:
            changed.append(str(path))
    outside = f"CHANGED: {', '.join(changed)}" if changed else "same"
    if imports or helpers:
        outside += f"; imports added: {imports}, helpers added: {helpers}"

    passed = baseline.passed.intersection(scratch.plain("after").passed)
    green = passed == baseline.passed
    summary = run.summary
    cells = [
        sum(map(len, targets.values())),
        filled,
        f"{summary['solved']} of {summary['problems']}" if summary else "no report",
        summary["calls"] if summary else "-",
        f"{run.seconds:.0f}",
        "timeout" if run.code is None else run.code,
        f"{'green' if green else 'RED'}, {len(passed)} of {len(baseline.passed)}",
        outside,
    ]
    return Result(scratch.folder.name, cells, met=green and not changed)


def count_filled(source: bytes, names: set[str]) -> int:
    """Return how many of the named bodies are stubs no longer."""
    try:
        return sum(body.name in names and not body.empty for body in bodies(source))
    except (SyntaxError, ValueError):
        return 0


def measure(options: argparse.Namespace, workspace: Path, source: Path) -> Result:
    """Replay one library in a folder of the workspace."""
    folder = workspace / source.name
    # Only what an earlier run kept is replaced.
    if (folder / "plugin" / PLUGIN.name).exists():
        shutil.rmtree(folder)
    try:
        if folder.exists() or folder.is_relative_to(source):
            raise UnmeasurableError(f"{folder} is in use; give --keep another folder")
        scratch = Scratch(folder, source, shlex.split(options.pytest_args), options.limit)
        return replay_library(scratch, options)
    except UnmeasurableError as error:
        return Result(source.name, [*"------", f"not measured: {error}", "-"])


def parse_arguments() -> tuple[argparse.Namespace, list[Path]]:
    """Return the options, and the folders of the libraries."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("libraries", type=Path, nargs="+", metavar="LIBRARY")
    add("--all", action="store_true", help="blank every function and method")
    add("--count", type=int, default=5, help="blank this many bodies that the tests run")
    add("--nested", action="store_true", help="blank only inner and conditional functions")
    add("--seed", type=int, default=0, help="for the choice of those bodies")
    add("--stub", choices=STUBS, default="pass", help="pass, or raise NotImplementedError")
    add("--source", type=Path, action="append", default=[], help="a path in LIBRARY to blank in")
    add("--reply", choices=("all", "asked"), default="all", help="which blanked modules it has")
    add("--pytest-args", default="", metavar="TEXT", help="for every run: --pytest-args='-k x'")
    add("--synth-args", default="", metavar="TEXT", help="for the synthesis: --synth-args=-vv")
    add("--limit", type=float, default=900, help="seconds for each run of pytest")
    add("--jobs", type=int, default=1, help="projects at once")
    add("--keep", type=Path, metavar="DIR", help="keep the copy, logs, report and rerun.sh")
    options = parser.parse_args()
    if options.count < 1 or options.jobs < 1:
        parser.error("--count and --jobs must be at least 1")
    folders = options.libraries
    for folder in folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")
    folders = [folder.resolve() for folder in folders]
    if len({folder.name for folder in folders}) < len(folders):
        parser.error("two of the folders have the same name")
    return options, folders


def main() -> None:
    options, folders = parse_arguments()
    results = []
    print(HEADER, flush=True)
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(options.jobs) as pool:
        workspace = (options.keep or Path(temporary)).resolve()
        for result in pool.map(partial(measure, options, workspace), folders):
            print("|", " | ".join(map(str, [result.name, *result.cells])), "|", flush=True)
            results.append(result)
    missed = [result.name for result in results if not result.met]
    print(f"\n{len(results) - len(missed)} of {len(results)} are green, with nothing else changed.")
    if missed:
        print("Missed:", ", ".join(missed))
        sys.exit(1)


if __name__ == "__main__":
    main()
