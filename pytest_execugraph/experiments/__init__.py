"""Measuring a model or an agent: benchmarks to run, and statistics on the results.

- ``importers/`` writes a public benchmark as a pytest suite.
- ``launch`` runs ``pytest --synthesize`` in a child process, with ``launch_plugin`` inside it.
- ``grid/`` launches a suite with many settings, and ``rescore`` with a report's old candidates.
- ``compare`` pairs the resulting reports, using ``significance``, and ``tables`` prints them.
  ``pairing`` finds the same fix in two reports.
"""
