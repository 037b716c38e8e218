"""The commands and their arguments."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.cli import commands

_OUT = "a .json, .md or .html file to write"
_KINDS = "humaneval, mbpp, either with -plus, apps, bigcodebench, exercism or quixbugs"
_DATASET = "JSON or JSON Lines, gzipped or not; for exercism and quixbugs, the folder of a checkout"
_ONLY = "keep just these problems, such as HumanEval/12 or two-fer; repeatable"
_EVERY = "keep the first problem and every Nth after it"
_REPEATABLE: dict[str, Any] = {"action": "append", "default": []}


class _RaisingParser(ArgumentParser):
    """Raises UsageError where argparse would exit with 2, which here means an interruption."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See {self.prog} --help")


def parse(argv: Sequence[str]) -> Namespace:
    """Parse a command line. In the result, ``run`` is the command's function."""
    parser = _build_parser()
    arguments, rest = parser.parse_known_args(argv or ["--help"])
    # Only rescore takes further arguments, which it hands on to pytest.
    if rest and arguments.run is not commands.rescore:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    arguments.pytest_args = [word for word in rest if word != "--"]
    return arguments


def _build_parser() -> ArgumentParser:
    parser = _RaisingParser(prog="execugraph", description="The companion of pytest --synthesize.")
    choices = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, run: Callable[[Namespace], int | None], text: str) -> ArgumentParser:
        added = choices.add_parser(name, help=text, description=text, allow_abbrev=False)
        added.set_defaults(run=run)
        return added

    sub = command("doctor", commands.doctor, "check the sandbox, the models and the plugins")
    sub.add_argument("path", nargs="?", metavar="PATH", help="a project or a folder of tests")

    sub = command("graph", commands.graph, "show a workflow's graph")
    sub.add_argument("workflow", metavar="WORKFLOW")
    sub.add_argument("--with", dest="with_", metavar="AGENT", help="add an agent", **_REPEATABLE)
    sub.add_argument("--without", metavar="AGENT", help="drop an agent", **_REPEATABLE)

    sub = command("import", commands.import_, "write a public benchmark as a pytest suite")
    sub.add_argument("kind", metavar="KIND", help=_KINDS)
    sub.add_argument("file", metavar="FILE", type=Path, help=_DATASET)
    sub.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder to write")
    sub.add_argument("--hide-tests", action="store_true", help="keep test code out of prompts")
    sub.add_argument("--difficulty", metavar="LEVEL", help="for apps; repeatable", **_REPEATABLE)
    sub.add_argument("--only", metavar="NAME[,NAME]", help=_ONLY, **_REPEATABLE)
    sub.add_argument("--every", metavar="N", type=int, default=1, help=_EVERY)

    sub = command("grid", commands.grid, "run a grid of settings, or resume it, and compare them")
    sub.add_argument("file", metavar="FILE.toml", type=Path)
    sub.add_argument("--out", metavar="DIR", type=Path, help="the folder for the cells' reports")

    sub = command("compare", commands.compare, "compare runs with a first one, problem by problem")
    sub.add_argument("base", metavar="A.json", type=Path, help="the run to compare against")
    sub.add_argument("others", metavar="B.json", type=Path, nargs="+", help="shown as B minus A")

    sub = command("rescore", commands.rescore, "judge a report's candidates by today's tests")
    sub.usage = "%(prog)s REPORT.json [--out PATH] [pytest arguments]"
    sub.add_argument("report", metavar="REPORT.json", type=Path)
    sub.add_argument("--out", metavar="PATH", type=Path, help=_OUT)

    sub = command("report", commands.report, "render a stored report again")
    sub.add_argument("report", metavar="REPORT.json", type=Path)
    sub.add_argument("--out", metavar="PATH", type=Path, help=f"{_OUT} (default: show Markdown)")
    return parser
