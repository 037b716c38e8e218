"""Samples that are drawn side by side."""

import threading

import pytest
from samples import AREA, RIGHT_AREA, wrong_area

from pytest_execugraph import Backend, BackendError, ModelInfo, Reply


@pytest.fixture
def run(execugraph):
    """``answer`` gets each request's seed, which counts the calls."""
    execugraph.write(AREA)

    def synthesize(answer, *args):
        class Wide(Backend):
            scheme = "wide"

            def open(self):
                return ModelInfo(context_tokens=4096, parallel=3)

            def complete(self, request, more):
                return Reply(answer(request.seed), 10, 5)

        class Plugin:
            def pytest_execugraph_backends(self):
                return [Wide]

        return execugraph.synthesize("--synth-model=wide:x", *args, plugins=(Plugin(),))

    return synthesize


def test_a_right_first_guess_is_the_only_call(run):
    result = run(lambda seed: RIGHT_AREA, "--synth-workflow=best-of-n", "--synth-retries=9")
    assert (result.exit, result.problem["calls"]) == (0, 1)


def test_samples_fill_the_slots_and_keep_to_the_retries(run):
    together = threading.Barrier(3, timeout=60)

    def answer(seed):
        if 1 <= seed <= 3:
            together.wait()
        return wrong_area(seed)

    result = run(answer, "--synth-workflow=best-of-n", "--synth-retries=4")
    assert (result.outcomes, result.problem["calls"]) == (["wrong_answer"] * 5, 5), result


@pytest.mark.parametrize("workflow", ["retry", "search"])
def test_other_workflows_keep_to_the_retries_too(run, workflow):
    def answer(seed):
        return wrong_area(1000 + seed)

    result = run(answer, f"--synth-workflow={workflow}", "--synth-retries=5")
    assert (len(result.outcomes), result.problem["calls"]) == (6, 6), result


def test_a_long_reply_holds_up_nothing_and_is_still_counted(run):
    over = threading.Event()

    def answer(seed):
        if seed == 1:
            over.wait(60)
        return RIGHT_AREA if seed == 2 else wrong_area(seed)

    result = run(answer, "--synth-workflow=best-of-n", "--synth-retries=2")
    over.set()
    assert (result.outcomes, result.problem["calls"]) == (["wrong_answer", "passed"], 3), result


def test_an_outage_among_the_samples_is_no_miss(run):
    def answer(seed):
        if seed:
            raise BackendError("the server is on fire")
        return wrong_area()

    result = run(answer, "--synth-workflow=best-of-n", "--synth-retries=3")
    assert (result.exit, result.problem["status"]) == (3, "error"), result
