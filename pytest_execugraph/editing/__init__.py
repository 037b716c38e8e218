"""From a model's reply to the bytes of the user's files."""

from pytest_execugraph.editing.diffs import diff
from pytest_execugraph.editing.encoding import decode
from pytest_execugraph.editing.files import write
from pytest_execugraph.editing.names import is_self_contained
from pytest_execugraph.editing.proposal import propose, without
from pytest_execugraph.editing.syntax import parse

__all__ = ["decode", "diff", "is_self_contained", "parse", "propose", "without", "write"]
