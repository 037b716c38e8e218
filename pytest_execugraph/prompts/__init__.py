"""What the model is shown of a problem.

Each function in ``sections.SECTIONS`` takes the ``ProblemFacts`` and yields ``Excerpt``s, each with
a priority and a relevance. ``relevance`` scores the project's definitions for them. ``fitting``
chooses the excerpts that the model has room for, and ``layout`` makes text of them.
``PromptContext`` does that for one problem, and is all that other packages use.

``definition_text`` gives a definition at several lengths, ``summaries`` at its shortest, and
``prefill`` the start of a reply. ``surroundings`` shows a nested stub within its function or block.
``lookup`` answers an agent that asks for a definition by name. ``steering`` adds the team's
instructions and the user's hint.
"""

from pytest_execugraph.prompts.context import PromptContext, build_context

__all__ = ["PromptContext", "build_context"]
