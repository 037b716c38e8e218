"""Whatever a slot held before, the model must see a prompt as if it had read it afresh."""

from contextlib import ExitStack, closing
from random import Random

import pytest
from random_models import SLIDING_WINDOW, loaded, write_model

from pytest_execugraph.backends.llamacpp.runtime import context as context_module
from pytest_execugraph.backends.llamacpp.runtime.context import LlamaContext

CAPACITY = 256


@pytest.fixture
def contexts(tmp_path, monkeypatch):
    """Makes two small contexts for one model: one to reuse, and one to compare it with."""
    monkeypatch.setattr(context_module, "_FIRST_CAPACITY", CAPACITY)
    with ExitStack() as stack:

        def make(architecture, slots):
            path = write_model(tmp_path / "m.gguf", architecture)
            model, thread = stack.enter_context(loaded(path))
            made = [LlamaContext(model, count, 1, thread) for count in (slots, 1)]
            return [stack.enter_context(closing(context)) for context in made]

        yield make


def some_tokens(random, count):
    return [random.randrange(3, 259) for _ in range(count)]


def logits_after(context, prompt, idle):
    slot = context.read_prompt(prompt[:-1], idle, print)
    context.decode([(slot, prompt[-1])], logits=True)
    return dict(context.top_logits(0, 1000))


def fresh_logits(context, prompt):
    context.read_prompt([], {0}, print)
    return pytest.approx(logits_after(context, prompt, {0}), abs=0.01)


@pytest.mark.parametrize("idle", [{0, 1}, {1}], ids=["rewound", "shared"])
def test_a_start_that_left_the_sliding_window_is_read_again(contexts, idle):
    used, fresh = contexts("gemma2", slots=2)
    tokens = some_tokens(Random(0), 3 * CAPACITY)
    logits_after(used, tokens, {0})  # this goes round the cache, over its own first cells
    assert logits_after(used, tokens[:40], idle) == fresh_logits(fresh, tokens[:40])


@pytest.mark.parametrize(("architecture", "slots"), [("llama", 3), ("gemma2", 3), ("lfm2", 1)])
def test_any_series_of_prompts_gives_the_logits_of_fresh_reads(contexts, architecture, slots):
    used, fresh = contexts(architecture, slots)
    random = Random(0)
    prompts = [some_tokens(random, 200)]
    for _ in range(40):
        earlier = random.choice(prompts[-3:])
        dropped = random.choice([0, 1, 2, SLIDING_WINDOW, random.randrange(len(earlier))])
        added = some_tokens(random, random.choice([1, 5, 150]))
        prompts.append(earlier[: max(len(earlier) - dropped, 1)] + added)
        idle = {random.randrange(slots)}
        assert logits_after(used, prompts[-1], idle) == fresh_logits(fresh, prompts[-1])


@pytest.mark.parametrize("architecture", ["gemma2", "lfm2"])
def test_a_prompt_that_goes_on_from_a_slot_is_not_read_again(contexts, architecture):
    used, _ = contexts(architecture, slots=1)
    tokens = some_tokens(Random(0), 3 * CAPACITY)
    used.read_prompt(tokens[:-5], {0}, print)
    progress = []
    used.read_prompt(tokens, {0}, progress.append)
    assert progress == [], "only a read of several batches reports its progress"
