"""Decides, by running the tests in the sandbox, whether a candidate is a solution.

- ``evaluator``: ``Evaluator``, through which the rest of the plugin asks for every run.
- ``run``: starts the runs, and goes on in a new child after a hang or a crash.
- ``probe/``: what one run showed: each test's lines and failure, coverage, suspect lines.
- ``checks/``: the list of checks that a candidate must pass.
- ``verdict``: applies that list, and builds the verdict.
- ``commands/``: the team's own checks and formatter.
- ``feedback``: words a failure for the model, quoting lines that ``source_lookup`` finds.
- ``caught_errors``: finds the error behind a 500, or another failure that hides it.
- ``obstacles``: recognizes tests that no code could make pass.
- ``screening``: prepares single edits of a candidate, to be tried together in one run.
- ``recheck``: runs the whole suite before a write.
- ``regressions``: runs it on a fix, to find the tests that the fix breaks.
"""

from pytest_execugraph.evaluator.evaluator import Evaluator
from pytest_execugraph.evaluator.recheck import Recheck, RecheckResult

__all__ = ["Evaluator", "Recheck", "RecheckResult"]
