"""What one evaluation costs at each level of confinement.

The first table compares it with a cold pytest child. The second compares a wrong answer in a
project of 20 files with one in a project of 20,000.

python benchmarks/evaluation.py [--rounds N] [--files N]

The cold child is a plain `pytest` process, with LangSmith's plugin off. A wrong answer takes one
run, forked from a warm server. A pass adds the confirming run, with coverage.
"""

import argparse
import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from pytest_execugraph.base.problem import Candidate, Edit, Module
from pytest_execugraph.base.runs import Invocation, Selection
from pytest_execugraph.base.settings import SandboxMode, SandboxSettings
from pytest_execugraph.evaluator import Evaluator
from pytest_execugraph.sandbox import detect_confinement

MODES: tuple[SandboxMode, ...] = ("unprotected", "landlock", "auto")
ANSWERS = {
    "wrong_answer": "def double(n):\n    return n\n",
    "passed": "def double(n):\n    return 2 * n\n",
}
TEST = "from maths import double\n\ndef test_double():\n    assert double(2) == 4\n"
SMALL_PROJECT_FILES = 20
MODULES_IN_A_PACKAGE = 20
PACKAGES_IN_A_PACKAGE = 30


def cold_child(root: Path) -> float:
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:langsmith_plugin",
        "-p",
        "no:cacheprovider",
    ]
    start = time.monotonic()
    subprocess.run(command, cwd=root, capture_output=True, check=True)
    return time.monotonic() - start


def evaluation(evaluator: Evaluator, module: Module, outcome: str) -> float:
    code = ANSWERS[outcome]
    candidate = Candidate(code, (Edit(module, code.encode(), frozenset({1, 2})),))
    # Not `verdict.seconds`, which may leave out preparing and removing the sandbox's files.
    start = time.monotonic()
    verdict = evaluator.evaluate(candidate, Selection(tests=("test_maths.py",))).verdict
    assert verdict.outcome == outcome, verdict
    return time.monotonic() - start


def make_project(root: Path, files: int = 2) -> Module:
    """Write a module and its test, and fill the project up to that many files with packages."""
    root.mkdir()
    (root / "test_maths.py").write_text(TEST)
    (root / "maths.py").write_text(ANSWERS["passed"])
    for number in range(files - 2):
        package, position = divmod(number, MODULES_IN_A_PACKAGE)
        # Each app is a package, and the next few packages are inside it.
        app, part = divmod(package, PACKAGES_IN_A_PACKAGE)
        folder = root / f"app_{app}" / (f"part_{part}" if part else "")
        folder.mkdir(exist_ok=True)
        name = f"module_{position}.py" if position else "__init__.py"
        (folder / name).write_text(f"NUMBER = {number}\n")
    return Module("maths", root / "maths.py", ANSWERS["passed"].encode(), ())


def open_evaluator(root: Path, settings: SandboxSettings) -> contextlib.closing[Evaluator]:
    invocation = Invocation(root=root, directory=root, ini=None, args=(), sys_path=())
    return contextlib.closing(Evaluator(invocation, settings))


def levels() -> dict[str, SandboxSettings]:
    """Return the settings for each level that this machine has."""
    return {
        detect_confinement(settings).level: settings
        for settings in (SandboxSettings(mode=m) for m in MODES)
    }


def against_a_cold_child(root: Path, rounds: int) -> None:
    module = make_project(root)
    seconds: dict[str, list[float]] = defaultdict(list)
    with contextlib.ExitStack() as stack:
        evaluators = {
            level: stack.enter_context(open_evaluator(root, settings))
            for level, settings in levels().items()
        }
        # The cases take turns, so that a busy spell on the machine falls on all of them.
        for _ in range(rounds + 1):
            seconds["cold child"].append(cold_child(root))
            for level, evaluator in evaluators.items():
                for outcome in ANSWERS:
                    seconds[f"{level}, {outcome}"].append(evaluation(evaluator, module, outcome))
    # The first round started the servers.
    medians = {case: statistics.median(times[1:]) for case, times in seconds.items()}
    for case, median in medians.items():
        print(f"{case:<36}{1000 * median:>6.0f} ms{median / medians['cold child']:>7.2f}")


def against_a_small_project(base: Path, rounds: int, files: int) -> None:
    modules = [
        make_project(base / "small", SMALL_PROJECT_FILES),
        make_project(base / "large", files),
    ]
    print(f"\n{'a wrong answer':<36}{SMALL_PROJECT_FILES:>8,} files{files:>8,} files  ratio")
    for level, settings in levels().items():
        small, large = wrong_answers(modules, settings, rounds)
        print_row(f"{level}, first run", small[0], large[0])
        print_row(f"{level}, later", statistics.median(small[1:]), statistics.median(large[1:]))


def wrong_answers(
    modules: list[Module], settings: SandboxSettings, rounds: int
) -> list[list[float]]:
    """Return the seconds of each run, for each project. The first includes all the setting up."""
    evaluators, seconds = [], []
    with contextlib.ExitStack() as stack:
        for module in modules:
            start = time.monotonic()
            evaluators.append(stack.enter_context(open_evaluator(module.path.parent, settings)))
            evaluation(evaluators[-1], module, "wrong_answer")
            seconds.append([time.monotonic() - start])
        for _ in range(rounds):
            for module, evaluator, times in zip(modules, evaluators, seconds, strict=True):
                times.append(evaluation(evaluator, module, "wrong_answer"))
    return seconds


def print_row(case: str, small: float, large: float) -> None:
    print(f"{case:<36}{1000 * small:>11.0f} ms{1000 * large:>11.0f} ms{large / small:>7.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--files", type=int, default=20_000, help="in the large project")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        against_a_cold_child(Path(folder) / "tiny", options.rounds)
        against_a_small_project(Path(folder), options.rounds, options.files)


if __name__ == "__main__":
    main()
