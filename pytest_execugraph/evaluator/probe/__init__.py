"""The probe: one run of the tests, with the lines that each ran and each failure as fields.

- ``results``: ``Probe``, built from a child's log, with a ``NodeResult`` for each test.
- ``aborted_runs``: the failure of a test in which the child hung, crashed or exited.
- ``quoted_errors``: the facts of an error that no exception holds as fields.
- ``recorded_calls``: the arguments that a test passed to the targets.
- ``project_lines``: the lines of the whole project that a test ran, and its traceback.
- ``judged_run``: a probe summed up as a pass, or as its first failure.
- ``coverage`` and ``fault_location``: what the lines that ran say about a candidate.
"""
