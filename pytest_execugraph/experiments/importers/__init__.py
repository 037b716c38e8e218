"""Public benchmarks, written out as pytest suites. No code from a dataset runs on import.

``records`` reads a dataset's file. One of the ``converters/`` makes a ``task`` of each record, with
the help of ``syntax``. ``exercism`` and ``quixbugs`` make their tasks from a checkout instead.
``suite`` turns the tasks that ``selection`` keeps into files and adds the ``suite_files/``, and
``folder`` writes them without touching the user's own.
"""

from pytest_execugraph.experiments.importers.suite import import_suite

__all__ = ["import_suite"]
