import pytest

from pytest_execugraph.backends.ollama import templates

PREFILL = templates.SAMPLE.prefill


@pytest.mark.parametrize(
    ("turn", "continues"),
    [
        (f"<|im_start|>assistant\n{PREFILL}", True),
        (f" /no_think<|im_start|>assistant\n{PREFILL.strip()}", True),
        (f"<think>\n\n</think>\n\n{PREFILL}", True),
        (f"<|assistant|></think>{PREFILL}", True),
        (f"<|START_THINKING|><|END_THINKING|><|START_RESPONSE|>{PREFILL}", True),
        (f"<|end|><|start|>assistant<|channel|>final<|message|>{PREFILL}", True),
        (f"<|turn>model\n<|channel>thought\n<channel|>{PREFILL}", True),
        (f"<|Assistant|><think>\n{PREFILL}", False),
        (f"[/INST][THINK]{PREFILL}", False),
        (f"<seed:think>{PREFILL}", False),
        (f"<|end|><|start|>assistant{PREFILL}", False),
        (f"<|end|><|start|>assistant<|channel|>analysis<|message|>{PREFILL}", False),
        (f"<|turn>model\n<|channel>thought\n{PREFILL}", False),
        (f"<|turn>model\n{PREFILL.strip()}<turn|>\n", False),
        (f"<|assistant|></think>{PREFILL}<|assistant|></think>", False),
        ("<|im_start|>assistant\n", False),
    ],
)
def test_a_prefill_must_end_the_prompt_where_an_answer_begins(turn, continues):
    rendered = f"Reason after <think>. {templates.SAMPLE.prompt}{turn}"
    assert templates.continues_sample(rendered) == continues


@pytest.mark.parametrize(
    ("shown", "must"),
    [
        ({"template": "{{ range .Messages }}{{ .Content }}{{ end }}"}, False),
        ({"template": "[INST] {{ .Prompt }} [/INST]"}, False),
        ({"template": "{{ .Messages }}", "capabilities": ["completion", "thinking"]}, True),
        ({"template": "{% for message in messages %}{% endfor %}"}, True),
        ({"template": "{{ .Prompt }}"}, True),
        ({"modelfile": "FROM x\nRENDERER gemma4\n"}, True),
        ({"renderer": "gemma4"}, True),
    ],
)
def test_only_a_plain_go_template_is_judged_by_its_text(shown, must):
    assert templates.must_be_rendered(shown) == must
