"""How often a seeded bug is among the first three suspects, and what locating it costs.

python benchmarks/fault_location.py LIBRARY... [--count 20] [--seed 0] [--timed 3] [--misses]

A LIBRARY is a source folder with its tests, as for replay_library.py, and is never changed. One
bug at a time is put into a copy, on a line that the tests run: a single edit or, one time in four,
a dropped statement. Those that no test notices do not count. No model runs.

The cost is the processor time of `pytest --synthesize --synth-fix --collect-only`, with all its
processes, against that of plain `pytest` on the same bug. Neither loads any other plugin. Locating
is what remains of that without the command's own start and collection. It includes the sandbox's.
"""

import argparse
import ast
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import coverage
from replay_library import source_files
from replay_scratch import UNWANTED

from pytest_execugraph.source.module import SourceModule
from pytest_execugraph.source.single_edits import Vocabulary
from pytest_execugraph.source.single_edits.mutations import mutations
from pytest_execugraph.source.single_edits.sites import sites_of
from pytest_execugraph.source.syntax import FunctionNode, is_literal, is_python, walk_definitions
from pytest_execugraph.source.text.snippets import ParsedCode

PYTEST = [sys.executable, "-m", "pytest", "-q", "-o", "addopts=", "-p", "no:cacheprovider"]
LOCATE = ["--synthesize", "--synth-fix", "--collect-only", "-q", "--synth-timeout=5"]
DROPPED_SHARE = 0.25
DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Delete, ast.Raise, ast.Break, ast.Continue)
SUSPECT = re.compile(r"^  suspect (\S+) \((.+?)(?::\d+)?, [\d.]+\)", re.MULTILINE)


@dataclass(frozen=True)
class Bug:
    """The whole ``text`` of a file, with one change in ``function``."""

    path: Path
    function: str
    text: str
    description: str


@dataclass(frozen=True)
class Located:
    """``rank`` counts from 1, in the problem with the most tests. It is None if not listed."""

    bug: Bug
    rank: int | None
    problems: int
    # If measured, the processor seconds of locating, of its start alone, and of plain pytest.
    seconds: tuple[float, float, float] | None


class Library:
    """A copy of a library, without the tests that fail as it is."""

    def __init__(self, source, folder):
        self.root = folder / source.name
        shutil.copytree(source, self.root, ignore=UNWANTED)
        importable = [str(self.root / "src"), *filter(None, [os.environ.get("PYTHONPATH")])]
        self._environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(importable),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_PLUGINS": "pytest_execugraph.plugin",
        }
        self._left_out = []
        measuring = [sys.executable, "-m", "coverage", "run", f"--rcfile={os.devnull}"]
        output, _ = self.run([*measuring, "--source=.", *PYTEST[1:]])
        self._leave_out(re.findall(r"^(?:FAILED|ERROR) (.+?)(?: - .*)?$", output, re.MULTILINE))
        self._leave_out(re.findall(r"^  test    (.+)", self.locate()[0], re.MULTILINE))
        data = coverage.CoverageData(self.root / ".coverage")
        data.read()
        self.lines = []
        for path in source_files(self.root, []):
            self.lines += [(path, line) for line in sorted(data.lines(str(self.root / path)) or ())]

    def run(self, command):
        """Return a command's output, and the processor seconds of all its processes."""
        before = children_seconds()
        done = subprocess.run(
            [*command, *self._left_out],
            cwd=self.root,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        return done.stdout + done.stderr, children_seconds() - before

    def locate(self):
        return self.run([*PYTEST, *LOCATE])

    def start_up(self):
        """Return the seconds that the same command takes if no test has to run."""
        return self.run([*PYTEST, *LOCATE, "-k", "no_test_has_this_name"])[1]

    def _leave_out(self, tests):
        self._left_out += [f"--{'deselect' if '::' in t else 'ignore'}={t}" for t in tests]


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def bugs(library, rng):
    """Yield bugs without end, each on another of the lines that the tests run."""
    for path, line in rng.sample(library.lines, len(library.lines)):
        text = (library.root / path).read_text("utf-8")
        code = ParsedCode(text)
        sites = [site for site in sites_of(code) if site.lines.start == line]
        if rng.random() < DROPPED_SHARE:
            statements = (site for site in sites if isinstance(site.node, DROPPABLE))
            changes = [site.replaced("pass") for site in statements if not is_literal(site.node)]
        else:
            vocabulary = Vocabulary([SourceModule(path.stem, path, None, text)])
            changes = [change for _, change in mutations(sites, vocabulary)]
        change = rng.choice(changes) if changes else None
        if change and is_python(change.apply()):
            yield Bug(path, function_at(code.tree, line), change.apply(), change.describe())


def function_at(tree, line):
    """Return the name of the outermost function around a line."""
    for name, node in walk_definitions(tree.body):
        if isinstance(node, FunctionNode) and node.lineno <= line <= node.end_lineno:
            return name
    raise ValueError(f"line {line} is in no function")


def locate(library, bug, timed):
    """Return where a bug is ranked, or None if no test notices it."""
    file = library.root / bug.path
    original = file.read_bytes()
    file.write_text(bug.text, "utf-8")
    try:
        output, seconds = library.locate()
        if "synthesis: 0 problems" in output and "that may change" not in output:
            return None
        # Plain pytest would never end after a hang.
        is_timed = timed and "time ran out" not in output
        times = (seconds, library.start_up(), library.run(PYTEST)[1]) if is_timed else None
    finally:
        file.write_bytes(original)
    problems = re.findall(r"^\S+\n((?:  (?:target|suspect) .*\n)(?:  .*\n)*)", output, re.MULTILINE)
    largest = max(problems, key=lambda problem: problem.count("\n  test "), default="")
    suspects, wanted = SUSPECT.findall(largest), (bug.function, bug.path.as_posix())
    rank = suspects.index(wanted) + 1 if wanted in suspects else None
    return Located(bug, rank, len(problems), times)


def measure(source, options):
    found = []
    with tempfile.TemporaryDirectory() as folder:
        library = Library(source, Path(folder).resolve())
        for bug in bugs(library, random.Random(f"{options.seed} {source.name}")):
            timed = sum(each.seconds is not None for each in found) < options.timed
            if located := locate(library, bug, timed):
                found.append(located)
                if options.misses and not is_within(located, 3):
                    print(f"  rank {located.rank}: {bug.path}:{bug.function}, {bug.description}")
            if len(found) == options.count:
                break
    return found


def is_within(located, places):
    return located.rank is not None and located.rank <= places


def show(name, found):
    tallies = [sum(is_within(each, places) for each in found) for places in (1, 3, 10)]
    first, three, ten = (f"{tally} ({tally / len(found):.0%})" for tally in tallies)
    alone = sum(each.problems == 1 for each in found)
    line = f"{name}: {len(found)} bugs; first {first}, in 3 {three}, in 10 {ten}; 1 problem {alone}"
    if timed := [each.seconds for each in found if each.seconds]:
        whole, start, plain = map(statistics.mean, zip(*timed, strict=True))
        line += f"; suite {plain:.1f} s, command {whole:.1f} s ({whole / plain:.1f} times)"
        line += f", locating {whole - start:.1f} s ({(whole - start) / plain:.1f} times)"
    print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("libraries", nargs="+", type=Path, metavar="LIBRARY")
    parser.add_argument("--count", type=int, default=20, help="bugs in each library")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timed", type=int, default=3, help="bugs that plain pytest runs on too")
    parser.add_argument(
        "--misses", action="store_true", help="list the bugs beyond the third place"
    )
    options = parser.parse_args()
    everything = []
    for source in options.libraries:
        found = measure(source.resolve(), options)
        show(source.name, found)
        everything += found
    show("all", everything)


if __name__ == "__main__":
    main()
