"""From a reply's definitions to a ``Patch``.

1. ``reading`` tries each way to read a reply, and keeps the one that supplies the most targets.
   ``finished_code`` names its changes to what is no target.
2. ``matching`` finds each target's code, and gives ``Matches``. ``misnamed`` restores its name, and
   ``signatures`` fits it under the stub's header. ``inner_functions`` brings along what a nested
   one uses from the reply's copy of its outer function.
3. ``decorators``, ``classes`` and ``parameters`` decide what that header gains, with ``calls`` for
   what the reply's own code needs. ``type_parameters`` reconciles generic headers, and
   ``stand_ins`` writes the gains down.
4. ``linking`` adds the helpers that the code uses, by name or as ``special_methods``, and
   ``imports`` the imports. ``extras`` are what only the tests may need.

``patch`` has the result, and ``combining`` drops or swaps its definitions without parsing again.
"""

from pytest_execugraph.patches.combining import move, overlay, without
from pytest_execugraph.patches.patch import ModulePatch, Patch, written_targets
from pytest_execugraph.patches.reading import read_code, read_reply

__all__ = [
    "ModulePatch",
    "Patch",
    "move",
    "overlay",
    "read_code",
    "read_reply",
    "without",
    "written_targets",
]
