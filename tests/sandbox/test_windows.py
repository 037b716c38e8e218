"""What Windows lacks, taken away on this system."""

import subprocess
import sys
from pathlib import Path

import pytest

from pytest_execugraph.base.errors import SandboxError

PLAIN_PYTEST = """
import sys
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "resource", "termios"]))
import pytest
sys.exit(pytest.main())
"""


def test_plain_pytest_needs_no_unix_module(tmp_path, no_other_plugins):
    (tmp_path / "test_it.py").write_text(
        "def test_it(pytestconfig): pytestconfig.option.synthesize"
    )
    done = subprocess.run([sys.executable, "-c", PLAIN_PYTEST], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done


def test_refused_symbolic_links_are_named(new_site, monkeypatch):
    def refuse(*arguments):
        error = OSError("A required privilege is not held by the client")
        error.winerror = 1314
        raise error

    monkeypatch.setattr(Path, "symlink_to", refuse)
    with pytest.raises(SandboxError, match="Developer Mode"):
        new_site(mode="unprotected").run("pass")
