"""The ``llamacpp:`` backend, which runs a GGUF model in this process.

- ``backend``: reads the model's name, and opens it with the two packages below.
- ``hub``: gets a model from Hugging Face into the cache, as a GGUF file.
- ``runtime``: runs that file. Importing it loads llama.cpp, so that waits until a model is opened.
- ``trie``: the replies that a prompt has had, so that none is sampled twice.
- ``resources``: the memory and the CPUs that this process may use.
"""
