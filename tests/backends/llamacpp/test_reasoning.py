import pytest
from random_models import loaded, write_model

from pytest_execugraph.backends.llamacpp.runtime.reasoning import ReplyDecoder
from pytest_execugraph.backends.llamacpp.runtime.sampler import TokenSampler
from pytest_execugraph.backends.prefill import Continuation
from pytest_execugraph.base.backend import Request, Thought


@pytest.fixture
def path(tmp_path):
    tags = {"control": ["[THINK]", "[/THINK]"], "user_defined": ["<think>", "</think>"]}
    return write_model(tmp_path / "m.gguf", **tags)


@pytest.mark.parametrize(
    ("prefill", "written", "thought", "answer"),
    [
        ("", "[THINK]é[/THINK]x", "é", "x"),
        ("", "\n<think>a</think>x", "a", "\nx"),
        ("", "<think>a[/THINK]b", "ab", ""),
        ("", "x='<think>a'", "", "x='<think>a'"),
        ("x='", "<think>a'", "", "<think>a'"),
    ],
)
def test_only_a_thought_before_the_answer_is_kept_apart(path, prefill, written, thought, answer):
    heard = []

    def more(piece):
        heard.append(piece)
        return True

    with loaded(path) as (model, _):
        decoder = ReplyDecoder(model, Continuation(prefill, more, hold_back=False), more)
        for token in model.tokenize_rest(written):
            if model.piece(token) != b" ":  # SentencePiece adds one after each tag
                assert decoder.add(token)
    assert "".join(piece for piece in heard if isinstance(piece, Thought)) == thought
    assert decoder.text == answer


def test_the_caller_can_stop_a_model_that_thinks_on_and_on(path, connect, monkeypatch):
    with loaded(path) as (model, _):
        tokens = iter(model.tokenize_rest("[THINK]" + "m" * 50))
    monkeypatch.setattr(TokenSampler, "pick", lambda *_: next(tokens))
    model = connect(f"llamacpp:{path}", threads=1)
    reply = model.ask(Request(prompt="Q", max_tokens=40), lambda so_far: "mmm" not in so_far)
    assert (reply.text, reply.completion_tokens) == ("", len(["[THINK]", *" mmm"]))
