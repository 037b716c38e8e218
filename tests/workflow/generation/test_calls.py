import itertools
from types import SimpleNamespace

import pytest
from samples import AREA, RIGHT_AREA

from pytest_execugraph import Backend, BackendOptions, Reply, Request, Thought
from pytest_execugraph.backends import Connection
from pytest_execugraph.reports.model import ProblemRecord, Step
from pytest_execugraph.workflow.generation.calls import ModelCall


class Streaming(Backend):
    """Streams its `pieces`. Each takes a second off the job's clock."""

    scheme = "streaming"

    def complete(self, request, more):
        text = ""
        for self.sent, piece in enumerate(self.pieces, 1):  # noqa: B020
            self.job.seconds_left -= 1
            text += "" if isinstance(piece, Thought) else piece
            if not more(piece):
                return Reply(text)
        return Reply(text, truncated=self.truncated)


def call(pieces, *, seconds=1000, truncated=False):
    backend, statuses = Streaming("model", BackendOptions()), []
    job = SimpleNamespace(
        model=lambda agent: Connection(backend),
        status=statuses.append,
        seconds_left=seconds,
        settings=SimpleNamespace(budget=seconds),
        record=ProblemRecord(id="area"),
        charge=lambda step, cost: None,
    )
    backend.job, backend.pieces, backend.truncated = job, pieces, truncated
    started = ModelCall(job, Request(prompt="p", agent="generator"), lambda text: None)
    reply = started.finish(Step(agent="generator"))
    warnings = " ".join(job.record.warnings)
    return SimpleNamespace(reply=reply, sent=backend.sent, statuses=statuses, warnings=warnings)


@pytest.mark.parametrize("thought", [[Thought("so")], [Thought()], ["<think>so", "</think>"]])
def test_thinking_is_shown_and_an_answer_after_it_is_whole(thought):
    done = call([*thought, "x = 1"])
    assert done.reply.text.endswith("x = 1") and not done.reply.truncated and not done.warnings
    assert ["thinking" in status for status in done.statuses[1:]] == [True] * len(thought) + [False]


@pytest.mark.parametrize(("first", "each"), [(Thought(), Thought("so ")), ("<think>", "so ")])
def test_the_budget_ends_thinking(first, each):
    done = call([first] + [each] * 50, seconds=5)
    assert done.sent == 5 and done.reply.truncated
    assert "spent the time budget on thinking, and gave no answer" in done.warnings


@pytest.mark.parametrize(("seconds", "sent"), [(100, 29), (10_000, 50)])
def test_a_suspected_loop_is_ended_once_it_costs_much_of_the_budget(monkeypatch, seconds, sent):
    clock = SimpleNamespace(monotonic=itertools.count(1).__next__)
    monkeypatch.setattr("pytest_execugraph.workflow.generation.calls.time", clock)
    done = call([f"a[{n}] + " for n in range(50)], seconds=seconds)
    assert (done.sent, done.reply.truncated) == (sent, sent < 50)


def test_a_thought_that_loops_is_ended():
    done = call(itertools.repeat(Thought("But wait. ")))
    assert done.sent == 60 and done.reply.truncated
    assert "used up a reply on thinking" in done.warnings


@pytest.mark.parametrize(
    ("pieces", "warning"),
    [
        ([Thought("so")], "used up a reply on thinking, and gave no answer"),
        (["\n<think>so"], "used up a reply on thinking, and gave no answer"),
        (["<think>so</think>\n"], "used up a reply on thinking, and gave no answer"),
        ([Thought("so"), "x ="], "used up a reply on thinking, and did not finish its answer"),
    ],
)
def test_a_reply_that_thinking_used_up_is_explained(pieces, warning):
    assert warning in call(pieces, truncated=True).warnings


@pytest.mark.parametrize("text", ["x =", "<think>\n\n</think>x =", "x = '<think>so"])
def test_thinking_is_not_blamed_where_there_was_none(text):
    assert not call([text], truncated=True).warnings


def test_the_explanation_reaches_the_terminal_and_the_report(execugraph):
    execugraph.write(AREA)
    execugraph.model.says(Reply("<think>The area is", truncated=True), RIGHT_AREA)
    result = execugraph.synthesize()
    assert "scripted:model used up a reply on thinking" in result.output
    assert "used up a reply on thinking" in result.problem["warnings"][0]
