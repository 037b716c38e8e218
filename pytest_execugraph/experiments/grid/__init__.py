"""Many runs of one suite, from a TOML file.

``plan`` reads the file as a ``Grid`` of ``Cell``s. ``runner`` runs each cell that has no report
with today's ``fingerprint``, and resumes an unfinished one from its ``journal``.
``instruction_files`` finds the team's conventions, which are part of that fingerprint.
"""

from pytest_execugraph.experiments.grid.plan import read_grid
from pytest_execugraph.experiments.grid.runner import run_grid

__all__ = ["read_grid", "run_grid"]
