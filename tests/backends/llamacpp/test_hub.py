import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_execugraph.backends.llamacpp.hub.cache import HubModel, cached_names, free_disk
from pytest_execugraph.backends.llamacpp.hub.selection import select_weights
from pytest_execugraph.base.backend import BackendOptions
from pytest_execugraph.base.errors import BackendError

pytest.importorskip("huggingface_hub")

MODEL = HubModel("me/model")
PARTS = ["m-q4_k_m-00001-of-00002.gguf", "m-q4_k_m-00002-of-00002.gguf"]
CHECKPOINT = ["config.json", "tokenizer.json", "model.safetensors"]


def leftovers(hub):
    return [path.name for path in (hub.cache / "me/model").iterdir() if path.suffix != ".lock"]


@pytest.fixture
def hub(fake_hub):
    fake_hub.repositories["me/model"] = {"m-Q4_K_M.gguf": b"GGUF weights", "m-Q8_0.gguf": b"GGUF"}
    return fake_hub


@pytest.mark.parametrize(
    ("files", "quantization", "chosen"),
    [
        (["m.Q4_K_M.gguf", "m.Q4_K_S.gguf", "mmproj-Q4_K_M.gguf"], "Q4_K_M", ["m.Q4_K_M.gguf"]),
        (["m-Q6_K_L.gguf", "long/m-Q6_K.gguf"], "Q6_K", ["long/m-Q6_K.gguf"]),
        (["m-bf16.gguf", "model-f16.gguf"], "F16", ["model-f16.gguf"]),
        (["plain.gguf"], "PLAIN.GGUF", ["plain.gguf"]),
        (PARTS, "Q4_K_M", PARTS),
        ([*PARTS, "m-q4_k_m.gguf"], "Q4_K_M", ["m-q4_k_m.gguf"]),
        ([*CHECKPOINT, "onnx/model.safetensors"], "Q8_0", ["model.safetensors"]),
    ],
)
def test_selects_the_files_of_one_model(files, quantization, chosen):
    assert select_weights("me/model", files, quantization) == chosen


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["m-Q8_0.gguf", "m-IQ2_XS.gguf"], "It has IQ2_XS, Q8_0"),
        (CHECKPOINT, "Choose one of Q4_0, Q4_K_M"),
        (["pytorch_model.bin"], "neither a GGUF file nor safetensors"),
    ],
)
def test_a_refusal_names_what_there_is(files, message):
    with pytest.raises(BackendError, match=message):
        select_weights("me/model", files, "Q9")


@pytest.mark.parametrize(
    ("name", "quantization"),
    [
        ("HuggingFaceTB/SmolLM2-1.7B-Instruct", "Q4_K_M"),
        ("HuggingFaceTB/SmolLM3-3B", "Q4_0"),
        ("huggingfacetb/smollm3-3b", "Q4_0"),
        ("HuggingFaceTB/SmolLM3-3B:q4_k_m", "Q4_K_M"),
    ],
)
def test_the_default_quantization_depends_on_the_repository(name, quantization):
    assert HubModel.parse(name).quantization == quantization


def test_free_disk_is_known_before_the_cache_exists(tmp_path, monkeypatch):
    monkeypatch.setenv("EXECUGRAPH_CACHE", str(tmp_path / "not/made/yet"))
    assert free_disk() == pytest.approx(shutil.disk_usage(tmp_path).free, rel=0.1)


def test_the_size_is_said_and_the_download_is_kept(hub, dead_address, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://{dead_address}")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("NO_PROXY", "")
    hub.repositories["me/model"] = dict.fromkeys(PARTS, b"GGUF" + bytes(1_000_000))
    lines = []
    path = MODEL.fetch(BackendOptions(say=lines.append, status=lines.append))
    assert lines[:2] == ["downloading me/model (2 MB)", "downloading me/model: 0%"]
    assert (path.name, MODEL.fetch(BackendOptions()), hub.downloads) == (PARTS[0], path, PARTS)
    assert (leftovers(hub), cached_names()) == (["Q4_K_M"], ["me/model:Q4_K_M"])


def test_two_runs_download_once(hub):
    with ThreadPoolExecutor() as pool:
        paths = list(pool.map(MODEL.fetch, [BackendOptions()] * 2))
    assert [path.read_bytes() for path in paths] == [b"GGUF weights"] * 2
    assert len(hub.downloads) == 1


def test_an_interrupted_download_leaves_nothing(hub):
    def interrupt(line):
        assert hub.stalled.wait(60)
        raise KeyboardInterrupt

    hub.stalls = True
    with pytest.raises(KeyboardInterrupt):
        MODEL.fetch(BackendOptions(status=interrupt))
    assert leftovers(hub) == []


def test_a_killed_run_does_not_block_the_next(hub):
    code = """if True:
        from pytest_execugraph.backends.llamacpp.hub.cache import BackendOptions, HubModel
        HubModel("me/model").fetch(BackendOptions())
    """
    hub.stalls = True
    with subprocess.Popen([sys.executable, "-c", code]) as run:
        stalled = hub.stalled.wait(60)
        run.kill()
    assert stalled and MODEL.cached() is None
    hub.stalls = False
    assert MODEL.fetch(BackendOptions()).read_bytes() == b"GGUF weights"


def test_a_download_that_is_no_gguf_is_not_kept(hub):
    hub.repositories["me/model"] = {"m-Q4_K_M.gguf": b"<html>"}
    with pytest.raises(BackendError, match="is no GGUF file"):
        MODEL.fetch(BackendOptions())
    assert leftovers(hub) == []


def test_offline_mode_is_respected(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(BackendError, match="HF_HUB_OFFLINE is set"):
        MODEL.fetch(BackendOptions())


def test_a_cache_that_cannot_be_written_is_explained(hub):
    hub.cache.touch()
    with pytest.raises(BackendError, match="Set EXECUGRAPH_CACHE"):
        MODEL.fetch(BackendOptions())


def test_windows_is_told_to_name_a_file_unless_the_model_is_cached(hub, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    for action in (lambda: MODEL.probe(1), lambda: MODEL.fetch(BackendOptions())):
        with pytest.raises(BackendError, match=r"on Windows.*llamacpp:FILE\.gguf"):
            action()
    MODEL.folder.mkdir(parents=True)
    (MODEL.folder / "m.gguf").touch()
    assert MODEL.fetch(BackendOptions()).name == "m.gguf"
