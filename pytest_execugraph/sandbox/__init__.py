"""Runs pytest in a confined child process, and records what happened. It judges nothing.

- ``runner`` is the way in. It prepares ``files/`` and the ``environment/``.
- ``commands`` has what differs when one of the team's commands runs in the place of pytest.
- ``processes/`` starts the ``child/``, which puts itself under ``confinement/``.
- ``protocol/`` is the job that goes in, and the events that come out.
"""

from pytest_execugraph.sandbox.confinement.levels import detect_confinement

__all__ = ["detect_confinement"]
