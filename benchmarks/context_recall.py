"""How many of the project's names that a true body uses are in the prompt for its stub.

python benchmarks/context_recall.py LIBRARY... [--count 40] [--seed 0] [--misses]

A LIBRARY is a source folder with its tests, as for replay_library.py, and is never changed. One
body at a time is blanked in a copy, and its prompt is made with the tests that call it. No model
runs: tokens are estimated as they are for a server, which errs high.

The module's imports stay. The figures in docs/benchmarks.md sum up these runs, in percent. The
ranking was adjusted after a look at the misses in tomlkit and tinydb.

    library              names   700 tokens   8k, speed unknown   8k, fast   32k, fast
    tomlkit 0.15.3         123         56.1                87.0       95.1         100
    itsdangerous 2.2.0      74         70.3                 100        100         100
    toolz 1.2.0             34         64.7                 100        100         100
    simpy 4.1.2             67         59.7                91.0        100         100
    voluptuous 0.16.0       64         85.9                96.9       96.9        98.4
    tinydb 4.9.0            55         69.1                 100        100         100
    schema 0.7.8           108         50.9                99.1       99.1         100
"""

import argparse
import ast
import builtins
import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

import pytest
from blanking import blank, bodies
from replay_library import module_name, source_files
from replay_scratch import UNWANTED

from pytest_execugraph.base.problem import Problem, Target
from pytest_execugraph.base.runs import Selection
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.discovery import CollectedTest, DiscoveredProblem, StaticScan
from pytest_execugraph.prompts import PromptContext
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.source.project import ProjectIndex, ProjectLayout
from pytest_execugraph.testing import ScriptedBackend
from pytest_execugraph.workflow.generation.allowance import LEAST_TOKENS

# The reply, the instruction and the chat template take this much of a window.
RESERVED_TOKENS = 1_200
# The window, and the tokens that the project may take in it.
SIZES = {
    "slow model": (8_192, LEAST_TOKENS),
    "8k, speed unknown": (8_192, 4_096),
    "8k": (8_192, 8_192),
    "32k": (32_768, 32_768),
}
# A project may define these too, but a body that uses one mostly means Python's.
PYTHONS_OWN = {*vars(builtins), *dir(str), *dir(list), *dir(dict), *dir(set), *dir(Exception)}


class CallRecorder:
    """A pytest plugin that notes which tests call each function, by its file and first line."""

    def __init__(self):
        self.cases, self.callers = [], defaultdict(list)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        if not isinstance(item, pytest.Function):
            return (yield)
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        conftests = (folder / "conftest.py" for folder in item.path.parents)
        case = CollectedTest(
            id=item.nodeid,
            path=item.path,
            function=(*classes, item.originalname),
            fixtures=tuple(item.fixturenames),
            plugins=tuple(filter(Path.is_file, conftests)),
        )
        self.cases.append(case)
        called = set()
        sys.setprofile(lambda frame, event, argument: called.add(frame.f_code))
        try:
            return (yield)
        finally:
            sys.setprofile(None)
            for code in called:
                self.callers[Path(code.co_filename), code.co_firstlineno].append(case)


def defined_names(tree: ast.Module) -> set[str]:
    """Return the functions, classes, constants, fields and attributes that a module defines."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(node.attr)
        for statement in node.body if isinstance(node, ast.Module | ast.ClassDef) else ():
            if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                names.add(statement.name)
            elif isinstance(statement, ast.Assign | ast.AnnAssign):
                parts = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
                names |= {each.id for each in parts if isinstance(each.ctx, ast.Store)}
    return names


def used_names(source: bytes, line: int) -> set[str]:
    """Return the names and attributes that the body of the function at a line reads."""
    for function in ast.walk(ast.parse(source)):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            first = min(each.lineno for each in [function, *function.decorator_list])
            if first == line:
                break
    local = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    names, attributes = set(), set()
    for node in (node for statement in function.body for node in ast.walk(statement)):
        if isinstance(node, ast.Name):
            (names if isinstance(node.ctx, ast.Load) else local).add(node.id)
        elif isinstance(node, ast.Attribute):
            attributes.add(node.attr)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            local.add(node.name)
    return (names - local) | attributes


def prompt_context(root: Path, module: str, name: str, cases: list[CollectedTest]):
    """Return the context for one stub, or None if the plugin does not take it for one."""
    scan = StaticScan(ProjectIndex(ProjectLayout(root=root)), cases, [module])
    targets: list[Target] = [stub.target for stub in scan.stubs.values()]
    targets = [each for each in targets if (each.module, each.name) == (module, name)]
    if not targets:
        return None
    discovered = DiscoveredProblem(
        problem=Problem(module, tuple(scan.modules(targets)), tuple(case.id for case in cases)),
        needs={},
        examples=tuple(cases),
        hidden=(),
        needing=tuple(cases),
        visible=Selection(tests=()),
        holdout=None,
        optional=(),
        vacuous=(),
    )
    facts = ProblemFacts(scan, discovered, lambda target: False, {}, {})
    return PromptContext(facts, nullcontext, Settings())


def measure(library: Path, options: argparse.Namespace) -> Counter:
    """Return the counts of bodies, of names, and of those found at each size."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(shutil.copytree(library, Path(folder, "project"), ignore=UNWANTED)).resolve()
        os.chdir(root)
        sys.path[:0] = [str(root / "src"), str(root)]
        recorder = CallRecorder()
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        with Path(folder, "pytest.log").open("w") as log, redirect_stdout(log):
            pytest.main(["-o", "addopts=", "--continue-on-collection-errors"], [recorder])
        sources = {path: (root / path).read_bytes() for path in source_files(root, [])}
        defined = set().union(*(defined_names(ast.parse(each)) for each in sources.values()))
        called = []
        for path, source in sources.items():
            for body in bodies(source):
                cases = recorder.callers[root / path, body.line]
                if cases and not (body.empty or body.inner or "#" in body.name):
                    called.append((path, body, cases))
        chosen = random.Random(options.seed).sample(called, min(options.count, len(called)))

        counts: Counter = Counter()
        count_tokens = ScriptedBackend().count_tokens
        for path, body, cases in chosen:
            (root / path).write_bytes(
                blank(sources[path], {body.name}, "raise NotImplementedError")
            )
            if context := prompt_context(root, module_name(path), body.name, cases):
                needed = used_names(sources[path], body.line) & defined - PYTHONS_OWN
                counts.update(bodies=1, names=len(needed))
                for size, (window, tokens) in SIZES.items():
                    room = window - RESERVED_TOKENS
                    prompt = context.render(room, count_tokens, lambda _, tokens=tokens: tokens)
                    missed = needed - set(re.findall(r"\w+", prompt))
                    counts[size] += len(needed) - len(missed)
                    if missed and options.misses and size != "slow model":
                        print(f"{size}: {path}:{body.name} lacks {sorted(missed)}", file=sys.stderr)
            (root / path).write_bytes(sources[path])
        return counts


def row(name: str, counts: Counter) -> str:
    shares = [f"{counts[size] / max(counts['names'], 1):.1%}" for size in SIZES]
    return f"| {name} | {counts['bodies']} | {counts['names']} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("libraries", type=Path, nargs="+", metavar="LIBRARY")
    parser.add_argument("--count", type=int, default=40, help="bodies from each library")
    parser.add_argument("--seed", type=int, default=0, help="for the choice of those bodies")
    parser.add_argument("--misses", action="store_true", help="list the names that are left out")
    options = parser.parse_args()
    print(f"| library | bodies | names | {' | '.join(SIZES)} |\n|---|{'--:|' * (len(SIZES) + 2)}")
    total: Counter = Counter()
    for library in options.libraries:
        # A process of its own, since the library and its tests are imported.
        with ProcessPoolExecutor(1) as process:
            counts = process.submit(measure, library.resolve(), options).result()
        print(row(library.name, counts), flush=True)
        total += counts
    print(row("all", total))


if __name__ == "__main__":
    main()
