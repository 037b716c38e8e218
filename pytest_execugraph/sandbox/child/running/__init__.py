"""The pytest plugins that decide what a child runs, and report on it.

- Every child has ``options``, ``selection`` (or ``whole_suite``), ``reporter`` and ``timeouts``.
- ``screening`` and ``mutant_screening`` replace pytest's loop, to try many variants in one run.
"""
