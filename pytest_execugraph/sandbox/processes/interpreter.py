"""The command that calls one of our functions in a fresh interpreter."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]


def command(module: str, *arguments: str, path: Sequence[str] = ()) -> list[str]:
    """Return the command that calls ``main(*arguments)``, with ``path`` added to ``sys.path``.

    ``module`` is named from the sandbox's package, as in ``child.main``.
    """
    code = (
        # The first entry is the working directory, whose modules must shadow nothing.
        "import sys; sys.path[:] = filter(None, sys.path); import json; "
        "sys.path += [entry for entry in json.loads(sys.argv[1]) if entry not in sys.path]; "
        # Only this process imports the child's modules, so nobody else would cache their bytecode.
        f"sys.dont_write_bytecode = {sys.dont_write_bytecode}; "
        f"from pytest_execugraph.sandbox.{module} import main; main(*sys.argv[2:])"
    )
    search = json.dumps([*path, str(PACKAGE.parent)])
    return [sys.executable, *_flags(), "-c", code, search, *arguments]


def _flags() -> list[str]:
    """Return the flags of this interpreter that change how code behaves, such as ``-O``."""
    counts = {"O": sys.flags.optimize, "b": sys.flags.bytes_warning, "s": sys.flags.no_user_site}
    flags = [f"-{letter * count}" for letter, count in counts.items() if count]
    flags += [f"-W{option}" for option in sys.warnoptions]
    for name, value in sys._xoptions.items():
        flags.append(f"-X{name}" if value is True else f"-X{name}={value}")
    return flags
