"""What every layer shares. Standard library only, so it is cheap to import.

The data of a run, in the order that it arises:

- ``settings``: what the user asked for, declared with ``options``.
- ``problem``: the code to write, and the tests that need it.
- ``suspects``: the existing code that a fix may have to change.
- ``agent``: the steps of a workflow, and what each is given.
- ``strategy``: what to ask for after a failure.
- ``backend``: a request to a model, and its reply.
- ``runs``, ``failure`` and ``verdict``: what the tests did with a candidate, and what that means.
- ``commands``: the team's checks and formatter, which a passing candidate meets next.

Used throughout: ``errors``, ``limits``, ``naming`` (in messages), ``files`` (reading and
writing text) and ``drafts`` (the temporary files of a write).
"""
