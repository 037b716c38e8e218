"""The pytest side of a run under `--synthesize`.

`plugin.py` has the pytest hooks, and takes a session through these steps:

- `settings.py` reads and checks the options.
- `collect/` lets pytest collect tests whose code is missing, and describes them for discovery.
- `run/` finds the problems and solves them. `trials.py` has its unit of work.
- `review/` asks which solutions to write, for `--synth-review`.
- `write/` rechecks the solutions and writes them, for that and for `--synth-write`.
- `replay/` shows the sandbox's results as this session's own.
- `gate/` judges the gates and sets the exit code.

`distributed/` shares the solving between pytest-xdist's workers. `libraries.py` keeps our
dependencies apart from project modules of the same names. `inspection.py` serves the `doctor` and
`graph` commands, and `problem_list.py` serves `--collect-only`.
"""

from pytest_execugraph.session.libraries import library_imports

# `python -m pytest` and the ini key `pythonpath` have put the project on sys.path by now.
with library_imports():
    from pytest_execugraph.session.plugin import SynthesisPlugin

__all__ = ["SynthesisPlugin"]
