"""Describes live objects for a model, without running any of their code.

- ``introspection`` reads what objects and classes store, and ``plain`` writes numbers and texts.
- ``members`` lists what an object offers, with the help of ``relations`` and ``signatures``.
- ``secrecy`` decides which values may be shown.
- ``description`` puts these together for one value.
"""
