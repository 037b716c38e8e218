"""The sections of a prompt: what a colleague would read before writing the targets.

To add one, write a function that takes the ``ProblemFacts`` and yields ``Excerpt``s, and put it in
``SECTIONS``. ``context_files.py`` is a short example. Each excerpt names its own ``Section``, which
has the title, the position in the prompt and the language of the fence. Add it to "What the model
sees" in docs/problems.md too.
"""

from collections.abc import Callable, Iterable

from pytest_execugraph.prompts.excerpt import Excerpt
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.sections import (
    arguments,
    context_files,
    earlier_parts,
    examples,
    modules,
    project_code,
    settings,
    suspects,
)

# Among excerpts of one priority and relevance, those of an earlier function get the room first.
SECTIONS: list[Callable[[ProblemFacts], Iterable[Excerpt]]] = [
    suspects.suspects,
    modules.around_the_targets,
    arguments.recorded_arguments,
    earlier_parts.earlier_parts,
    context_files.context_files,
    examples.example_tests,
    settings.settings,
    project_code.project_code,
]
