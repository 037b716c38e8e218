"""Problems solved in equal time by a workflow and by the bare loop, on one model file.

    python benchmarks/solving.py HumanEvalPlus.jsonl.gz --out DIR [--every 5] [--budget 60]

Both are judged by the same tests in the sandbox. Neither sees them in a prompt, though a repair
sees the assertion that failed. The workflow's time includes evaluation; the bare loop's does not.

DIR keeps the suite and each side's results. `--side` runs one side, and compares it with the
results that DIR has of the other.
"""

import argparse
import json
import subprocess
import sys
from contextlib import closing
from dataclasses import astuple
from pathlib import Path

from bare_loop import BareLoop, Judge, Sample

from pytest_execugraph.backends.llamacpp.hub.cache import HubModel
from pytest_execugraph.base.backend import BackendOptions
from pytest_execugraph.cli import main as execugraph

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
PASSING = ("solved", "overfit")


def run_workflow(suite: Path, report: Path, *options: str) -> None:
    report.unlink(missing_ok=True)
    command = [sys.executable, "-m", "pytest", "--synthesize", "--synth-fresh", "--tb=no"]
    command += [f"--synth-report={report}", *options]
    with report.with_suffix(".log").open("w") as log:
        code = subprocess.run(command, cwd=suite, stdout=log, stderr=log).returncode
    if code > 1:
        sys.exit(f"pytest ended with {code}: see {log.name}")


def run_bare_loop(suite: Path, results: Path, gguf: Path, budget: float) -> None:
    samples = {}
    with closing(Judge(suite)) as judge:
        loop = BareLoop(gguf, judge)
        for path in sorted(suite.glob("humaneval_*.py")):
            samples[path.stem] = [astuple(sample) for sample in loop.solve(path, budget)]
            print(path.stem, samples[path.stem][-1][0], file=sys.stderr)
    results.write_text(json.dumps(samples))


def first_candidate(problem: dict) -> Sample:
    """Return the result of a problem's first reply and its evaluation."""
    passed = problem["attempts"][0]["outcome"] == "passed" and problem["calls"] == 1
    seconds = sum(step["seconds"] for step in problem["steps"][:2])
    return Sample(problem["status"] if passed else "unsolved", seconds)


def whole(problem: dict) -> Sample:
    """The holdout's run is no step, so its time is left out, as for the bare loop."""
    return Sample(problem["status"], sum(step["seconds"] for step in problem["steps"]))


def show(label: str, results: list[Sample]) -> float:
    """Print a row of the table, and return its seconds."""
    passing = sum(result.status in PASSING for result in results)
    holding = sum(result.status == "solved" for result in results)
    seconds = sum(result.seconds for result in results)
    print(f"| {label} | {passing} | {holding} | {seconds:,.0f} |")
    return seconds


def compare(report: Path, bare_results: Path) -> None:
    problems = json.loads(report.read_bytes())["problems"]
    loops = [[Sample(*s) for s in each] for each in json.loads(bare_results.read_bytes()).values()]
    bare = [Sample(each[-1].status, sum(sample.seconds for sample in each)) for each in loops]
    ours = [whole(problem) for problem in problems]

    print(f"\n| {len(ours)} problems | pass HumanEval | hold on HumanEval+ | seconds |")
    print("|---|--:|--:|--:|")
    floor = show("bare loop, first candidate", [samples[0] for samples in loops])
    first = show("workflow, first candidate", [first_candidate(problem) for problem in problems])
    show("bare loop", bare)
    total = show("workflow", ours)
    print(f"\nThe first candidate takes {first / floor:.2f} times the bare loop's time.")
    evaluating = sum(
        s["seconds"] for p in problems for s in p["steps"] if s["agent"] == "evaluator"
    )
    print(f"Evaluation is {evaluating / total:.1%} of the workflow's time.")
    count = sum(result.status in PASSING for result in bare)
    times = sorted(result.seconds for result in ours if result.status in PASSING)
    if 0 < count <= len(times):
        print(f"The workflow has the bare loop's count after {times[count - 1]:.0f} s a problem.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--every", type=int, default=5, help="take every Nth problem, from 0")
    parser.add_argument("--budget", type=float, default=60, help="seconds for each problem")
    parser.add_argument("--workflow", default="search")
    parser.add_argument("--gguf", type=Path, help=f"default: {MODEL}")
    parser.add_argument("--side", choices=("workflow", "bare"), help="default: both")
    options = parser.parse_args()
    out = options.out.resolve()
    suite, report, bare_results = out / "suite", out / "workflow.json", out / "bare.json"
    if not suite.exists():
        importing = ["import", "humaneval-plus", str(options.dataset), "--hide-tests"]
        if code := execugraph([*importing, f"--every={options.every}", f"--out={suite}"]):
            sys.exit(code)
    gguf = (options.gguf or HubModel(MODEL).fetch(BackendOptions())).resolve()

    if options.side != "bare":
        run_workflow(
            *(suite, report, f"--synth-model=llamacpp:{gguf}"),
            *(f"--synth-workflow={options.workflow}", f"--synth-budget={options.budget}"),
        )
    if options.side != "workflow":
        run_bare_loop(suite, bare_results, gguf, options.budget)
    if report.exists() and bare_results.exists():
        compare(report, bare_results)


if __name__ == "__main__":
    main()
