"""The failures that are reported as one message instead of a traceback."""


class ExecuGraphError(Exception):
    """The base class of our errors. The message says what happened and what to do next."""


class UsageError(ExecuGraphError):
    """An option, a marker or a file that the user gave is wrong. Exit 4."""


class OutageError(ExecuGraphError):
    """A model, the sandbox or a plugin failed, so the candidate has no verdict. Exit 3."""


class BackendError(OutageError):
    """A backend could not produce a reply.

    ``passing=True`` marks the failure as temporary: the call is repeated after a pause, and costs
    no attempt. ``retry_after`` is the server's ``Retry-After`` header, seconds or a date, which the
    pause then respects.
    """

    def __init__(self, message: str, *, passing: bool = False, retry_after: str = "") -> None:
        super().__init__(message)
        self.passing = passing
        self.retry_after = retry_after


class SandboxError(OutageError):
    """Tests could not be run under confinement."""


class PluginError(OutageError):
    """A plugin that the run cannot do without raised, or returned the wrong type."""


class ObstacleError(ExecuGraphError):
    """A problem's tests cannot run, whatever is written. The other problems go on. Exit 3."""


class TooLargeError(ExecuGraphError):
    """A problem is past a stated limit. The other problems go on."""


class UnusableReplyError(ExecuGraphError):
    """A reply holds no code that can be evaluated. The message is feedback for the model."""


class WriteRefusedError(ExecuGraphError):
    """A solution was not written, and the files are as they were. Exit 1."""
