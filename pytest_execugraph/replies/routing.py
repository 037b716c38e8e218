"""Which of a problem's modules each statement of a reply is meant for.

A reply may hold a whole library. The code for other modules than the given ones is then left out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pytest_execugraph.base.errors import UnusableReplyError
from pytest_execugraph.base.problem import is_fix
from pytest_execugraph.replies.fences import Block
from pytest_execugraph.replies.salvage import BrokenDefinition, Statement, salvage
from pytest_execugraph.source.scopes import bound
from pytest_execugraph.source.syntax import ImportNode
from pytest_execugraph.source.target_module import TargetModule
from pytest_execugraph.source.text.snippets import FILE_COMMENT, MODULE_COMMENT, Snippet

_MOST_STATEMENTS = 5_000
# How a model introduces the code that it is replacing, and the code that replaces it.
_OLD = re.compile(
    r"\b(?:original|previous|old|buggy|incorrect|wrong) (?:code|version|\w+ was)", re.I
)
_NEW = re.compile(r"\b(?:fix|correct|updat|improv|revis|new|better|instead|replac|should)", re.I)
_TEST_FILE = re.compile(r"\b((?:test_\w+|\w+_test|tests|conftest)\.py)\W*(?:python)?$")

# A given module, the name of some other module, or None for code without a label.
_Addressee = TargetModule | str | None


def route(blocks: Sequence[Block], modules: Sequence[TargetModule]) -> list[list[Statement]]:
    """Return each module's statements, the weakest claim first, since the last version wins."""
    sections: dict[_Addressee, list[Statement]] = defaultdict(list)
    for statement, addressee in labelled(blocks, [each for each in modules if each.targets]):
        sections[addressee].append(statement)
    routed = []
    for module in modules:
        statements = sections.get(None, []) + sections.get(module, [])
        routed.append([*_misplaced(module, statements, sections), *statements])
    return routed


def labelled(
    blocks: Sequence[Block], modules: Sequence[TargetModule]
) -> list[tuple[Statement, _Addressee]]:
    """Return each statement with the module that its label names, the weakest claim first."""
    labels = _Labels(blocks, modules)
    found = [each for block in sorted(blocks, key=_rank) for each in labels.addressed(block)]
    if len(found) > _MOST_STATEMENTS:
        raise UnusableReplyError(
            f"The reply has more than {_MOST_STATEMENTS:,} top-level statements. Write less."
        )
    return found


def is_test_file(addressee: _Addressee) -> bool:
    """Return True if a label names a test module or a conftest."""
    return isinstance(addressee, str) and bool(
        _TEST_FILE.search(addressee.removesuffix(".py") + ".py")
    )


def module_meant_by(label: str, names: Sequence[str]) -> str | None:
    """Return the module that a dotted label means. It may have more of the path, or less."""
    within = [name for name in names if f".{label}".endswith(f".{name}")]
    around = [name for name in names if name.endswith(f".{label}")]
    return max(within or around, key=len) if within or len(around) == 1 else None


def _misplaced(
    module: TargetModule, own: list[Statement], sections: dict[_Addressee, list[Statement]]
) -> Iterator[Statement]:
    """Yield the code under other labels that has the only version of one of a module's targets."""
    lacking = _wanted(module).difference(*map(_defined, own))
    for addressee, statements in sections.items() if lacking else ():
        if isinstance(addressee, str):
            # The label is wrong, so the helpers and imports under it come too.
            if any(_defined(each) & lacking for each in statements):
                yield from statements
        elif addressee and addressee is not module:
            stray = lacking.difference(_wanted(addressee), addressee.names)
            yield from (each for each in statements if _defined(each) & stray)


def _wanted(module: TargetModule) -> set[str]:
    """Return the top-level names that are targets, or that hold some."""
    return {target.name.partition(".")[0] for target in module.targets}


def _defined(statement: Statement) -> set[str]:
    content = statement.content
    if isinstance(content, BrokenDefinition):
        return {content.path[0]}
    return set() if isinstance(content.node, ImportNode) else bound([content.node])


def _rank(block: Block) -> tuple[bool, bool]:
    """Code in a fence outranks code in prose, and any outranks what is quoted as the mistake."""
    is_old = _OLD.search(block.label) and not _NEW.search(block.label)
    return not is_old, block.fenced


class _Labels:
    """Reads the ``# module:`` lines, file names and captions of one reply."""

    def __init__(self, blocks: Sequence[Block], modules: Sequence[TargetModule]) -> None:
        self._by_name = {module.file.name: module for module in modules}
        # The modules that the reply calls by their very names. No other label can mean these.
        self._exact = {name for block in blocks for name in MODULE_COMMENT.findall(block.text)}

    def addressed(self, block: Block) -> Iterator[tuple[Statement, _Addressee]]:
        """Yield each statement with the module of the last file comment, or else of the caption."""
        caption = self._named_module(block.label) or self._test_file(block.label)
        addressee: _Addressee = caption
        is_explicit = False
        for content in salvage(block):
            for comment in _file_comments(content):
                if label := MODULE_COMMENT.fullmatch(comment):
                    name, is_explicit = label[1], True
                    addressee = self._by_name.get(name) or self._named_module(comment) or name
                else:
                    # An unknown file name is the model's invention, or an ordinary comment.
                    otherwise = addressee if is_explicit else caption
                    addressee = self._named_module(comment) or self._test_file(comment) or otherwise
            yield Statement(content, block), addressee

    def _test_file(self, label: str) -> str | None:
        """Return the test file that a label names. A fix would take its helpers for new code."""
        found = _TEST_FILE.search(label)
        return found[1] if found and is_fix(each.file for each in self._by_name.values()) else None

    def _named_module(self, label: str) -> TargetModule | None:
        """Return the given module that a label names, as a dotted name or as a path."""
        names = [name for name in self._by_name if name not in self._exact]
        for word in reversed(re.findall(r"[\w./\\]+", label)):
            word = word.strip(".")
            dotted = re.sub(r"[/\\]", ".", word.removesuffix(".py")).removesuffix(".__init__")
            is_qualified = word.endswith(".py") or "." in dotted
            may_name_one = is_qualified or "module" in label.lower() or f"`{word}`" in label
            if may_name_one and (name := module_meant_by(dotted, names)):
                return self._by_name[name]
        return None


def _file_comments(content: Snippet | BrokenDefinition) -> list[str]:
    """Return the comments above a statement that name a file or a module."""
    if isinstance(content, BrokenDefinition):
        above = list(content.above)
    else:
        above = content.code.lines[content.floor : content.code.first_row(content.node)]
    lines = (line.strip() for line in above if len(line) < 200)
    return list(filter(FILE_COMMENT.fullmatch, lines))
