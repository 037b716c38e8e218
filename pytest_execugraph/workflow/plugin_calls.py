"""Calls agents and strategies. They may be a plugin's, so nothing they return is trusted."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pytest_execugraph.base.agent import Agent, Note, Turn
from pytest_execugraph.base.backend import Reply
from pytest_execugraph.base.errors import ExecuGraphError, PluginError
from pytest_execugraph.base.strategy import Move, Progress, Strategy
from pytest_execugraph.reports.model import Step

_LONGEST_NOTE = 4_000


class PluginCodeError(PluginError):
    """The agent's or strategy's own code is at fault, and not a service that it used."""


def call_agent(agent: Agent, turn: Turn) -> Note | Reply | None:
    """Run an agent. Code comes back as a ``Reply``, and advice as a ``Note``."""
    who, result = _call(f"the agent {agent.name!r}", agent.run, turn)
    if result is None:
        return None
    writes_code = agent.stage in ("mend", "generate", "improve")
    result = Reply(result) if isinstance(result, str) else result
    allowed = (Reply,) if writes_code else (Reply, Note)
    if not isinstance(result, allowed) or not isinstance(result.text, str):
        wanted = ", ".join(kind.__name__ for kind in (str, *allowed))
        raise PluginCodeError(f"{who} returned {type(result).__name__}, not {wanted} or None")
    if writes_code:
        return result
    note = result if isinstance(result, Note) else Note(result.text)
    try:
        data = None if note.data is None else json.loads(json.dumps({**note.data}))
    except (TypeError, ValueError) as error:
        raise PluginCodeError(f"{who} returned a note whose data is not JSON: {error}") from error
    return replace(note, text=note.text.strip()[:_LONGEST_NOTE], data=data)


def record_note(step: Step, result: Note | Reply | None) -> None:
    """Enter what an agent returned in its step of the report, if that is a note."""
    if isinstance(result, Note):
        step.note = result.text or None
        step.data = None if result.data is None else dict(result.data)


def call_strategy(strategy: Strategy, progress: Progress) -> Move | None:
    """Return a strategy's next move, or None if it gives up."""
    who, move = _call(f"the strategy {strategy.name!r}", strategy.choose, progress)
    if move is None:
        return None
    if not isinstance(move, Move):
        raise PluginCodeError(f"{who} returned {type(move).__name__}, not Move or None")
    count = len(progress.attempts)
    for index in (move.repair, move.keep):
        if index is not None and not (isinstance(index, int) and 0 <= index < count):
            raise PluginCodeError(f"{who} returned {move}, but the attempts are 0 to {count - 1}")
    return move


def _call(what: str, function: Callable[[Any], object], argument: object) -> tuple[str, object]:
    """Return a name for the function in messages, and its result."""
    who = f"{what} from {getattr(function, '__module__', 'a plugin')}"
    try:
        return who, function(argument)
    except (KeyboardInterrupt, ExecuGraphError):
        raise
    except BaseException as error:  # pytest.skip and sys.exit too
        raise PluginCodeError(f"{who} raised {type(error).__name__}: {error}") from error
