import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "synthesize.yml"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH")
def test_the_workflow_passes_actionlint():
    done = subprocess.run(["actionlint", EXAMPLE], capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
