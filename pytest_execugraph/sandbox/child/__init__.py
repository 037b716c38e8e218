"""The code that runs inside the sandbox. ``main`` assembles it from small pytest plugins.

- ``running/`` selects, runs and reports the tests. ``instruments/`` observe them on request.
- ``failures/`` turns exceptions into ``Failure`` objects, with the help of ``origins``.
- ``values/`` describes live objects, for recorded arguments and for hints after an error.
- ``inputs/`` records the tests' calls of the new code, and runs others like them.
- ``command`` runs one of the team's commands in the place of pytest.
- ``warmup`` prepares the fork server, and ``descendant`` any interpreter that a test starts.
- ``mirror_imports`` is used where there are no namespaces to mount the candidate in.
"""
