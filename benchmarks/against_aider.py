"""Exercism exercises solved by this plugin and by Aider, with one model on one Ollama server.

execugraph import exercism CLONE --every 7 --hide-tests --out SUITE && rm -r CLONE
python benchmarks/against_aider.py SUITE --server 127.0.0.1:PORT --model NAME --out DIR \\
    --aider-python VENV/bin/python --aider-prompts AIDER/benchmark/prompts.py [--seconds 60]

VENV has `aider-chat`, on Python 3.11 or later, and AIDER is a clone of Aider-AI/aider. The clone of
the exercises is removed because it has their solutions. The server must run on this machine.

The task. Both tools get an exercise's instructions and its starter file. Aider's benchmark does not
show the tests, so they are hidden from the plugin too. After a failure Aider gets all of pytest's
output, as in its polyglot benchmark, whose wording and settings it runs with, in the `whole` edit
format. The plugin runs `retry`, and gives its own feedback.

The rules. The same `Meter` holds both tools to two model calls, one cap on a reply, one window, no
repetition penalty and one limit of seconds. A reply that reaches a limit is handed over as if it
were finished, and is still tested. Each tool keeps its own temperatures. A call that Aider makes
to mend what its linter found is one of its two. Its summaries of the chat are off, since they
would use up a call.

The figures. The clock runs from a tool's first model call until it is done, so start-up is free
and test runs are not. The model is loaded by then, with no earlier prompt in its cache. An exercise
is solved if the files that the tool left pass plain pytest, confined as in the sandbox. Tokens read
are whole prompts, even if a second call finds their start in the cache. A prompt that the server
was still reading when time ran out counts as unread.

The tools take turns. DIR/results.jsonl gets a line for each turn, and a second run goes on from
there. The table counts only the exercises that both have had. DIR also keeps each turn's files,
output and calls. An outage of the server ends the run, and is never a miss.
"""

# Aider's interpreter runs this file too, so what only one side has is imported where it is used.
import argparse
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterator
from dataclasses import asdict, dataclass, replace
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import httpx

SIDES = ("execugraph", "aider")
CALLS = 2
WINDOW = 8192
# For one run of an exercise's tests, on both sides.
TEST_SECONDS = 20
# The plugin turns Ollama's repetition penalty off, and Aider should not suffer from it either.
OPTIONS = {"num_ctx": WINDOW, "repeat_penalty": 1.0}
THIS_FILE = str(Path(__file__).resolve())


@dataclass(frozen=True)
class Rules:
    """What is the same in every turn of a run."""

    model: str
    seconds: float
    reply_tokens: int


@dataclass(frozen=True)
class Turn:
    """One tool's go at one exercise. The paths are absolute."""

    side: str
    exercise: str
    folder: str
    server: str
    rules: Rules
    aider_prompts: str
    # The interpreter that has the plugin, and so can confine a test run.
    python: str

    @property
    def project(self) -> Path:
        """The tool's own copy of the exercise, with the suite's ``pytest.ini`` above it."""
        return Path(self.folder, "project", Path(self.exercise).name)

    @property
    def starter(self) -> Path:
        return self.project / f"{self.project.name.replace('-', '_')}.py"

    @property
    def record(self) -> Path:
        return Path(self.folder, "calls.json")


@dataclass
class Call:
    """One call to the model. ``read`` stays 0 unless the server gets to say it, at the end."""

    messages: list[dict[str, str]]
    reply: str = ""
    read: int = 0
    written: int = 0
    out_of_time: bool = False


def post(server: str, path: str, body: dict[str, Any], seconds: float = 600) -> HTTPResponse:
    """Send a request to the server, and never through a proxy."""
    opener = build_opener(ProxyHandler({}))
    return opener.open(f"http://{server}{path}", json.dumps(body).encode(), seconds)


# In a tool's own process.


class ReplyStream(httpx.SyncByteStream):
    """The body of a response. Closing it hangs up on the server, which then stops writing."""

    def __init__(self, lines: Generator[bytes, None, None]) -> None:
        self._lines = lines

    def __iter__(self) -> Iterator[bytes]:
        return self._lines

    def close(self) -> None:
        self._lines.close()


class Meter:
    """Applies the rules to the chat requests of this process, and records them.

    Both tools reach Ollama through httpx, so that is where it sits.
    """

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._start = 0.0
        self._calls: list[Call] = []
        self._errors: list[str] = []

    @property
    def is_spent(self) -> bool:
        return len(self._calls) >= CALLS or self._seconds_left <= 0 or bool(self._errors)

    @property
    def _seconds_left(self) -> float:
        spent = time.monotonic() - self._start if self._start else 0.0
        return self._turn.rules.seconds - spent

    def install(self) -> None:
        """Take over the chat requests, and refuse connections to anything but the server."""
        send = httpx.HTTPTransport.handle_request

        def handle(transport: httpx.HTTPTransport, request: httpx.Request) -> httpx.Response:
            body = json.loads(request.read()) if request.url.path == "/api/chat" else None
            if body is None or body.get("_debug_render_only"):
                return send(transport, request)
            return httpx.Response(200, stream=ReplyStream(self._answer(body)))

        httpx.HTTPTransport.handle_request = handle
        sys.addaudithook(self._refuse_other_hosts)

    def save(self) -> None:
        """Stop the clock, and leave the record for the main process."""
        seconds = self._turn.rules.seconds - self._seconds_left
        calls = [asdict(call) for call in self._calls]
        record = {"seconds": seconds, "calls": calls, "errors": self._errors}
        self._turn.record.write_text(json.dumps(record, indent=1))

    def _refuse_other_hosts(self, event: str, arguments: tuple[Any, ...]) -> None:
        # HTTP clients resolve an address before they connect, even a numeric one.
        if event != "socket.getaddrinfo":
            return
        if (address := f"{arguments[0]}:{arguments[1]}") != self._turn.server:
            self._errors.append(f"it tried to reach {address}")
            raise PermissionError(f"{address} is not the model's server")

    def _answer(self, body: dict[str, Any]) -> Generator[bytes, None, None]:
        """Yield the lines of a reply that always ends as a finished one, and may be empty."""

        def line(text: str, **fields: object) -> bytes:
            message = {"role": "assistant", "content": text}
            return (
                f"{json.dumps({'model': body['model'], 'message': message, **fields})}\n".encode()
            )

        if not self.is_spent:
            self._start = self._start or time.monotonic()
            self._calls.append(call := Call(body["messages"]))
            try:
                for text in self._ask(body, call):
                    yield line(text, done=False)
            except TimeoutError:
                call.out_of_time = True
            except (OSError, HTTPException) as error:
                self._errors.append(f"the server failed: {error!r}")
        yield line("", done=True, done_reason="stop")

    def _ask(self, body: dict[str, Any], call: Call) -> Iterator[str]:
        """Yield the server's tokens. Raise TimeoutError when the turn's time is up."""
        options = body["options"] | OPTIONS | {"num_predict": self._turn.rules.reply_tokens}
        body = body | {"options": options, "stream": True}
        with post(self._turn.server, "/api/chat", body, max(self._seconds_left, 0.01)) as response:
            for chunk in map(json.loads, response):
                if "error" in chunk:
                    raise ConnectionError(chunk["error"])
                if self._seconds_left <= 0:
                    raise TimeoutError
                call.read = chunk.get("prompt_eval_count", 0)
                if text := chunk["message"]["content"]:
                    call.reply += text
                    call.written += 1
                    yield text


def run_execugraph(turn: Turn) -> None:
    import pytest

    options = ["--synthesize", "--synth-write", f"--synth-model=ollama:{turn.rules.model}"]
    options += ["--synth-workflow=retry", f"--synth-retries={CALLS - 1}"]
    options += [f"--synth-budget={turn.rules.seconds}", f"--synth-timeout={TEST_SECONDS}"]
    options += [f"--synth-report={turn.folder}/report.json", "--tb=no", "-q"]
    if (code := pytest.main(options)) > pytest.ExitCode.TESTS_FAILED:
        sys.exit(code)


def run_aider(turn: Turn, meter: Meter) -> None:
    """Drive Aider as its benchmark does, without the command line.

    Analytics, the check for updates and the release notes all start from there, and so stay off.
    """
    from aider.coders import Coder
    from aider.io import InputOutput
    from aider.models import Model, model_info_manager

    # Aider downloads a list of models unless it has been told of this one.
    name = f"ollama_chat/{turn.rules.model}"
    model_info_manager.local_model_metadata[name] = {
        "litellm_provider": "ollama_chat",
        "mode": "chat",
        "max_input_tokens": WINDOW,
        "max_output_tokens": turn.rules.reply_tokens,
    }
    model = Model(name)
    model.max_chat_history_tokens = sys.maxsize
    io = InputOutput(pretty=False, yes=True, fancy_input=False)
    settings = {"use_git": False, "suggest_shell_commands": False, "detect_urls": False}
    coder = Coder.create(model, "whole", io, fnames=[turn.starter], stream=True, **settings)
    coder.get_file_mentions = lambda text: set()
    # A reply can name any path as its file, and every question is answered with yes.
    may_edit = coder.allowed_to_edit
    coder.allowed_to_edit = lambda path: (
        Path(coder.abs_root_path(path)).is_relative_to(turn.project) and may_edit(path)
    )

    wording = runpy.run_path(turn.aider_prompts)
    message = (turn.project / "instructions.md").read_text("utf-8")
    message += wording["instructions_addendum"].format(file_list=turn.starter.name)
    while True:
        coder.run(with_message=message, preproc=False)
        passed, output = run_tests(turn)
        if passed or meter.is_spent:
            return
        message = output + wording["test_failures"].format(file_list=turn.starter.name)


def take_turn(fields: dict[str, Any]) -> None:
    turn = Turn(**fields | {"rules": Rules(**fields["rules"])})
    meter = Meter(turn)
    meter.install()
    if turn.side == "aider":
        run_aider(turn, meter)
    else:
        run_execugraph(turn)
    meter.save()


# The tests, which run code that a model wrote.


def run_tests(turn: Turn) -> tuple[bool, str]:
    """Return whether the project passes the exercise's tests, and what pytest printed."""
    for original in Path(turn.exercise).glob("test_*.py"):
        shutil.copy(original, turn.project)
    with tempfile.TemporaryDirectory() as scratch:
        # The plugins that happen to be installed would slow the run, and lengthen its output.
        variables = {"HOME": scratch, "TMPDIR": scratch, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        try:
            run = subprocess.run(
                [turn.python, "-I", THIS_FILE, "--confined-pytest", scratch],
                cwd=turn.project,
                env=variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TEST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return False, "The tests timed out."
    # Like Aider's benchmark, leave out what differs from run to run.
    output = run.stdout.decode(errors="replace").replace(f"{turn.project.parent}/", "")
    if "test session starts" not in output:
        sys.exit(f"pytest did not start: {run.stderr.decode(errors='replace')}")
    return run.returncode == 0, re.sub(r" in [\d.]+s\b", "", output)


def confined_pytest(scratch: Path) -> int:
    """Run plain pytest in the working directory, under the sandbox's confinement."""
    import pytest

    from pytest_execugraph.base.runs import Invocation
    from pytest_execugraph.base.settings import SandboxSettings
    from pytest_execugraph.sandbox import detect_confinement
    from pytest_execugraph.sandbox.confinement.enforce import enforce
    from pytest_execugraph.sandbox.confinement.rules import rules_for
    from pytest_execugraph.sandbox.protocol.job import ScratchFolder

    here, settings = Path.cwd(), SandboxSettings()
    invocation = Invocation(root=here, directory=here, ini=None, args=(), sys_path=())
    rules = rules_for(invocation, settings, detect_confinement(settings).level)
    enforce(replace(rules, writable=[str(scratch)]), ScratchFolder(scratch), TEST_SECONDS)
    # The suite's ini file and marker are the plugin's, which is not loaded here.
    options = ["-c", os.devnull, "--rootdir=.", "-p", "no:cacheprovider", "--disable-warnings"]
    return pytest.main(options)


# In the main process.


class Server:
    """The model on the Ollama server, outside any turn's clock."""

    def __init__(self, address: str, model: str) -> None:
        from llama_cpp import Llama

        self._address = address
        self._model = model
        # Ollama has no way to count tokens, but it says where the model's file is.
        gguf = re.findall(r"^FROM (.+)", self._request("/api/show")["modelfile"], re.MULTILINE)[0]
        self._vocabulary = Llama(gguf, vocab_only=True, verbose=False)

    def reset(self) -> None:
        """Return once the model is loaded and idle, with nothing of use in its cache."""
        messages = [{"role": "user", "content": "Hello"}]
        self._request("/api/chat", messages=messages, options=OPTIONS | {"num_predict": 1})

    def unload(self) -> None:
        """End the reading of a prompt. After a hang-up the server would go on, for minutes."""
        self._request("/api/generate", keep_alive=0)
        time.sleep(1)  # It answers first, and unloads afterwards.

    def count_tokens(self, messages: list[dict[str, str]]) -> int:
        """Return the length of the prompt that the server makes of these messages."""
        answer = self._request(
            "/api/chat", messages=messages, options=OPTIONS, _debug_render_only=True
        )
        prompt = answer["_debug_info"]["rendered_template"]
        return min(len(self._vocabulary.tokenize(prompt.encode(), special=True)), WINDOW)

    def _request(self, path: str, **fields: object) -> dict[str, Any]:
        try:
            with post(self._address, path, {"model": self._model, "stream": False} | fields) as got:
                return json.load(got)
        except (OSError, HTTPException) as error:
            sys.exit(f"Ollama at {self._address} does not serve {self._model}: {error}")


def run_tool(turn: Turn, python: str) -> dict[str, Any]:
    """Run a tool on a fresh copy of the exercise, and return its meter's record."""
    shutil.rmtree(turn.folder, ignore_errors=True)
    shutil.copytree(turn.exercise, turn.project)
    shutil.copy(Path(turn.exercise).parent / "pytest.ini", turn.project.parent)
    (home := Path(turn.folder, "home")).mkdir()
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": turn.server,
        "OLLAMA_API_BASE": f"http://{turn.server}",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        # Aider offers to open the links in an error, and would take its own yes for an answer.
        "BROWSER": "true",
        # Aider's linter runs in the project, and must not import what the model wrote there.
        "PYTHONSAFEPATH": "1",
    }
    command = [python, "-I", THIS_FILE, "--turn", json.dumps(asdict(turn))]
    with Path(turn.folder, "output.log").open("w") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        code = subprocess.run(command, cwd=turn.project.parent, env=variables, **streams).returncode
    if code:
        sys.exit(f"{turn.side} ended with {code}: see {log.name}")
    record = json.loads(turn.record.read_text())
    if record["errors"] or not record["calls"]:
        cause = "; ".join(record["errors"]) or "it made no call"
        sys.exit(f"The turn of {turn.side} does not count, since {cause}: see {log.name}")
    return record


def measure(turn: Turn, python: str, server: Server) -> dict[str, Any]:
    """Give a tool its turn, and return the line for the results."""
    server.reset()
    record = run_tool(turn, python)
    calls = [Call(**fields) for fields in record["calls"]]
    read = unread = 0
    for call in calls:
        if call.out_of_time and not call.written:
            server.unload()
            unread += server.count_tokens(call.messages)
        else:
            read += call.read or server.count_tokens(call.messages)
    return {
        "exercise": turn.project.name.removeprefix("exercism-"),
        "side": turn.side,
        "rules": asdict(turn.rules),
        "solved": run_tests(turn)[0],
        "seconds": round(record["seconds"], 1),
        "calls": len(calls),
        "out_of_time": any(call.out_of_time for call in calls),
        "read": read,
        "unread": unread,
        "written": sum(call.written for call in calls),
    }


def show(results: list[dict[str, Any]]) -> None:
    """Print a Markdown table of the exercises that both tools have had, and one of the totals."""
    rows = {(row["exercise"], row["side"]): row for row in results}
    names = sorted({name for name, _ in rows if all((name, side) in rows for side in SIDES)})
    print("\n| exercise |", *(f"{side} | seconds | read | written |" for side in SIDES))
    print("|---|" + "---|--:|--:|--:|" * len(SIDES))
    for name in names:
        cells = [name]
        for side in SIDES:
            row = rows[name, side]
            failure = "out of time" if row["out_of_time"] else "failed"
            cells.append("solved" if row["solved"] else failure)
            cells += [f"{row[key]:,.0f}" for key in ("seconds", "read", "written")]
        print(f"| {' | '.join(cells)} |")

    columns = {"solved": "solved", "out_of_time": "cut off", "seconds": "seconds", "calls": "calls"}
    columns |= {"read": "tokens read", "unread": "unread", "written": "written"}
    print(f"\n| {len(names)} exercises | {' | '.join(columns.values())} |")
    print("|---|" + "--:|" * len(columns))
    for side in SIDES:
        totals = [f"{sum(rows[name, side][key] for name in names):,.0f}" for key in columns]
        print(f"| {side} | {' | '.join(totals)} |")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suite", type=Path)
    parser.add_argument("--server", required=True, help="127.0.0.1:PORT")
    parser.add_argument("--model", required=True, help="its name on the server")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--aider-python", type=Path, required=True)
    parser.add_argument("--aider-prompts", type=Path, required=True)
    parser.add_argument("--seconds", type=float, default=60, help="for each exercise and tool")
    parser.add_argument("--reply-tokens", type=int, default=1024, help="the cap on one reply")
    options = parser.parse_args()
    if not re.fullmatch(r"127\.0\.0\.1:\d+", options.server):
        parser.error("--server must be 127.0.0.1:PORT")
    if options.seconds <= 0 or options.reply_tokens <= 0:
        parser.error("--seconds and --reply-tokens must be above 0")
    for path in (options.aider_python, options.aider_prompts):
        if not path.is_file():
            parser.error(f"there is no file {path}")
    tests = [path.read_text("utf-8") for path in options.suite.glob("exercism-*/test_*.py")]
    if not any("show_tests=False" in text for text in tests):
        parser.error(f"{options.suite} has no Exercism exercises imported with --hide-tests")
    return options


def main() -> None:
    options = parse_options()
    rules = Rules(options.model, options.seconds, options.reply_tokens)
    out = options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    (journal := out / "results.jsonl").touch()
    results = [json.loads(line) for line in journal.read_text().splitlines()]
    if other := [row["rules"] for row in results if row["rules"] != asdict(rules)]:
        sys.exit(f"{out} has results for {other[0]}. Use those options, or another --out.")
    done = {(f"exercism-{row['exercise']}", row["side"]) for row in results}

    server = Server(options.server, options.model)
    # Not resolved, since a link to an interpreter would lead out of its environment.
    pythons = {"execugraph": sys.executable, "aider": str(options.aider_python.absolute())}
    prompts = str(options.aider_prompts.resolve())
    for exercise in sorted(options.suite.resolve().glob("exercism-*")):
        for side in SIDES:
            if (exercise.name, side) in done:
                continue
            folder = str(out / side / exercise.name)
            turn = Turn(side, str(exercise), folder, options.server, rules, prompts, sys.executable)
            results.append(row := measure(turn, pythons[side], server))
            with journal.open("a") as file:
                print(json.dumps(row), file=file)
            outcome = "solved" if row["solved"] else "unsolved"
            print(f"{row['exercise']}, {side}: {outcome}, {row['seconds']} s", file=sys.stderr)
    show(results)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--turn", fields]:
            take_turn(json.loads(fields))
        case ["--confined-pytest", scratch]:
            sys.exit(confined_pytest(Path(scratch)))
        case _:
            main()
