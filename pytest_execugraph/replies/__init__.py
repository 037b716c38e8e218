"""From a model's text to definitions.

While the reply is being written, ``stopping`` says when to end it, with ``completeness``, and
``comments`` finds what need not be written. Then:

1. ``unpacking`` takes the answer out of ``tool_calls``, and from between file ``separators``.
2. ``shapes`` lists the forms that a reply can take, and yields each way to read it.
   ``bodies`` gives a header to a body that came alone, and ``entities`` decodes HTML.
3. ``fences`` splits text into ``Block``s.
4. ``salvage`` finds a block's statements, among prose and broken code.
5. ``routing`` says which module each statement is for.
6. ``symbols`` files a module's statements by name, in a ``SymbolTable``.

A diff or a SEARCH/REPLACE block is read by ``line_edits``, and applied by ``line_matching``.
``literals`` keeps the search for tokens, tags and entities out of strings.
"""

from pytest_execugraph.replies.comments import start_of_comment
from pytest_execugraph.replies.completeness import always_returns, names_in, undefined_names
from pytest_execugraph.replies.stopping import (
    FENCE,
    code_so_far,
    end_of_code,
    end_of_fix,
    end_of_function,
    is_looping,
    seems_to_loop,
)

__all__ = [
    "FENCE",
    "always_returns",
    "code_so_far",
    "end_of_code",
    "end_of_fix",
    "end_of_function",
    "is_looping",
    "names_in",
    "seems_to_loop",
    "start_of_comment",
    "undefined_names",
]
