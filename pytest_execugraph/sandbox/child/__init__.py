"""The code that runs inside the sandbox. ``main`` assembles it from small pytest plugins.

- ``running/`` has the plugins that every child needs. ``instruments/`` are on request.
- ``failures/`` turns exceptions into ``Failure`` objects, with the help of ``origins``.
- ``values/`` describes live objects, for recorded arguments and for hints after an error.
- ``inputs/`` records the tests' calls of the new code, and runs others like them.
- ``warmup`` prepares the fork server, and ``descendant`` any interpreter that a test starts.
- ``mirror_imports`` is used where there are no namespaces to mount the candidate in.
"""
