"""No GPU is needed: llama.cpp is made to refuse what a small one would have no room for."""

import pytest
from random_models import write_model

from pytest_execugraph.base.backend import Request
from pytest_execugraph.base.errors import BackendError

llama_cpp = pytest.importorskip("llama_cpp")


@pytest.fixture
def path(tmp_path):
    return write_model(tmp_path / "m.gguf", "gemma2")


@pytest.fixture
def gpu(monkeypatch):
    """Sets how many layers fit, alone and with a context, and how many tokens of the cache."""
    load, create = llama_cpp.llama_model_load_from_file, llama_cpp.llama_init_from_model

    def limit(layers, layers_with_context=9, tokens=10**6):
        tried = []

        def small_load(path, settings):
            tried.append(settings.n_gpu_layers)
            return load(path, settings) if settings.n_gpu_layers <= layers else None

        def small_create(model, settings):
            cached = settings.n_ctx if settings.offload_kqv else 0
            fits = tried[-1] <= layers_with_context and cached <= tokens
            return create(model, settings) if fits else None

        monkeypatch.setattr(llama_cpp, "llama_supports_gpu_offload", lambda: True)
        monkeypatch.setattr(llama_cpp, "llama_model_load_from_file", small_load)
        monkeypatch.setattr(llama_cpp, "llama_init_from_model", small_create)
        return tried

    return limit


@pytest.mark.parametrize(("alone", "with_context"), [(3, 3), (2, 3), (3, 1), (0, 0)])
def test_the_gpu_gets_the_layers_that_fit(path, gpu, connect, alone, with_context):
    tried, said, fitting = gpu(alone, with_context), [], min(alone, with_context)
    model = connect(f"llamacpp:{path}", say=said.append, threads=1)
    assert model.ask(Request(prompt="Q", max_tokens=1), bool).completion_tokens == 1
    assert tried[-1] == fitting
    notices = [f"the GPU takes {fitting} of the 3 layers of m.gguf"] if fitting < 3 else []
    assert [line for line in said if "GPU" in line] == notices


def test_a_cache_that_outgrows_the_gpu_moves_to_main_memory(path, gpu, connect):
    request = Request(prompt="Q" * 2100, max_tokens=3)
    roomy = connect(f"llamacpp:{path}", threads=1).ask(request, bool)
    gpu(3, tokens=2048)
    assert connect(f"llamacpp:{path}", threads=1).ask(request, bool) == roomy


def test_a_damaged_file_is_not_blamed_on_the_gpu(path, gpu, connect):
    gpu(3)
    path.write_bytes(path.read_bytes()[:-1000])
    said = []
    with pytest.raises(BackendError, match="corrupted or incomplete"):
        connect(f"llamacpp:{path}", say=said.append).info()
    assert said == []


def test_synth_threads_reaches_llama_cpp(path, execugraph, monkeypatch):
    threads = []

    def refuse(model, settings):
        threads.append((settings.n_threads, settings.n_threads_batch))

    monkeypatch.setattr(llama_cpp, "llama_init_from_model", refuse)
    test = "from shop import total\ndef test_total(): assert total() == 0"
    execugraph.write({"shop.py": "def total(): ...", "test_shop.py": test})
    execugraph.synthesize(f"--synth-model=llamacpp:{path}", "-o", "synth_threads=7")
    assert set(threads) == {(7, 7)}
