import pytest
from random_models import loaded, write_model

from pytest_execugraph.backends.llamacpp.runtime.chat import ChatFormat


def template(new_turn, finished_turn):
    """Return a template that writes these before a new reply, and before an earlier answer."""
    return (
        "{% for message in messages %}"
        f"{{{{ {finished_turn!r} if message.role == 'assistant' else '' }}}}"
        "{{ message.content }}|"
        f"{{% endfor %}}{{{{ {new_turn!r} }}}}"
    )


def pieces(tmp_path, system="", prompt="Q", prefill="", **model):
    """Return the spelling of each token of a prompt."""
    with loaded(write_model(tmp_path / "m.gguf", **model)) as (model, _):
        return [model.spelling(t) for t in ChatFormat(model).tokens(system, prompt, prefill)]


@pytest.mark.parametrize(
    ("new_turn", "finished_turn", "start"),
    [
        ("bot\n", "bot\n", "bot\n"),
        ("bot:", "bot: ", "bot:"),
        ("bot<think>\n", "bot", "bot<think>\n\n</think>\n\n"),
        ("bot<a|think>", "bot<a|think>", "bot<a|think>\n</a|think>\n\n"),
        ("bot[THINK]", "bot", "bot[THINK]\n[/THINK]\n\n"),
        ("bot<think></think>", "bot", "bot<think></think>"),
        ("bot", "bot<think></think>", "bot<think></think>"),
        ("bot", "bot<|channel|>final<|message|>", "bot<|channel|>final<|message|>"),
        ("bot<|PONDER|>", "bot<|TEXT|>", "bot<|TEXT|>"),
    ],
)
@pytest.mark.parametrize("prefill", ["", "def f():"])
def test_the_reply_starts_where_the_answer_does(tmp_path, new_turn, finished_turn, start, prefill):
    found = pieces(tmp_path, prefill=prefill, template=template(new_turn, finished_turn))
    assert "".join(found) == f"<s> Q|{start}{prefill}"


def test_a_thought_is_closed_though_the_template_refuses_an_answer(tmp_path):
    refusing = "{{ raise_exception('no') if messages[1] }}{{ messages[0].content }}<think>"
    assert "".join(pieces(tmp_path, template=refusing)).endswith("Q<think>\n</think>\n\n")


@pytest.mark.parametrize("start", ["", "{{ bos_token }}"])
def test_sentencepiece_keeps_its_own_tags_as_text_and_has_one_bos(tmp_path, start):
    system, prompt, prefill = "src/thinker.py", "strike('<s>old</s>') == '<unk>'", "tag = '<s>"
    found = pieces(tmp_path, system, prompt, prefill, template=start + template("", ""))
    assert "".join(found) == f"<s> {system}|{prompt}|{prefill}"
    assert [piece for piece in found if len(piece) > 1] == ["<s>"]


def test_the_templates_tags_stay_text_in_a_prompt_but_other_added_tokens_are_used(tmp_path):
    found = pieces(
        tmp_path,
        prompt="a<|channel|>b<table>",
        template=template("<|channel|>", "<|channel|>"),
        user_defined=["<|channel|>", "<table>"],
    )
    assert "a<|channel|>b" in "".join(found)
    assert [piece for piece in found if len(piece) > 1] == ["<s>", "<table>", "<|channel|>"]
