"""An audit's runs of the sandbox, which share one clock."""

import time
from collections.abc import Sequence

from pytest_execugraph.base.problem import Edit
from pytest_execugraph.evaluator.probe.judged_run import JudgedRun
from pytest_execugraph.sandbox.protocol.inputs import InputOptions
from pytest_execugraph.sandbox.protocol.job import Instrument
from pytest_execugraph.sandbox.runner import RunRequest
from pytest_execugraph.workflow.job import Job, short_timeout

# No run starts after this time, not counting what earlier runs took beyond their share of it.
SECONDS = 30.0


class AuditRuns:
    """Runs the job's visible tests, which took ``test_seconds`` together on the solution."""

    def __init__(self, job: Job, test_seconds: float) -> None:
        self.job = job
        self._timeout = min(short_timeout(test_seconds), job.settings.sandbox.timeout)
        self._started = time.monotonic()
        # Something was left out for lack of time.
        self.was_hurried = False

    def seconds_left(self, share: float = 1.0) -> float:
        """Return the time until a share of the audit's whole time has gone by."""
        return self._started + share * SECONDS - time.monotonic()

    def has_time(self, share: float = 1.0) -> bool:
        """Return True if another run may start within a share of the time."""
        has_time = self.seconds_left(share) > 0
        self.was_hurried |= not has_time
        return has_time

    def ensure(self, share: float) -> None:
        """Leave this share of the time for what follows, however long the runs so far took."""
        self._started += max(0.0, share * SECONDS - self.seconds_left())

    def run(
        self, edits: Sequence[Edit], *instruments: Instrument, inputs: InputOptions | None = None
    ) -> JudgedRun:
        """Run the tests once, on the exact bytes of the edits."""
        request = RunRequest(
            edits=edits,
            selection=self.job.discovered.visible,
            timeout=self._timeout + (inputs.seconds if inputs else 0),
            instruments=instruments,
            inputs=inputs,
        )
        return self.job.evaluator.run_once(request)
