import pytest

from pytest_execugraph import BackendOptions
from pytest_execugraph.backends.ollama.coders import best_coder
from pytest_execugraph.backends.ollama.server import OllamaServer

SMALL = "yi-coder:1.5b"
FILL_IN = "{{- if .Suffix }}<PRE>{{ .Prompt }}<SUF>{{ .Suffix }}{{- else }}{{ .Prompt }}{{ end }}"


@pytest.fixture
def beside_a_small_coder(fake_ollama):
    def choose(shown_by_name):
        fake_ollama.shown_by_name = {SMALL: {}, **shown_by_name}
        larger = [{"model": name, "size": 9} for name in shown_by_name]
        fake_ollama.tags = {"models": [{"model": SMALL, "size": 1}, *larger]}
        return best_coder(OllamaServer.from_environment(), BackendOptions())

    return choose


def test_other_kinds_of_model_are_known_by_name(beside_a_small_coder):
    names = """
        sqlcoder:15b team/Llama-3-SQLCoder-8B:Q4_K_M qwen2.5-coder-text2sql:7b verilog-coder:7b
        codestral-embed:latest CodeRankEmbed:f16 codebert:latest cross-encoder:latest
        codeguard:8b code-shield:1b qwen-coder-vl:7b coder-vision:7b qwen3-coder:480b-cloud
        codellama:13b-code codellama:7b-python-q4_0 deepseek-coder:33b-base starcoder2:15b
        hf.co/team/Seed-Coder-8B-Base_GGUF:latest llama3.1:70b
    """
    assert beside_a_small_coder({name: {} for name in names.split()}) == SMALL


def test_other_kinds_of_model_are_known_by_what_the_server_shows(beside_a_small_coder):
    shown = {
        "codesage:latest": {"capabilities": ["embedding"]},
        "codegemma:2b": {"template": FILL_IN},
        "hf.co/team/Qwen2.5-Coder-7B-GGUF:latest": {"template": "{{ .Prompt }}"},
        "broken-coder:7b": b"",
    }
    assert beside_a_small_coder(shown) == SMALL


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("qwen3-coder:30b", {"template": "{{ .Prompt }}", "modelfile": "RENDERER qwen3-coder"}),
        ("devstral-small-2:24b", {"capabilities": ["completion", "vision"]}),
        ("codellama:13b-instruct", {"template": "[INST] {{ .Prompt }} [/INST]"}),
        ("opencoder:8b", {"template": FILL_IN.replace("else }}", "else }}{{ .Messages }}")}),
        ("starcoder2:15b-instruct", {}),
    ],
)
def test_a_larger_general_coder_is_taken(beside_a_small_coder, name, shown):
    assert beside_a_small_coder({name: shown}) == name
