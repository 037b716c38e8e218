"""What one evaluation costs at each level of confinement, against a cold pytest child.

python benchmarks/evaluation.py [--rounds N]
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
from pytest_execugraph.sandbox import probe

MODES: tuple[SandboxMode, ...] = ("unprotected", "landlock", "auto")
ANSWERS = {
    "wrong_answer": "def double(n):\n    return n\n",
    "passed": "def double(n):\n    return 2 * n\n",
}
TEST = "from maths import double\n\ndef test_double():\n    assert double(2) == 4\n"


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
    verdict = evaluator.evaluate(candidate, Selection(tests=("test_maths.py",))).verdict
    assert verdict.outcome == outcome, verdict
    return verdict.seconds


def measure(root: Path, rounds: int) -> dict[str, list[float]]:
    (root / "test_maths.py").write_text(TEST)
    (root / "maths.py").write_text(ANSWERS["passed"])
    module = Module("maths", root / "maths.py", ANSWERS["passed"].encode(), ())
    invocation = Invocation(root=root, directory=root, ini=None, args=(), sys_path=())
    seconds: dict[str, list[float]] = defaultdict(list)
    with contextlib.ExitStack() as stack:
        evaluators = {
            probe(settings).level: stack.enter_context(
                contextlib.closing(Evaluator(invocation, settings))
            )
            for settings in (SandboxSettings(mode=mode) for mode in MODES)
        }
        # The cases take turns, so that a busy spell on the machine falls on all of them.
        for _ in range(rounds + 1):
            seconds["cold child"].append(cold_child(root))
            for level, evaluator in evaluators.items():
                for outcome in ANSWERS:
                    seconds[f"{level}, {outcome}"].append(evaluation(evaluator, module, outcome))
    # The first round started the servers.
    return {case: times[1:] for case, times in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        seconds = measure(Path(folder), rounds)
    medians = {case: statistics.median(times) for case, times in seconds.items()}
    for case, median in medians.items():
        print(f"{case:<36}{1000 * median:>6.0f} ms{median / medians['cold child']:>7.2f}")


if __name__ == "__main__":
    main()
