"""Runs a GGUF model in this process. Importing a module here loads llama.cpp.

- ``engine``: queues requests, and generates their replies in batches with the files below.
- ``loading``: makes the model and its context, on the GPU as far as they fit.
- ``model``: the weights and the tokenizer.
- ``chat``: turns a request into tokens.
- ``reasoning``: keeps thinking apart from the answer.
- ``context``: evaluates tokens, and remembers them for later requests.
- ``sampler``: picks each next token.
- ``native``: makes llama.cpp's long calls quiet and interruptible.

These modules use the C API: the ``Llama`` class cannot be interrupted during a prompt, redirects
the terminal while it loads, and checks the whole vocabulary against a grammar for every token.
"""

import os
from importlib import import_module

# OpenMP threads spin for milliseconds at each of a token's hundreds of barriers. When another
# program wants a core, that makes decoding up to a hundred times slower; a short spin does not.
_SPIN = {"GOMP_SPINCOUNT": "2000", "KMP_BLOCKTIME": "0"}
# OpenMP reads these as it loads, so they are set only for the import, unless the user chose some.
_ours = _SPIN if os.environ.keys().isdisjoint([*_SPIN, "OMP_WAIT_POLICY"]) else {}
os.environ.update(_ours)
try:
    import_module("llama_cpp")
finally:
    for _name in _ours:
        del os.environ[_name]
