"""From a model's reply to the bytes of the user's files."""

from pytest_execugraph.editing.diffs import diff
from pytest_execugraph.editing.encoding import decode
from pytest_execugraph.editing.endings import is_finished
from pytest_execugraph.editing.files import write
from pytest_execugraph.editing.proposal import propose, without
from pytest_execugraph.editing.syntax import parse

__all__ = ["decode", "diff", "is_finished", "parse", "propose", "without", "write"]
