"""Finds the strongest confinement that works on this machine."""

import functools
import subprocess
import sys
from dataclasses import dataclass
from typing import Literal

from pytest_execugraph.base.errors import SandboxError
from pytest_execugraph.base.settings import SandboxSettings
from pytest_execugraph.sandbox.confinement import landlock, seatbelt
from pytest_execugraph.sandbox.processes import interpreter

ConfinementLevel = Literal["landlock+namespaces", "landlock", "sandbox-exec", "unprotected"]

_WITHOUT_NAMESPACES = "so tests can reach the network and read the project's .env files"


@dataclass(frozen=True)
class Confinement:
    """The level in force. ``advice`` says what is missing from it, and what to do about that."""

    level: ConfinementLevel
    advice: tuple[str, ...] = ()


def detect_confinement(settings: SandboxSettings) -> Confinement:
    """Return the strongest level that the settings and the machine allow.

    Raises ``SandboxError`` if files cannot be protected, unless the user has accepted that.
    """
    if settings.mode == "unprotected":
        advice = (
            "Synthesized code can read, change and delete your files. "
            "Remove `synth_sandbox = unprotected` to confine it."
        )
        return Confinement("unprotected", (advice,))
    if sys.platform == "linux":
        return _linux(settings)
    allow_all = (seatbelt.PROGRAM, "-p", "(version 1)(allow default)", "/usr/bin/true")
    if sys.platform == "darwin" and not _refusal(*allow_all):
        advice = "On macOS memory is not limited, and a detached process can outlive its test."
        return Confinement("sandbox-exec", (advice,))
    raise _unprotectable(f"no sandbox is available on {sys.platform}", "Use Linux or WSL 2")


def _linux(settings: SandboxSettings) -> Confinement:
    """Return Landlock with namespaces if those can be had, and else Landlock alone."""
    version = landlock.abi()
    if not version:
        raise _unprotectable(
            "this kernel offers no Landlock", "Use Linux 5.13 or later with Landlock enabled"
        )
    advice = []
    level: ConfinementLevel = "landlock"
    if settings.mode == "landlock":
        advice.append(
            f"Namespaces are switched off, {_WITHOUT_NAMESPACES}. "
            "Remove `synth_sandbox = landlock` to use them."
        )
    elif refusal := _refusal(*interpreter.command("confinement.namespaces")):
        advice.append(
            f"Namespaces are refused here ({refusal}), {_WITHOUT_NAMESPACES}. Allow unprivileged "
            "user namespaces: on Ubuntu, `sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
        )
    else:
        level = "landlock+namespaces"
    if version < landlock.ABI_REFER:
        advice.append(
            "Tests cannot rename or link a file into another folder, even a temporary one. "
            "Linux 5.19 allows that."
        )
    if version < landlock.ABI_TRUNCATE and level == "landlock":
        advice.append("Programs that a test starts can truncate files. Linux 6.2 stops that.")
    if version < landlock.ABI_SIGNALS:
        advice.append("Tests can send signals to your other processes. Linux 6.12 stops that.")
    return Confinement(level, tuple(advice))


@functools.cache
def _refusal(*command: str) -> str | None:
    """Run a command, and return why it failed, or None if it worked."""
    try:
        trial = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if trial.returncode == 0:
        return None
    last_line = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return last_line or f"status {trial.returncode}"


def _unprotectable(cause: str, remedy: str) -> SandboxError:
    return SandboxError(
        f"Your files cannot be protected from synthesized code: {cause}. {remedy}, or accept "
        "the risk with `synth_sandbox = unprotected` in the pytest configuration."
    )
