import pytest

from pytest_execugraph.backends import choose_default, default
from pytest_execugraph.backends.llamacpp import backend as llamacpp
from pytest_execugraph.base.backend import BackendOptions
from pytest_execugraph.base.errors import BackendError

QWEN, SMOLLM3, SMOLLM2 = (each.model.repository for each in default.EMBEDDED)
CHECKPOINT = dict.fromkeys(["config.json", "tokenizer.json", "model.safetensors"], b"")


def put_in_cache(hub, repository, quantization):
    folder = hub.cache / repository / quantization
    folder.mkdir(parents=True)
    (folder / "model.gguf").touch()


@pytest.fixture(autouse=True)
def nothing_available(fake_ollama, fake_hub, monkeypatch):
    fake_ollama.tags = {"models": []}
    monkeypatch.setattr(llamacpp, "find_spec", lambda module: module)
    monkeypatch.setattr(default, "total_memory", lambda: 16e9)
    monkeypatch.setattr(default, "free_disk", lambda: 100e9)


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
    fake_ollama.shown_by_name = {model["model"]: {} for model in fake_ollama.tags["models"]}
    assert choose_default(BackendOptions())[0] == f"ollama:{chosen}"


def test_a_host_that_is_down_is_passed_over(dead_address, second_ollama):
    second_ollama.shown_by_name = {"coder:latest": {}}
    options = BackendOptions(hosts=(dead_address, second_ollama.url))
    assert choose_default(options)[0] == "ollama:coder:latest"


def test_the_hub_is_asked_but_nothing_is_downloaded(fake_hub):
    fake_hub.repositories[QWEN] = {"qwen-q4_k_m.gguf": b"GGUF"}
    spec, why = choose_default(BackendOptions())
    assert (spec, fake_hub.downloads) == (f"llamacpp:{QWEN}", [])
    assert "has no local coder model" in why


def test_the_larger_model_is_preferred_and_its_size_is_said(fake_hub):
    fake_hub.repositories = {SMOLLM3: CHECKPOINT, SMOLLM2: CHECKPOINT}
    spec, why = choose_default(BackendOptions())
    assert (spec, fake_hub.downloads) == (f"llamacpp:{SMOLLM3}", [])
    assert f"refused {QWEN}" in why and "a download of 6.2 GB" in why


@pytest.mark.parametrize(
    ("resource", "reason"),
    [
        ("total_memory", "needs 6 GB of memory and this machine has 4.0 GB"),
        ("free_disk", "needs 13 GB of disk space and 4.0 GB is free"),
    ],
)
def test_a_small_machine_gets_the_smaller_model(fake_hub, monkeypatch, resource, reason):
    fake_hub.repositories = {SMOLLM3: CHECKPOINT, SMOLLM2: CHECKPOINT}
    monkeypatch.setattr(default, resource, lambda: 4e9)
    spec, why = choose_default(BackendOptions())
    assert spec == f"llamacpp:{SMOLLM2}"
    assert f"{SMOLLM3} {reason}" in why


def test_a_cached_smaller_model_is_kept_and_the_better_one_is_named(fake_hub):
    fake_hub.repositories = {QWEN: {"qwen-q4_k_m.gguf": b"GGUF"}, SMOLLM3: CHECKPOINT}
    put_in_cache(fake_hub, SMOLLM2, "Q4_K_M")
    spec, why = choose_default(BackendOptions())
    assert spec == f"llamacpp:{SMOLLM2}"
    assert "6.2 GB" in why and why.endswith(f"--synth-model llamacpp:{SMOLLM3}")


@pytest.mark.parametrize(("memory", "chosen"), [(8e9, SMOLLM3), (4e9, SMOLLM2)])
def test_of_two_cached_models_only_memory_decides(fake_hub, monkeypatch, memory, chosen):
    put_in_cache(fake_hub, SMOLLM2, "Q4_K_M")
    put_in_cache(fake_hub, SMOLLM3, "Q4_0")
    monkeypatch.setattr(default, "total_memory", lambda: memory)
    monkeypatch.setattr(default, "free_disk", lambda: 0)
    spec, why = choose_default(BackendOptions())
    assert spec == f"llamacpp:{chosen}"
    assert "download" not in why


def test_a_cached_model_works_offline(fake_hub, dead_address, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", dead_address)
    monkeypatch.setenv("HF_ENDPOINT", f"http://{dead_address}")
    put_in_cache(fake_hub, SMOLLM2, "Q4_K_M")
    spec, why = choose_default(BackendOptions())
    assert spec == f"llamacpp:{SMOLLM2}"
    assert dead_address in why


def test_when_nothing_works_every_remedy_is_listed():
    remedies = f"(?s)ollama pull.*refused {QWEN}.*refused {SMOLLM3}.*refused {SMOLLM2}"
    with pytest.raises(BackendError, match=remedies):
        choose_default(BackendOptions())


def test_without_the_extra_the_install_command_is_given(monkeypatch):
    monkeypatch.setattr(llamacpp, "find_spec", lambda module: None)
    with pytest.raises(BackendError, match=r"pip install 'pytest-execugraph\[llamacpp\]'"):
        choose_default(BackendOptions())
    assert "pip install" in llamacpp.LlamaCppBackend.diagnose()
