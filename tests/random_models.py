"""Tiny GGUF models with random weights and a SentencePiece tokenizer, for llama.cpp to run."""

from contextlib import closing, contextmanager

import pytest

np = pytest.importorskip("numpy")
gguf = pytest.importorskip("gguf")
# This imports llama_cpp as the product does, with threads that do not spin on a busy machine.
pytest.importorskip("pytest_execugraph.backends.llamacpp.runtime")

from pytest_execugraph.backends.llamacpp.runtime.model import LlamaModel  # noqa: E402
from pytest_execugraph.backends.llamacpp.runtime.native import NativeThread  # noqa: E402

WIDTH, SLIDING_WINDOW = 32, 16
_VECTOR, _MATRIX = (WIDTH,), (WIDTH, WIDTH)
_FEED_FORWARD = {"ffn_norm": _VECTOR, **{f"ffn_{part}": _MATRIX for part in ("gate", "up", "down")}}
_ATTENTION = {f"attn_{part}": _MATRIX for part in ("q", "k", "v", "output")}
_GEMMA = _ATTENTION | {"post_attention_norm": _VECTOR, "post_ffw_norm": _VECTOR}
_CONVOLUTION = {
    "shortconv.conv": (WIDTH, 3),
    "shortconv.in_proj": (3 * WIDTH, WIDTH),
    "shortconv.out_proj": _MATRIX,
}
# The tensors that set each layer apart.
_LAYERS = {
    "llama": [_ATTENTION],
    "gemma2": [_GEMMA, _GEMMA],  # the first has the sliding window
    "lfm2": [_CONVOLUTION, _ATTENTION | {"attn_q_norm": _VECTOR, "attn_k_norm": _VECTOR}],
}


def write_model(path, architecture="llama", *, template="", control=(), user_defined=()):
    """Write a model whose tokens are the bytes, the usual special ones, and those given."""
    kinds = gguf.TokenType
    tokens = {"<unk>": kinds.UNKNOWN, "<s>": kinds.CONTROL, "</s>": kinds.CONTROL}
    tokens |= {f"<0x{byte:02X}>": kinds.BYTE for byte in range(256)} | {"▁": kinds.NORMAL}
    tokens |= dict.fromkeys(control, kinds.CONTROL)
    tokens |= dict.fromkeys(user_defined, kinds.USER_DEFINED)
    layers = _LAYERS[architecture]

    writer = gguf.GGUFWriter(path, architecture)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(tokens))
    writer.add_token_types(list(tokens.values()))
    if template:
        writer.add_chat_template(template)
    writer.add_context_length(4096)
    writer.add_block_count(len(layers))
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(1)
    writer.add_head_count_kv([int("attn_k" in layer) for layer in layers])
    writer.add_layer_norm_rms_eps(1e-5)
    if architecture == "gemma2":
        writer.add_sliding_window(SLIDING_WINDOW)
    if architecture == "lfm2":
        writer.add_uint32("lfm2.shortconv.l_cache", 3)

    last_norm = "token_embd_norm" if architecture == "lfm2" else "output_norm"
    shapes = {"token_embd": (len(tokens), WIDTH), last_norm: _VECTOR}
    for number, layer in enumerate(layers):
        for name, shape in ({"attn_norm": _VECTOR} | _FEED_FORWARD | layer).items():
            shapes[f"blk.{number}.{name}"] = shape
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        values = np.ones(shape) if shape == _VECTOR else random.normal(0, WIDTH**-0.5, shape)
        writer.add_tensor(f"{name}.weight", values.astype("f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@contextmanager
def loaded(path):
    """Yield the model in a file, and the thread to run it on."""
    with closing(NativeThread()) as thread, closing(LlamaModel(path, thread)) as model:
        yield model, thread
