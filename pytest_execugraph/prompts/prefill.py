"""The source that a reply can be started with, so that the model goes straight on to a body."""

import ast

from pytest_execugraph.base.problem import Target
from pytest_execugraph.prompts import definition_text
from pytest_execugraph.prompts.facts import ProblemFacts
from pytest_execugraph.prompts.sections.suspects import definitions_of
from pytest_execugraph.source.module import Definition
from pytest_execugraph.source.text.type_parameters import class_header, type_brackets

_KEYWORDS: dict[type[ast.stmt], str] = {
    ast.FunctionDef: "def",
    ast.AsyncFunctionDef: "async def",
    ast.ClassDef: "class",
}


def find_openings(facts: ProblemFacts) -> dict[Target, str]:
    """Return the header and docstring of each function or class target, within its classes.

    A nested stub has none, since its header alone would lead the model out of its scope.
    """
    openings = {}
    for target, definition in facts.definitions.items():
        if definition.kind != "variable" and not definition.container:
            lines = []
            for owner in definition_text.enclosing_classes(definition):
                indent = " " * owner.node.col_offset
                lines.append(f"{indent}class {owner.name}{type_brackets(owner.node)}:")
            openings[target] = "\n".join([*lines, definition_text.opening(definition), ""])
    return openings


def find_fix_openings(facts: ProblemFacts) -> list[str]:
    """Return the start of a reply that goes straight to a suspect, for each, the likeliest first.

    It ends before the decorators and the parameters, since a fix may change those. At a place for
    new code, it starts a definition of the kind that stands last there.
    """
    openings = []
    for suspect in facts.suspects:
        definitions = definitions_of(facts, suspect)
        if definitions and not definitions[-1].container:
            openings.append(_fix_opening(suspect.target, definitions[-1]))
    return openings


def _fix_opening(target: Target, definition: Definition) -> str:
    is_new = not target.name
    indent = " " * definition.node.col_offset
    lines = [f"# module: {target.module}"]
    for owner in definition_text.enclosing_classes(definition):
        assert isinstance(owner.node, ast.ClassDef)
        lines.append(" " * owner.node.col_offset + class_header(owner.node))
    if definition.parent and is_new:
        # Without this, a model writes the class anew, from `__init__` on.
        lines.append(f"{indent}# ... existing code ...\n")
    return "\n".join([*lines, indent + _first_words(definition, is_new=is_new)])


def _first_words(definition: Definition, *, is_new: bool) -> str:
    if definition.kind not in ("function", "class"):
        return ""
    # A new method seldom has the decorator of its neighbour. A new route does.
    if definition.decorators and not (is_new and definition.parent):
        return "@"
    keyword = _KEYWORDS[type(definition.node)]
    return keyword if is_new else f"{keyword} {definition.name}"


def task_as_prefill(facts: ProblemFacts) -> tuple[str | None, list[Definition]]:
    """Return what to put before a lone stub's opening, if the two can stand for the whole task.

    That is the imports of a module with nothing else in it, an empty text for any other module,
    or None if they cannot. With it come the definitions that the prompt then need not show.
    """
    # Beside tests, a stub that is left out of the prompt is followed less closely.
    if facts.shows_tests or facts.suspects:
        return None, []
    if len(facts.problem.targets) != 1 or not facts.definitions:
        return None, []
    [stub] = facts.definitions.values()
    if stub.kind != "function" or stub.parent or stub.container:
        return None, []
    after_docstring = definition_text.as_task(stub).removeprefix(definition_text.opening(stub))
    if after_docstring.strip() not in ("", "...", "pass"):
        return None, []
    others = [definition for definition in stub.outline.top if definition is not stub]
    if others and all(isinstance(other.node, ast.Import | ast.ImportFrom) for other in others):
        return "\n".join(other.text for other in others) + "\n\n\n", [*others, stub]
    return "", [stub]
