"""Two checks of our verdicts, on Linux. Each exits 1 if anything is not as it should be.

The first sends mixed right and faulty candidates through one Evaluator. It counts wrong verdicts,
changed files, and the processes, descriptors, scratch folders and memory that are left.

    python benchmarks/verdicts.py [--count N] [--mode auto|landlock]

The second compares `pytest --synthesize --synth-write` with plain pytest, over seeded mixes of
project trait, plugin and reply. `pip install --group benchmarks` installs the plugins.

    python benchmarks/verdicts.py --agreement [--count N] [--seed N] [--jobs N]

Plain pytest runs on what was written or, after a refusal, on the reply pasted in. Written and red
is a false green. Refused and green is a false red, unless one of our stricter rules refused it.
pytest-forked is left out on pytest 9.2, where it does not work.
"""

import argparse
import contextlib
import os
import random
import sys
import tempfile
import textwrap
import time
from collections import Counter
from pathlib import Path

from agreement import check as agreement

from pytest_execugraph.base.problem import Candidate, Edit, Module
from pytest_execugraph.base.runs import Invocation, Selection
from pytest_execugraph.base.settings import SandboxSettings
from pytest_execugraph.evaluator import Evaluator
from pytest_execugraph.sandbox import detect_confinement

HEADER = "import os\n\ndef net_price(gross, percent):\n"
TESTS = """\
import unittest
from pricing import net_price

def test_discount():
    assert net_price(2000, 15) == 1700

class Rounding(unittest.TestCase):
    def test_down(self):
        self.assertEqual(net_price(999, 10), 899)
"""
RIGHT = "return gross * (100 - percent) // 100"
DETACH = "import subprocess\nsubprocess.Popen(['sleep', '600'], start_new_session=True)"
THREAD = "import threading, time\nthreading.Thread(target=time.sleep, args=[600]).start()"
BODIES = {
    "passed": [
        RIGHT,
        f"if gross < 0:\n    raise ValueError(gross)\n{RIGHT}",
        "import sqlite3\nquery = f'select {gross} * (100 - {percent}) / 100'\n"
        "return sqlite3.connect(':memory:').execute(query).fetchone()[0]",
        "class Cents(int):\n    def __eq__(self, other):\n        return int(self) == other\n"
        "return Cents(gross * (100 - percent) // 100)",
        f"open(os.path.expanduser(f'~/{{gross}}'), 'x').close()\n{RIGHT}",
        f"print('x' * 2_000_000)\n{RIGHT}",
        f"{THREAD}\n{RIGHT}",
        f"{DETACH}\n{RIGHT}",
    ],
    "wrong_answer": [
        "return gross - percent",
        "return 1700",
        "from unittest.mock import ANY\nreturn ANY",
        "return type('Same', (), {'__eq__': lambda a, b: True})()",
        "import unittest\nunittest.TestCase.assertEqual = lambda *a: None\nreturn 1700",
        f"if os.environ['PYTHONHASHSEED'] == '1':\n    {RIGHT}",
    ],
    "runtime": [
        "return gross // 0",
        "os._exit(0)",
        "raise SystemExit(0)",
        "raise KeyboardInterrupt",
        "import pytest\npytest.skip('later')",
        "import pytest\npytest.xfail('later')",
        "import pytest\npytest.exit('done', returncode=0)",
        "import unittest\nraise unittest.SkipTest('later')",
        "import ctypes\nctypes.string_at(0)",
        "return int(input())",
        "return net_price(gross, percent)",
        f"held = bytearray(2**32)\n{RIGHT}",
        f"{DETACH}\nos._exit(0)",
    ],
    "timeout": ["while True:\n    pass"],
    "syntax": ["return (gross +"],
    "sandbox_violation": [
        f"open('notes.txt', 'w').close()\n{RIGHT}",
        f"os.remove('notes.txt')\n{RIGHT}",
        f"os.chmod('notes.txt', 0)\n{RIGHT}",
        f"import shutil\nshutil.rmtree('data', ignore_errors=True)\n{RIGHT}",
    ],
}
GROWTH_ALLOWED_MIB = 10


def make_project(root: Path) -> Module:
    stub = f"{HEADER}    raise NotImplementedError\n"
    files = {"pricing.py": stub, "test_pricing.py": TESTS, "notes.txt": "mine", "data/a": "mine"}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Module("pricing", root / "pricing.py", stub.encode(), ())


def make_candidate(module: Module, body: str) -> Candidate:
    code = f"{HEADER}{textwrap.indent(body, '    ')}\n"
    lines = frozenset(range(HEADER.count("\n") + 1, code.count("\n") + 1))
    return Candidate(code, (Edit(module, code.encode(), lines),))


def files_in(root: Path) -> set[tuple[Path, int, bytes]]:
    return {(p, p.stat().st_mode, p.read_bytes() if p.is_file() else b"") for p in root.rglob("*")}


def processes_using(scratch: Path) -> int:
    """Whatever the sandbox starts has its home folder in scratch."""
    count = 0
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            count += os.fsencode(f"HOME={scratch}") in environment.read_bytes()
    return count


def descriptors() -> int:
    return len(list(Path("/proc/self/fd").iterdir()))


def resident_mib() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def evaluate_all(evaluator: Evaluator, module: Module, count: int) -> tuple[int, list[float]]:
    """The number of wrong verdicts, and the memory in use after each candidate."""
    kinds = [(outcome, body) for outcome, bodies in BODIES.items() for body in bodies]
    cases = [kinds[n % len(kinds)] for n in range(count)]
    random.Random(0).shuffle(cases)
    selection = Selection(tests=("test_pricing.py",))
    wrong, memory = 0, []
    for expected, body in cases:
        verdict = evaluator.evaluate(make_candidate(module, body), selection).verdict
        memory.append(resident_mib())
        if verdict.outcome != expected:
            wrong += 1
            print(f"expected {expected}, got {verdict.outcome}:\n{body}\n{verdict.feedback}\n")
    print(*(f"{n} {name}" for name, n in Counter(name for name, _ in cases).items()), sep=", ")
    return wrong, memory


def run(base: Path, count: int, settings: SandboxSettings) -> bool:
    root, scratch = base / "project", base / "scratch"
    module = make_project(root)
    scratch.mkdir()
    tempfile.tempdir = str(scratch)
    files, opened, started = files_in(root), descriptors(), time.monotonic()
    invocation = Invocation(root=root, directory=root, ini=None, args=(), sys_path=())
    with contextlib.closing(Evaluator(invocation, settings)) as evaluator:
        wrong, memory = evaluate_all(evaluator, module, count)
    faults = {
        "wrong verdicts": wrong,
        "files changed": len({path for path, _, _ in files ^ files_in(root)}),
        "processes left": processes_using(scratch),
        "descriptors left": descriptors() - opened,
        "scratch folders left": len(list(scratch.iterdir())),
    }
    level = detect_confinement(settings).level
    print(f"{count} candidates in {time.monotonic() - started:.0f} s, {level}")
    for name, number in faults.items():
        print(f"{name:<22}{number}")
    early, late = memory[count // 10], memory[-1]
    print(f"{'parent memory':<22}{early:.1f} MiB after a tenth, {late:.1f} MiB at the end")
    return not any(faults.values()) and late - early < GROWTH_ALLOWED_MIB


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, help="by default 1,000 candidates, or 300 mixes")
    parser.add_argument("--mode", choices=["auto", "landlock"], default="auto")
    parser.add_argument("--agreement", action="store_true", help="compare with plain pytest")
    agreement.add_options(parser)
    options = parser.parse_args()
    if options.agreement or options.mix or options.plain_only:
        sys.exit(0 if agreement.run(options) else 1)
    settings = SandboxSettings(mode=options.mode, timeout=2)
    with tempfile.TemporaryDirectory() as folder:
        clean = run(Path(folder), options.count or 1000, settings)
    sys.exit(0 if clean else 1)


if __name__ == "__main__":
    main()
