"""What the user adds to every prompt: `synth_instructions` and `--synth-hint`.

Neither is ever cut or left out, so they are no excerpts, and their length is limited instead.
"""

from collections.abc import Iterable
from pathlib import Path

from pytest_execugraph.base import limits
from pytest_execugraph.base.errors import UsageError
from pytest_execugraph.base.files import read_text
from pytest_execugraph.base.settings import Settings
from pytest_execugraph.prompts.layout import fenced

# For each token of the window. That comes to about half of it.
_CHARACTERS_PER_TOKEN = 2


def read_instructions(paths: Iterable[Path]) -> str:
    """Return the files as one text. Raise ``UsageError`` if one is not a text file."""
    texts = []
    for path in dict.fromkeys(paths):
        texts.append(read_text(path, "the synth_instructions file", limits.SOURCE_BYTES).strip())
    return "\n\n".join(filter(None, texts))


def check_steering(settings: Settings) -> None:
    """Raise ``UsageError`` if the instructions and the hint would crowd out the problem."""
    length = len(settings.instruction_text) + len(settings.hint)
    limit = settings.context_tokens * _CHARACTERS_PER_TOKEN
    if length > limit:
        sources = [path.name for path in settings.instructions]
        sources += ["the hint"] if settings.hint else []
        raise UsageError(
            f"too much text for every prompt in {' and '.join(sources)}: {length:,} characters,"
            f" and the limit is {limit:,}. Shorten it, or raise synth_context_tokens"
        )


def steered(brief: str, settings: Settings) -> str:
    """Return what a prompt says of a problem, between the instructions and the hint.

    The instructions come first, so that a backend's cache of them serves all problems. The hint
    comes last, where a small model looks.
    """
    instructions, hint = settings.instruction_text, settings.hint
    parts = [
        instructions and f"Keep to the project's conventions:\n{fenced(instructions)}",
        brief,
        hint and f"Follow this hint from the user: {hint}",
    ]
    return "\n\n".join(filter(None, parts))
