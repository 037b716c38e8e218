"""``replay:FILE.jsonl`` and ``replay:FOLDER``: recorded replies in place of a model."""

import codecs
import hashlib
import json
import os
from collections import deque
from collections.abc import Callable
from importlib.util import decode_source
from pathlib import Path

from pytest_execugraph import BackendError, UsageError
from pytest_execugraph.base import limits
from pytest_execugraph.base.backend import Backend, BackendOptions, ModelInfo, Reply, Request

_RECORD = '{"problem": ID, "reply": TEXT}'
# No prompt is read, so none is too long.
_WINDOW = 10**9


class ReplayBackend(Backend):
    """Gives the Generator a problem's replies in order, and the last again when they run out.

    A record names its problem by the id, or by the file of a failing test. The file suits a fix,
    whose id is that of its first suspect until it is solved. Other agents, and problems without a
    record, get an empty reply.
    """

    scheme = "replay"

    def __init__(self, name: str, options: BackendOptions) -> None:
        if not name:
            raise UsageError("'replay:' names no file. Write replay:FILE.jsonl or replay:FOLDER")
        super().__init__(name, options)
        # Tests may change the working directory before the first reply is needed.
        self._path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111
        self._replies: dict[str, deque[str]] = {}

    def open(self) -> ModelInfo:
        try:
            records = _read_folder(self._path) if self._path.is_dir() else _read_lines(self._path)
        except OSError as error:
            raise BackendError(
                f"Cannot read replies from {error.filename or self._path}: {error.strerror}. "
                "Give replay: a .jsonl file or a folder."
            ) from None
        digest = hashlib.sha256()
        for problem, reply in records:
            digest.update(json.dumps([problem, reply]).encode())
            self._replies.setdefault(problem, deque()).append(reply)
        return ModelInfo(context_tokens=_WINDOW, digest=digest.hexdigest())

    def complete(self, request: Request, more: Callable[[str], bool]) -> Reply:
        names = [request.problem, *(test.partition("::")[0] for test in request.tests)]
        replies = next((self._replies[name] for name in names if name in self._replies), None)
        if request.agent != "generator" or not replies:
            return Reply("")
        return Reply(replies.popleft() if len(replies) > 1 else replies[0])

    @classmethod
    def diagnose(cls) -> str:
        return f"ready: it needs only a file with lines of {_RECORD}, or a folder of ID.py files"


def _read_lines(path: Path) -> list[tuple[str, str]]:
    """Return the problem id and the reply of each line of a JSON Lines file."""
    data = _read(path, limits.REPORT_BYTES)
    records = []
    # Not splitlines(), which also splits at separators that JSON allows inside a string.
    for number, line in enumerate(data.split(b"\n"), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line.decode())
        except (ValueError, RecursionError):
            record = None
        match record:
            case {"problem": str(problem), "reply": str(reply)}:
                records.append((problem, reply))
            case _:
                fault = "is not JSON in UTF-8" if record is None else "is not a record of two texts"
                raise BackendError(f"{path}, line {number}, {fault}. Write it as {_RECORD}.")
    return records


def _read_folder(folder: Path) -> list[tuple[str, str]]:
    """Return the problem id and the reply of each file ``ID.py``.

    Ids are looked up in this listing and never made into paths, so none can lead out of the folder.
    """
    records = []
    for path in sorted(folder.iterdir()):
        if path.suffix == ".py" and path.is_file() and not path.name.startswith("."):
            try:
                records.append((path.stem, decode_source(_read(path, limits.SOURCE_BYTES))))
            except (SyntaxError, ValueError):
                raise BackendError(f"{path} is not text. Save it as UTF-8.") from None
    return records


def _read(path: Path, limit: int) -> bytes:
    """Return a file's content without a byte order mark, and as UTF-8 if it was UTF-16."""
    with path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise BackendError(f"{path} is larger than {limit:,} bytes. Split or shorten it.")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        try:
            return data.decode("utf-16").encode()
        except UnicodeError:
            raise BackendError(f"{path} is damaged UTF-16. Save it again as UTF-8.") from None
    return data.removeprefix(codecs.BOM_UTF8)
