import pytest

from pytest_execugraph.backends import choose_default, llamacpp
from pytest_execugraph.backends.default import EMBEDDED
from pytest_execugraph.base.backend import BackendOptions
from pytest_execugraph.base.errors import BackendError

QWEN, SMOL = EMBEDDED


@pytest.fixture(autouse=True)
def nothing_available(fake_ollama, fake_hub, monkeypatch):
    fake_ollama.tags = {"models": []}
    monkeypatch.setattr(llamacpp, "find_spec", lambda module: module)


@pytest.mark.parametrize(
    ("others", "chosen"),
    [([], "deepseek-coder:6.7b"), ([{"model": "qwen2.5-coder:7b", "size": 1}], "qwen2.5-coder:7b")],
)
def test_a_local_coder_on_ollama_comes_first(fake_ollama, others, chosen):
    fake_ollama.tags["models"] = [
        {"model": "llama3:70b", "size": 40},
        {"model": "qwen3-coder:480b", "size": 9, "remote_host": "https://cloud.example"},
        {"model": "qwen2.5-coder:14b-base", "size": 9},
        {"model": "deepseek-coder:6.7b", "size": 4},
        {"model": "qwen2.5-coder:0.5b", "size": 1},
        *others,
    ]
    assert choose_default(BackendOptions())[0] == f"ollama:{chosen}"


def test_a_host_that_is_down_is_passed_over(dead_address, second_ollama):
    options = BackendOptions(hosts=(dead_address, second_ollama.url))
    assert choose_default(options)[0] == "ollama:coder:latest"


def test_the_hub_is_asked_but_nothing_is_downloaded(fake_hub):
    fake_hub.repositories[QWEN] = {"qwen-q4_k_m.gguf": b"GGUF"}
    spec, why = choose_default(BackendOptions())
    assert (spec, fake_hub.downloads) == (f"llamacpp:{QWEN}", [])
    assert "has no local coder model" in why


def test_a_cached_model_works_offline(fake_hub, dead_address, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", dead_address)
    monkeypatch.setenv("HF_ENDPOINT", f"http://{dead_address}")
    (folder := fake_hub.cache / SMOL / "Q4_K_M").mkdir(parents=True)
    (folder / "smol.gguf").touch()
    spec, why = choose_default(BackendOptions())
    assert spec == f"llamacpp:{SMOL}"
    assert dead_address in why and QWEN in why


def test_when_nothing_works_every_remedy_is_listed():
    with pytest.raises(BackendError, match=f"(?s)ollama pull.*refused {QWEN}.*refused {SMOL}"):
        choose_default(BackendOptions())


def test_without_the_extra_the_install_command_is_given(monkeypatch):
    monkeypatch.setattr(llamacpp, "find_spec", lambda module: None)
    with pytest.raises(BackendError, match=r"pip install 'pytest-execugraph\[llamacpp\]'"):
        choose_default(BackendOptions())
    assert "pip install" in llamacpp.LlamaCppBackend.diagnose()
