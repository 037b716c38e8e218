"""How often the auditor flags recorded programs that pass HumanEval, wrong ones and right ones.

    python benchmarks/auditing.py HumanEvalPlus.jsonl.gz RECORDED.jsonl --out DIR [--every N]

RECORDED has a `task_id` and a program's `code` on each line. A program is wrong if it passes
HumanEval's tests and fails HumanEval+, which the auditor never sees. Every wrong program is
audited, and every Nth right one. The problem's other recorded programs are its other samples.
One that HumanEval+ cannot judge within the time limit counts as neither.
"""

import argparse
import ast
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections import ChainMap, Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import median
from typing import NamedTuple

from pytest_execugraph import Agent, Candidate, Module, Reply, Target, Turn
from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.runs import Invocation, Selection
from pytest_execugraph.base.settings import SandboxSettings
from pytest_execugraph.cli import main as execugraph
from pytest_execugraph.editing import propose
from pytest_execugraph.evaluator import Evaluator
from pytest_execugraph.sandbox.runner import RunRequest
from pytest_execugraph.workflow.evaluation import fingerprint

# The most programs that are recorded for one problem.
SAMPLES = 3
TIMEOUT = 20


class Program(NamedTuple):
    problem: str
    code: str
    verdict: str  # right, wrong or slow


def pytest_execugraph_agents() -> list[Agent]:
    """This file is also a plugin. Its Generator draws a batch, and hands in the first sample."""

    def generate(turn: Turn) -> Reply:
        first, *_ = (turn.ask_for_code() for _ in range(SAMPLES))
        return first

    return [Agent("generator", "generate", generate)]


def distinct_programs(suite: Path, recorded: Path) -> list[tuple[str, Candidate]]:
    """Return the recorded programs in the order of their problems, each once."""
    found = {}
    for record in map(json.loads, recorded.read_bytes().splitlines()):
        number = int(record["task_id"].partition("/")[2])
        name = f"humaneval_{number}"
        with contextlib.suppress(UnusableReplyError):
            candidate = propose([stub_module(suite, name)], record["code"]).candidate
            found.setdefault((number, fingerprint(candidate.code)), (name, candidate))
    return [found[key] for key in sorted(found, key=lambda key: key[0])]


def judge(suite: Path, programs: list[tuple[str, Candidate]]) -> list[Program]:
    """Return those that pass HumanEval, each with its verdict on HumanEval+."""
    found, ini = [], suite / "pytest.ini"
    invocation = Invocation(root=suite, directory=suite, ini=ini, args=(), sys_path=(str(suite),))
    with contextlib.closing(Evaluator(invocation, SandboxSettings(timeout=TIMEOUT))) as evaluator:
        for name, candidate in programs:
            tests = Selection(tests=(f"test_{name}.py",), holdouts="with")
            run = evaluator.run_once(
                RunRequest(edits=candidate.edits, selection=tests, timeout=TIMEOUT)
            )
            if run.failure is None:
                found.append(Program(name, candidate.code, "right"))
            elif run.test in run.log.holdouts:
                verdict = "slow" if run.failure.outcome == "timeout" else "wrong"
                found.append(Program(name, candidate.code, verdict))
    return found


def stub_module(suite: Path, name: str) -> Module:
    path = suite / f"{name}.py"
    stub = ast.parse(path.read_bytes()).body[-1]
    assert isinstance(stub, ast.FunctionDef)
    return Module(name, path, path.read_bytes(), (Target(name, stub.name, "stub", stub.lineno),))


def in_batches(programs: list[Program]) -> list[list[Program]]:
    """Split programs so that no batch has two for one problem."""
    batches: list[list[Program]] = [[] for _ in range(SAMPLES)]
    for number, program in enumerate(sorted(programs)):
        batches[number % SAMPLES].append(program)
    return [batch for batch in batches if batch]


def audit(suite: Path, every: list[Program], batch: list[Program]) -> dict[Program, dict]:
    """Return the record of each program of a batch, from one run of pytest."""
    lines = []
    for program in batch:
        others = [each for each in every if each.problem == program.problem and each != program]
        for each in (program, *others):
            lines.append(
                json.dumps({"problem": each.problem, "reply": f"```python\n{each.code}```"})
            )
    with tempfile.TemporaryDirectory() as folder:
        replies, report = Path(folder, "replies.jsonl"), Path(folder, "report.json")
        replies.write_text("\n".join(lines))
        command = [sys.executable, "-m", "pytest", "--synthesize", "--synth-with=auditor"]
        command += ["--synth-workflow=one-shot", "--synth-fresh", "-m", "not holdout"]
        command += [f"--synth-model=replay:{replies}", f"--synth-report={report}"]
        command += [f"test_{each.problem}.py" for each in batch]
        environment = os.environ | {
            "PYTHONPATH": str(Path(__file__).resolve().parent),
            "PYTEST_PLUGINS": "pytest_execugraph.plugin,auditing",
        }
        run = subprocess.run(command, cwd=suite, env=environment, capture_output=True, text=True)
        if run.returncode > 1:
            sys.exit(f"pytest ended with {run.returncode}:\n{run.stdout}{run.stderr}")
        records = {each["id"]: each for each in json.loads(report.read_bytes())["problems"]}
    return {program: records[program.problem] for program in batch}


def show(label: str, records: list[dict]) -> None:
    mutants = [bool(each["mutants"] and each["mutants"]["survivors"]) for each in records]
    samples = [any(d["other"] == "another sample" for d in each["differences"]) for each in records]
    either = list(map(max, mutants, samples))
    shares = (f"{sum(f)} ({sum(f) / len(records):.0%})" for f in (mutants, samples, either))
    print(f"| {label} | {len(records)} | {' | '.join(shares)} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dataset", type=Path)
    parser.add_argument("recorded", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="verdicts are kept here for reuse")
    parser.add_argument("--every", type=int, default=5, help="take every Nth right program")
    options = parser.parse_args()
    suite, verdicts = options.out.resolve() / "suite", options.out / "programs.json"
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with ThreadPoolExecutor(SAMPLES) as pool:
        if not verdicts.exists():
            importing = ["import", "humaneval-plus", str(options.dataset), "--out", str(suite)]
            if code := execugraph(importing):
                sys.exit(code)
            programs = distinct_programs(suite, options.recorded)
            shares = [programs[start::SAMPLES] for start in range(SAMPLES)]
            judged = chain.from_iterable(pool.map(partial(judge, suite), shares))
            verdicts.write_text(json.dumps(sorted(judged)))
        every = [Program(*each) for each in json.loads(verdicts.read_bytes())]
        print("Distinct programs that pass HumanEval:", dict(Counter(p.verdict for p in every)))
        wrong = [each for each in every if each.verdict == "wrong"]
        right = [each for each in every if each.verdict == "right"][:: options.every]
        records = dict(ChainMap(*pool.map(partial(audit, suite, every), in_batches(wrong + right))))
    (options.out / "records.json").write_text(json.dumps(list(records.items())))

    print("| programs | audited | a mutant survives | another sample differs | either |")
    print("|---|--:|--:|--:|--:|")
    show("wrong", [records[each] for each in wrong])
    show("right", [records[each] for each in right])
    steps = [step for each in records.values() for step in each["steps"]]
    seconds = [step["seconds"] for step in steps if step["agent"] == "auditor"]
    print(f"\n{len(seconds)} audits: median {median(seconds):.1f} s, longest {max(seconds):.0f} s.")


if __name__ == "__main__":
    main()
