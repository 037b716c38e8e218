"""The sampling settings that the built-in backends share, so that their results compare."""

TOP_K = 40
TOP_P = 0.95
# For the candidates after the greedy first one.
WARM_TEMPERATURE = 0.8


def fixed_seed(seed: int) -> int:
    """Map a seed to 32 bits, avoiding all ones: llama.cpp and Ollama take that as "random"."""
    return seed % 0xFFFF_FFFF
