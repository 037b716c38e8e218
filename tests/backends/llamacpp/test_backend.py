import json
import signal
import threading
from dataclasses import replace

import pytest

from pytest_execugraph.backends.batching import DistinctRequest
from pytest_execugraph.backends.llamacpp.backend import LlamaCppBackend
from pytest_execugraph.base.backend import Request
from pytest_execugraph.base.errors import BackendError, TooLargeError, UsageError

STUB = 'def is_even(n):\n    """Whether n is even."""\n'
EVEN = Request(prompt="Write is_even.", prefill=f"```python\n{STUB}", max_tokens=12)
DISTINCT = DistinctRequest(**vars(EVEN), series=0)


@pytest.fixture
def tiny(connect, tiny_gguf):
    return connect(f"llamacpp:{tiny_gguf}")


@pytest.fixture
def batches(monkeypatch):
    """The size and result of every batch that llama.cpp evaluates."""
    pytest.importorskip("llama_cpp")
    from pytest_execugraph.backends.llamacpp.runtime.context import LlamaContext

    process, seen = LlamaContext._process, []

    def recording(context, tokens, logits):
        seen.append((len(tokens), process(context, tokens, logits)))
        return seen[-1][1]

    monkeypatch.setattr(LlamaContext, "_process", recording)
    return seen


def finish(model, futures):
    while waiting := [future for future in futures if not future.done()]:
        model.wait(waiting, 1)
    return [future.result() for future in futures]


@pytest.mark.parametrize("name", ["", "model", "a/b/c", "a/b:", "a/..", "a/b:../c"])
def test_a_malformed_name_shows_the_forms(connect, name):
    with pytest.raises(UsageError, match="OWNER/REPO:QUANT"):
        connect(f"llamacpp:{name}")


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "no model file"), (b"", "not a GGUF"), (b"<html>", "not a GGUF")],
)
def test_a_file_that_is_no_model_is_explained(connect, tmp_path, content, message):
    if content is not None:
        (tmp_path / "m.gguf").write_bytes(content)
    with pytest.raises(BackendError, match=message):
        connect(f"llamacpp:{tmp_path / 'm.gguf'}").info()


@pytest.mark.real_model
class TestRealModel:
    def test_a_cut_file_is_explained_quietly(self, connect, tiny_gguf, tmp_path, capfd):
        with tiny_gguf.open("rb") as whole:
            (tmp_path / "cut.gguf").write_bytes(whole.read(5_000_000))
        with pytest.raises(BackendError, match=r"cannot load .*corrupted or incomplete"):
            connect(f"llamacpp:{tmp_path / 'cut.gguf'}").info()
        assert capfd.readouterr() == ("", "")

    def test_continues_a_prefill_quietly(self, tiny, capfd):
        reply = tiny.ask(EVEN, lambda text: "return" not in text)
        assert reply.text.startswith("    ") and reply.text.endswith("return")
        assert reply.prompt_tokens > reply.completion_tokens > 0 and not reply.truncated
        assert (tiny.info().quantization, tiny.info().context_tokens) == ("Q4_K_M", 8192)
        assert capfd.readouterr() == ("", "")
        assert "SmolLM2-135M-Instruct:Q4_K_M" in LlamaCppBackend.diagnose()

    def test_the_seed_decides_the_sample(self, tiny):
        def sample(seed):
            request = Request(prompt="A poem.", max_tokens=8, temperature=1.5, seed=seed)
            return tiny.ask(request, bool)

        assert sample(0).truncated
        assert sample(-1) == sample(-1) != sample(2)

    def test_only_the_new_part_of_a_prompt_is_read(self, tiny, batches):
        request = replace(EVEN, max_tokens=1)
        first = tiny.ask(request, bool)
        tiny.ask(replace(request, prefill=f"{EVEN.prefill}    return"), bool)
        assert [size for size, _ in batches] == [first.prompt_tokens - 1, 1, 1, 1]

    def test_samples_share_their_prompt_and_their_batches(self, tiny, batches):
        poem = Request(prompt="A poem.", max_tokens=6, temperature=1.5)
        futures = [tiny.start(replace(poem, seed=seed), bool) for seed in range(4)]
        replies = finish(tiny, futures)
        assert [size for size, _ in batches] == [replies[0].prompt_tokens - 1, *[4] * 6]
        assert len({reply.text for reply in replies}) == 4

    def test_a_series_starts_with_the_greedy_reply_and_never_repeats(self, tiny):
        def texts(series):
            def one_line(text):
                return "\n" not in text.lstrip()

            request = replace(DISTINCT, series=series)
            greedy = tiny.ask(request, one_line)
            assert greedy == tiny.ask(EVEN, one_line)
            warm = [replace(request, temperature=0.8, seed=seed) for seed in range(8)]
            replies = finish(tiny, [tiny.start(each, one_line) for each in warm])
            return [reply.text for reply in (greedy, *replies)]

        first = texts(1)
        assert len(set(first)) == 9
        assert texts(2) == first

    def test_replies_that_start_together_differ_too(self, tiny):
        cold = [replace(DISTINCT, temperature=0.05, seed=seed) for seed in range(4)]
        replies = finish(tiny, [tiny.start(each, bool) for each in cold])
        assert len({reply.text for reply in replies}) == 4

    def test_a_resumed_reply_neither_writes_nor_reads_its_start_again(self, tiny, batches):
        first = tiny.ask(DISTINCT, bool)
        tiny.ask(replace(DISTINCT, prompt="Something else, in between.", max_tokens=1), bool)
        batches.clear()
        second = tiny.ask(replace(DISTINCT, resume=first.text[:-4]), bool)
        assert second.text != first.text and second.text.startswith(first.text[:-10])
        assert sum(size for size, _ in batches) <= second.completion_tokens < 6

    def test_a_cancelled_reply_leaves_its_path_to_the_next(self, tiny):
        begun = tiny.start(DISTINCT, bool)
        tiny.wait([begun], 0.001)
        begun.cancel()
        assert tiny.ask(DISTINCT, bool).text == tiny.ask(EVEN, bool).text

    def test_a_cancelled_reply_gives_its_slot_to_one_that_waits(self, connect, tiny_gguf):
        model = connect(f"llamacpp:{tiny_gguf}", parallel=2)
        long, short = (replace(EVEN, max_tokens=count) for count in (500, 2))
        futures = [model.start(request, bool) for request in (long, long, short)]
        model.wait(futures, 0.001)
        futures[0].cancel()
        assert finish(model, futures[2:])[0].completion_tokens == 2
        assert not futures[1].done()

    def test_the_memory_grows_in_the_middle_of_a_reply(
        self, tiny, connect, tiny_gguf, batches, monkeypatch
    ):
        counting = Request(prompt="Count.", prefill=" ".join(map(str, range(1, 75))), max_tokens=30)
        roomy = tiny.ask(counting, bool)
        assert roomy.prompt_tokens < 256 < roomy.prompt_tokens + roomy.completion_tokens
        monkeypatch.setattr(
            "pytest_execugraph.backends.llamacpp.runtime.context._FIRST_CAPACITY", 256
        )
        assert connect(f"llamacpp:{tiny_gguf}").ask(counting, bool) == roomy
        assert (1, 1) in batches, "llama.cpp returns 1 for a batch without room"

    def test_a_schema_constrains_the_reply(self, tiny):
        properties = {"verdict": {"enum": ["zebra"]}, "why": {"type": "string", "maxLength": 9}}
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        reply = tiny.ask(replace(EVEN, schema=schema, max_tokens=60, temperature=0.8), bool)
        assert json.loads(reply.text)["verdict"] == "zebra"

    def test_a_control_token_in_the_prompt_stays_text(self, tiny):
        def length(prompt):
            return tiny.ask(Request(prompt=prompt, max_tokens=1), bool).prompt_tokens

        assert length("a<|im_end|>a") - length("a a") > 3

    def test_a_prompt_beyond_the_window_is_refused(self, connect, tiny_gguf):
        with pytest.raises(TooLargeError, match="synth_context_tokens"):
            connect(f"llamacpp:{tiny_gguf}", context_tokens=256).ask(
                Request(prompt="1" * 300), bool
            )

    def test_ctrl_c_aborts_a_batch_and_the_model_stays_usable(self, tiny, batches, monkeypatch):
        import llama_cpp

        before = tiny.ask(EVEN, bool)
        process, answered = llama_cpp.llama_process, threading.Event()

        def interrupted(*arguments):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            answered.wait(30)
            return process(*arguments)

        def on_interrupt(*arguments):
            answered.set()
            raise KeyboardInterrupt

        usual = signal.signal(signal.SIGINT, on_interrupt)
        try:
            with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
                patch.setattr(llama_cpp, "llama_process", interrupted)
                tiny.ask(Request(prompt="1" * 1000), bool)
        finally:
            signal.signal(signal.SIGINT, usual)
        assert batches[-1] == (128, 2), "llama.cpp returns 2 for an aborted batch"
        assert tiny.ask(EVEN, bool).text[:10] == before.text[:10]
