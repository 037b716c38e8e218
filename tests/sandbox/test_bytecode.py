"""The sandbox caches the bytecode of its own modules, and never that of a candidate."""

import os
import subprocess
import sys

import pytest

from pytest_execugraph.sandbox.processes import interpreter


@pytest.mark.parametrize("allowed", [True, False])
def test_our_modules_are_cached_if_the_user_allows_it(tmp_path, monkeypatch, allowed):
    monkeypatch.setattr(sys, "dont_write_bytecode", not allowed)
    environment = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPYCACHEPREFIX": str(tmp_path)}
    # The import is all that matters here. This module has no `main` to call.
    command = interpreter.command("files.relocation")
    subprocess.run(command, env=os.environ | environment, capture_output=True)
    assert bool(list(tmp_path.rglob("relocation.*.pyc"))) is allowed


def test_a_candidate_is_never_cached(site):
    assert not site.failures("assert sys.dont_write_bytecode")
