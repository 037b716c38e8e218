"""BigCodeBench: a documented function that calls libraries, and a unittest class for it."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec

from pytest_execugraph.experiments.importers import syntax
from pytest_execugraph.experiments.importers.converters.humaneval import stub_of
from pytest_execugraph.experiments.importers.records import BadRecordError, DatasetRecord
from pytest_execugraph.experiments.importers.task import PassedOverError, Task, module_name
from pytest_execugraph.source.scopes import bound, own_scope, used
from pytest_execugraph.source.syntax import last_name
from pytest_execugraph.source.text.encoding import unix_newlines

_JUDGE = "judge_bigcodebench"
_TEST_CLASS = "TestCases"
_SKIPPED = "whose tests will be skipped until the libraries that `pytest -rs` names are installed"
_NLTK_DATA = re.compile(r"\bnltk\.(download|corpus)\b|\b(word_tokenize|sent_tokenize|pos_tag)\b")
# Libraries that pandas and Beautiful Soup load only when they need them, each with the code that
# makes them do so.
_LOADED_LATE = {
    "matplotlib": re.compile(r"\.(plot|hist|boxplot)[.(]|\bscatter_matrix\("),
    "scipy": re.compile(r"""kind=["'](kde|density)|\.plot\.(kde|density)\("""),
    "openpyxl": re.compile(r"\b(to_excel|read_excel|ExcelWriter)\("),
    "xlrd": re.compile(r"(?s)\A(?=.*\bread_excel\()(?=.*\.xls\b)"),
    "lxml": re.compile(r"""\bread_html\(|["']lxml["']"""),
}

_Import = ast.Import | ast.ImportFrom


def convert(record: DatasetRecord) -> Task:
    """Return the task for a record, in the benchmark's Complete form."""
    module = module_name("bigcodebench", record, "task_id")
    entry = syntax.identifier(record.text("entry_point"), "entry_point")
    prompt = unix_newlines(record.text("complete_prompt"))
    stub = stub_of(prompt, entry, "complete_prompt")
    body = unix_newlines(record.text("canonical_solution", ""))
    solution = f"{prompt.rstrip()}\n{body}"
    solution_tree = syntax.parse(solution, "canonical_solution")
    test = unix_newlines(record.text("test"))
    test_tree = syntax.parse(test, "test")
    if _TEST_CLASS not in bound(test_tree.body):
        raise BadRecordError(f"'test' does not define the class {_TEST_CLASS}")
    if _NLTK_DATA.search(solution + test):
        raise PassedOverError("with a need for NLTK's data, which the sandbox cannot download")
    if _writes_at_import(solution_tree) or _writes_at_import(test_tree):
        raise PassedOverError("whose import writes a file, which the sandbox refuses")

    # The benchmark runs a solution and its tests in one namespace, and each uses the other's names.
    test_imports = [node for node in test_tree.body if isinstance(node, _Import)]
    offered = bound(syntax.parse(stub, "complete_prompt").body)
    shared = sorted((used(test_tree.body) & offered - bound(test_imports)) | {entry})
    lacking = used(solution_tree.body) - bound(solution_tree.body)
    borrowed = [f"{ast.unparse(node)}\n" for node in test_imports if bound([node]) & lacking]

    needed = _requirements([solution_tree, test_tree], f"{solution}\n{test}")
    head = "require(\n" + "".join(f"    {statement!r},\n" for statement in needed) + ")\n"
    head += f"from {module} import {', '.join(shared)}"
    return Task(
        module,
        entry,
        stub,
        "".join([*borrowed, solution]) if body.strip() else None,
        imports=(f"from {_JUDGE} import require, setUpModule, tearDownModule",),
        definitions=(head, _own_file(test, test_tree, module)),
        judge=_JUDGE,
        note=None if all(map(_is_installed, needed.values())) else _SKIPPED,
    )


def _writes_at_import(tree: ast.Module) -> bool:
    """Return True if a module makes a folder or opens a log file as it loads."""
    for node in own_scope(tree.body):
        if isinstance(node, ast.Call):
            names_a_file = any(keyword.arg == "filename" for keyword in node.keywords)
            if names_a_file or last_name(node) in ("makedirs", "mkdir"):
                return True
    return False


def _requirements(trees: Iterable[ast.Module], code: str) -> dict[str, str]:
    """Return the import statements that have to work, each with its module.

    Those of the standard library count too, since a newer Python lacks some of its modules.
    """
    needed = dict(pair for tree in trees for pair in _imports(tree))
    for library, pattern in _LOADED_LATE.items():
        if pattern.search(code):
            needed[f"import {library}"] = library
    return needed


def _imports(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Yield a statement for each import in a node, be it made by a mock, and its module."""
    match node:
        case ast.Import(names):
            yield from ((f"import {entry.name}", entry.name) for entry in names)
        case ast.ImportFrom(str(module)):
            yield ast.unparse(node), module
        case ast.Call(function, [ast.Constant(str(target)), *_]) if last_name(function) == "patch":
            module = target.partition(".")[0]
            if module.isidentifier() and not module.startswith("__"):
                yield f"import {module}", module
        case ast.Try(body=[ast.Import() | ast.ImportFrom()]):
            return  # It has a fallback.
    for child in ast.iter_child_nodes(node):
        yield from _imports(child)


def _is_installed(module: str) -> bool:
    """Return True if a module's package can be found. Nothing is imported."""
    package = module.partition(".")[0]
    return package in sys.modules or find_spec(package) is not None


def _own_file(test: str, tree: ast.Module, module: str) -> str:
    """Return the test code as it has to be once the solution is in another module."""

    def changes(node: ast.AST) -> Iterator[syntax.Replacement]:
        if isinstance(node, ast.Name) and node.id == "__name__":
            yield node, repr(module)  # As in patch(__name__ + ".randint").

    lines = [syntax.replace_nodes(test, "test", changes).strip("\n")]
    # The benchmark runs one class, and pytest would run all.
    mentioned = used(tree.body) | {_TEST_CLASS}
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and node.name not in mentioned:
            lines.append(f"del {node.name}")
    return "\n".join(lines)
