import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH")
@pytest.mark.parametrize("path", ["docs/examples/synthesize.yml", ".github/workflows/ci.yml"])
def test_a_workflow_passes_actionlint(path):
    done = subprocess.run(["actionlint", ROOT / path], capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
