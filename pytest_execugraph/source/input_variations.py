"""Makes up calls that are like recorded ones, by changing the literals in their source."""

import ast
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from pytest_execugraph.source.syntax import parse
from pytest_execugraph.source.text.snippets import ParsedCode

_NUMBER = re.compile(r"-?\d{1,12}(\.\d{1,12})?")
# Sizes up to this are tried for texts and lists, since code compares lengths with its constants.
_LONGEST = 40
_MOST_CONSTANTS = 12
_MOST_CHARACTERS = 400
_MOST_STEPS = 4


@dataclass(frozen=True)
class Constants:
    """The numbers and texts that the code under test knows, and so may treat specially."""

    numbers: Sequence[Decimal] = ()
    texts: Sequence[str] = ()


def constants_in(nodes: Iterable[ast.AST], more_numbers: Iterable[str] = ()) -> Constants:
    """Return the first few numbers and short texts among some nodes."""
    literals = (node.value for node in nodes if isinstance(node, ast.Constant))
    values = [str(value) for value in literals if type(value) in (int, float, str)]
    values = list(dict.fromkeys([*values, *more_numbers]))
    numbers = [Decimal(value) for value in values if _NUMBER.fullmatch(value)]
    texts = [value for value in values if not _NUMBER.fullmatch(value) and 0 < len(value) <= 12]
    return Constants(numbers[:_MOST_CONSTANTS], texts[:_MOST_CONSTANTS])


def has_negatives(call: str) -> bool:
    return any((_number_in(node) or 0) < 0 for node in _literals(parse(call)))


def variations(seeds: Sequence[str], constants: Constants, count: int) -> list[str]:
    """Return the seeds and about ``count`` calls like them, the least changed first.

    Half are one change away from the shortest seeds, and the others a few random changes away from
    any. The same arguments always give the same calls.
    """
    changer, dice = _Changer(seeds, constants), random.Random(0)
    found = dict.fromkeys(seeds, 0)  # each with the number of its changes
    for seed in sorted(seeds, key=len):
        if (room := len(seeds) + count // 2 - len(found)) <= 0:
            break
        near = [pair for pair in changer.neighbours(seed).items() if pair[0] not in found]
        found.update(dice.sample(near, min(room, len(near))))
    for _ in range(count):
        call = dice.choice(seeds)
        for steps in range(1, dice.randint(1, _MOST_STEPS) + 1):
            call = changer.random_neighbour(call, dice)
            found.setdefault(call, steps)
        if len(found) >= len(seeds) + count:
            break
    short = (call for call in found if len(call) <= _MOST_CHARACTERS)
    return sorted(short, key=lambda call: (found[call], len(call)))


class _Changer:
    """Knows what each kind of literal can become."""

    def __init__(self, seeds: Sequence[str], constants: Constants) -> None:
        self._constants = constants
        literals = [node for seed in seeds for node in _literals(parse(seed))]
        texts = (node.value for node in literals if isinstance(node, ast.Constant))
        self._texts = list(dict.fromkeys(text for text in texts if isinstance(text, str)))[:5]
        self._members = sorted({ast.unparse(n) for n in literals if isinstance(n, ast.Attribute)})
        limits = (int(number) for number in constants.numbers if 2 < number <= _LONGEST)
        self._sizes = sorted({limit + step for limit in limits for step in (-1, 0, 1)})

    def neighbours(self, call: str) -> dict[str, int]:
        """Return the calls that are close to one, each with the number of literals that differ."""
        code = ParsedCode(call)
        found: dict[str, int] = {}
        for node in _literals(code.tree):
            found |= {_replaced(code, {node: text}): 1 for text in self._others(code, node)}
        # A limit on a sum or a product is met when all other numbers are 0 or 1.
        numbers = [node for node in _literals(code.tree) if _number_in(node) is not None]
        for node in numbers[:4] if len(numbers) > 1 else ():
            for limit in (number for number in self._constants.numbers if number > 2):
                for neutral in (Decimal(0), Decimal(1)):
                    texts = {each: _like(each, neutral) for each in numbers}
                    texts[node] = _like(node, limit)
                    found.setdefault(_replaced(code, texts), len(texts))
        return found

    def random_neighbour(self, call: str, dice: random.Random) -> str:
        code = ParsedCode(call)
        if len(call) > _MOST_CHARACTERS or not (literals := list(_literals(code.tree))):
            return call
        node = dice.choice(literals)
        others = self._others(code, node)
        return _replaced(code, {node: dice.choice(others)}) if others else call

    def _others(self, code: ParsedCode, node: ast.expr) -> list[str]:
        """Return the source of each value that may take a literal's place."""
        number = _number_in(node)
        others = () if number is None else self._other_numbers(code, number)
        numbers = [_like(node, other) for other in others]
        match node:
            case ast.Constant(bool(value)):
                return [repr(not value)]
            case ast.Constant(str(text)):
                return [*numbers, *map(repr, self._other_texts(text))]
            case ast.Attribute(ast.Name(kind)):
                return [member for member in self._members if member.startswith(f"{kind}.")]
            case ast.List(items):
                sources = list(map(code.source, items))
                return [f"[{', '.join(other)}]" for other in self._other_orders(sources)]
            case ast.Dict(keys, values):
                both = zip(filter(None, keys), values, strict=True)
                pairs = [f"{code.source(key)}: {code.source(value)}" for key, value in both]
                return ["{" + ", ".join(other) + "}" for other in _shorter(pairs)]
        return numbers

    def _other_numbers(self, code: ParsedCode, number: Decimal) -> list[Decimal]:
        near = [Decimal(0), Decimal(1), Decimal(2), number - 1, number + 1, number * 2, -number]
        if number % 1:
            near += [number / 2, number + Decimal("0.01")]
        limits = [limit + step for limit in self._constants.numbers for step in (0, -1, 1)]
        # Two equal values are where `<` and `<=` part.
        beside = [_number_in(node) for node in _literals(code.tree)][:8]
        return list(dict.fromkeys([*near, *limits, *(n for n in beside if n is not None)]))

    def _other_texts(self, text: str) -> list[str]:
        found = ["".join(other) for other in self._other_orders(list(text))]
        found += [" ".join(other) for other in _shorter(text.split(" "))]
        found += [text.upper(), text.lower(), text.title(), f" {text}", f"{text} "]
        for other in (*self._constants.texts, *self._texts):
            found += [other, text + other, other + text]
        return list(dict.fromkeys(found))

    def _other_orders(self, items: list[str]) -> Iterator[list[str]]:
        """Yield a sequence with fewer items, with more, and in other orders."""
        yield from _shorter(items)
        if items:
            yield from (items[::-1], [*items[1:], items[0]], sorted(items))
            yield from ([items[0], *items], [*items, items[-1]], [*items, items[0]])
            yield from ((items * size)[:size] for size in self._sizes)


def _shorter(items: list[str]) -> Iterator[list[str]]:
    yield from ([], items[:1], items[:2], items[-1:], items[:-1])
    for gap in range(min(len(items), 4)):
        yield items[:gap] + items[gap + 1 :]


def _literals(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the values that can be changed. A dictionary's keys are names, and stay."""
    match node:
        case ast.Constant() | ast.UnaryOp():
            yield node
            return
        case ast.Attribute(ast.Name(), member) if member.isupper():
            yield node
            return
        case ast.List() | ast.Dict():
            yield node
    for child in node.values if isinstance(node, ast.Dict) else ast.iter_child_nodes(node):
        yield from _literals(child)


def _number_in(node: ast.expr) -> Decimal | None:
    """Return the value of a number, or of a text that spells one, as in ``Decimal("2.50")``."""
    text = str(ast.literal_eval(node)) if isinstance(node, ast.Constant | ast.UnaryOp) else ""
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def _like(node: ast.expr, number: Decimal) -> str:
    """Return the source of a number, with the type that a literal has."""
    value = ast.literal_eval(node)
    if isinstance(value, str):
        return repr(f"{number + 0:f}" if "." in value else str(int(number)))
    return repr(type(value)(number + 0))  # Adding 0 drops the sign of a zero.


def _replaced(code: ParsedCode, texts: dict[ast.expr, str]) -> str:
    call = code.text
    for node in sorted(texts, key=code.start, reverse=True):
        call = call[: code.start(node)] + texts[node] + call[code.end(node) :]
    return call
