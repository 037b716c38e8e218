"""Compares a fixed QuixBugs program with the reference, on inputs that its tests do not have.

The inputs are seeded mutations of the shipped cases, or small random graphs. They keep to each
program's description, and where that allows several results, any of them is accepted.
"""

import copy
import itertools
import json
import math
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

INPUTS = 100
# A program may have fewer valid inputs near its cases, so the search for them has an end.
_DRAWS = 5000
# How far a number may lie outside the range that the shipped cases have.
_MARGIN = 2

Arguments = list[Any]


def check(function: Callable[..., Any], module: str) -> None:
    """Raise AssertionError unless ``function`` agrees with the reference in the module's cases."""
    data = json.loads(Path(__file__).with_name(f"{module}.cases.json").read_bytes())
    name = data["name"]
    namespace: dict[str, Any] = {}
    exec(data["reference"], namespace)
    compared = 0
    for arguments in further_inputs(name, data["inputs"]):
        try:
            expected = _call(namespace[name], arguments)
        except Exception:  # The reference has no result here, as for a division by zero.
            continue
        if name == "shortest_path_length" and expected != _distance(*arguments):
            continue  # This reference disorders its heap, and so misses some shortest paths.
        result = _call(function, arguments)
        if name in _ACCEPTS:
            agrees = _ACCEPTS[name](result, expected, *arguments)
        else:
            agrees = result == expected
        assert agrees, f"{name}{tuple(arguments)!r} gives {result!r}, not {expected!r}"
        compared += 1
    assert compared, f"The reference of {name} has no result on any further input"


def _call(function: Callable[..., Any], arguments: Arguments) -> Any:
    result = function(*copy.deepcopy(arguments))
    return list(result) if isinstance(result, Iterator) else result


def further_inputs(name: str, shipped: list[Arguments]) -> list[Arguments]:
    """Return valid inputs for a program, other than the shipped ones, and the same each time."""
    rng = random.Random(name)
    if name in GRAPH_INPUTS:
        return [GRAPH_INPUTS[name](rng) for _ in range(INPUTS)]
    is_valid = _PRECONDITIONS.get(name)
    # What each argument is made of, in all the cases.
    atoms = [list(_atoms(list(values))) for values in zip(*shipped, strict=False)]
    pool = list(shipped)
    for _ in range(_DRAWS if atoms else 0):
        arguments = list(rng.choice(pool))
        for _ in range(rng.randint(1, 3)):
            position = rng.randrange(len(atoms))
            arguments[position] = _mutate(arguments[position], atoms[position], rng)
        if arguments not in pool and (is_valid is None or is_valid(*arguments)):
            pool.append(arguments)
            if len(pool) == len(shipped) + INPUTS:
                break
    return pool[len(shipped) :]


def _atoms(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _atoms(item)
    else:
        yield value


def _mutate(value: Any, atoms: list[Any], rng: random.Random) -> Any:
    """Return a value like this one. Numbers stay near those in ``atoms``."""
    if isinstance(value, str):
        return "".join(_rearrange(list(value), rng))
    if isinstance(value, list):
        if not value or rng.random() < 0.5:
            return _rearrange(value, rng)
        position = rng.randrange(len(value))
        item = value[position]
        # A string in a list is a token or a name, which is of use only when whole.
        item = rng.choice(atoms) if isinstance(item, str) else _mutate(item, atoms, rng)
        return [*value[:position], item, *value[position + 1 :]]
    if type(value) not in (int, float):
        return value
    numbers = [atom for atom in atoms if type(atom) in (int, float)]
    low, high = int(min(numbers)) - _MARGIN, int(max(numbers)) + _MARGIN
    near = rng.choice([value, *numbers]) + rng.randint(-_MARGIN, _MARGIN)
    return type(value)(min(max(rng.choice([near, rng.randint(low, high)]), low), high))


def _rearrange(items: list[Any], rng: random.Random) -> list[Any]:
    """Return the items with a stretch of them kept, dropped, shuffled or begun twice."""
    start, end = sorted(rng.randint(0, len(items)) for _ in range(2))
    before, stretch, after = items[:start], items[start:end], items[end:]
    shuffled = rng.sample(stretch, len(stretch))
    doubled = stretch[:1] + stretch
    return rng.choice(
        [stretch, before + after, before + shuffled + after, before + doubled + after]
    )


def _distinct(items: list[Any]) -> bool:
    return len(set(items)) == len(items)


def _nearly_sorted(items: list[int], k: int) -> bool:
    order = sorted(items)
    return k >= 0 and all(abs(order.index(item) - at) <= k for at, item in enumerate(items))


def _is_postfix(tokens: list[Any]) -> bool:
    depths = list(itertools.accumulate(-1 if isinstance(token, str) else 1 for token in tokens))
    return bool(depths) and min(depths) == depths[-1] == 1


def _is_infix(tokens: list[Any]) -> bool:
    operators = [isinstance(token, str) for token in tokens]
    return operators == [False, True] * (len(tokens) // 2) + [False]


def _is_palindrome(digits: list[int]) -> bool:
    return digits == digits[::-1] and set(digits) <= set(range(10)) and any(digits[:1])


def _are_items(items: list[list[int]]) -> bool:
    return all(len(item) == 2 and min(item) > 0 for item in items)


# What each description asks of an input. The limits on size are for references of exponential cost.
_PRECONDITIONS: dict[str, Callable[..., bool]] = {
    "bitcount": lambda n: n >= 0,
    "bucketsort": lambda arr, k: k > 0 and all(0 <= x < k for x in arr),
    "find_first_in_sorted": lambda arr, x: arr == sorted(arr),
    "find_in_sorted": lambda arr, x: arr == sorted(arr),
    "gcd": lambda a, b: min(a, b) >= 0 and max(a, b) > 0,
    "get_factors": lambda n: n >= 1,
    "hanoi": lambda height, start, end: height >= 0 and len({start, end} & {1, 2, 3}) == 2,
    "kheapsort": lambda arr, k: _distinct(arr) and _nearly_sorted(arr, k),
    "knapsack": lambda capacity, items: 0 <= capacity <= 100 and _are_items(items),
    "kth": lambda arr, k: 0 <= k < len(arr),
    "levenshtein": lambda source, target: len(source + target) <= 10,
    "lis": _distinct,
    "longest_common_subsequence": lambda a, b: len(a + b) <= 12,
    "next_palindrome": _is_palindrome,
    "next_permutation": lambda perm: _distinct(perm) and perm != sorted(perm, reverse=True),
    "pascal": lambda n: n >= 1,
    "possible_change": lambda coins, total: (
        _distinct(coins) and all(coin > 0 for coin in coins) and 0 <= total <= 30
    ),
    "powerset": _distinct,
    "rpn_eval": _is_postfix,
    "shunting_yard": _is_infix,
    "sieve": lambda limit: limit >= 1,
    "sqrt": lambda x, epsilon: x >= 1 and epsilon > 0,
    "subsequences": lambda a, b, k: k >= 1 and b - a <= 8,
    "to_base": lambda num, b: num > 0 and 2 <= b <= 36,
    # The reference never ends on a space that is followed by too long a word.
    "wrap": lambda text, cols: all(len(word) < cols for word in text.split(" ")),
}


class Node:
    """A node with the attributes that the graph programs read."""

    def __init__(self, value: int) -> None:
        self.value = value
        self.successor: Node | None = None
        self.successors: list[Node] = []
        self.predecessors: list[Node] = []
        self.outgoing_nodes = self.successors
        self.incoming_nodes = self.predecessors

    def __repr__(self) -> str:
        following = [self.successor] if self.successor else self.successors
        return f"Node({self.value} -> {[node.value for node in following]})"


def _edges(rng: random.Random, size: int, *, acyclic: bool = False) -> list[tuple[int, int]]:
    """Return about half of the edges that could join the nodes 0 to ``size`` - 1."""
    order = rng.sample(range(size), size)
    pairs = itertools.combinations(order, 2) if acyclic else itertools.permutations(order, 2)
    edges = [pair for pair in pairs if rng.random() < 0.4]
    return rng.sample(edges, len(edges))


def _graph(rng: random.Random, *, acyclic: bool = False) -> list[Node]:
    nodes = [Node(value) for value in range(rng.randint(1, 6))]
    for tail, head in _edges(rng, len(nodes), acyclic=acyclic):
        nodes[tail].successors.append(nodes[head])
        nodes[head].predecessors.append(nodes[tail])
    return nodes


def _linked_list(rng: random.Random, *, may_loop: bool) -> Arguments:
    nodes = [Node(value) for value in range(rng.randint(1, 9))]
    for node, successor in itertools.pairwise(nodes):
        node.successor = successor
    if may_loop and rng.random() < 0.5:
        nodes[-1].successor = rng.choice(nodes)
    return [nodes[0]]


def _connected_graph(rng: random.Random) -> Arguments:
    size = rng.randint(2, 7)
    tree = [(rng.randrange(node), node) for node in range(1, size)]
    edges = sorted({*tree, *(edge for edge in _edges(rng, size) if edge[0] < edge[1])})
    # With distinct weights, there is only one minimum spanning tree.
    return [dict(zip(edges, rng.sample(range(1, 50), len(edges)), strict=True))]


def _route(rng: random.Random) -> Arguments:
    nodes = _graph(rng)
    edges = [(node, successor) for node in nodes for successor in node.successors]
    # No two paths tie, which would have a heap compare their nodes.
    lengths = [2**power for power in rng.sample(range(len(edges)), len(edges))]
    return [dict(zip(edges, lengths, strict=True)), *rng.choices(nodes, k=2)]


def _weights(rng: random.Random, size: int) -> dict[tuple[int, int], int]:
    """Return weighted edges, some negative. The heights cancel on a cycle, so no cycle is."""
    heights = [rng.randint(0, 6) for _ in range(size)]
    return {(u, v): rng.randint(1, 9) + heights[u] - heights[v] for u, v in _edges(rng, size)}


def _all_pairs(rng: random.Random) -> Arguments:
    size = rng.randint(1, 5)
    return [size, _weights(rng, size)]


def _single_source(rng: random.Random) -> Arguments:
    while True:
        weights = _weights(rng, rng.randint(2, 6))
        # The reference knows only the source, and the nodes that an edge leads to.
        if weights and {u for u, _ in weights} <= {0, *(v for _, v in weights)}:
            return [0, weights]


# These programs have no JSON cases to mutate.
GRAPH_INPUTS: dict[str, Callable[[random.Random], Arguments]] = {
    "breadth_first_search": lambda rng: rng.choices(_graph(rng), k=2),
    "depth_first_search": lambda rng: rng.choices(_graph(rng), k=2),
    "detect_cycle": lambda rng: _linked_list(rng, may_loop=True),
    "minimum_spanning_tree": _connected_graph,
    "reverse_linked_list": lambda rng: _linked_list(rng, may_loop=False),
    "shortest_path_length": _route,
    "shortest_path_lengths": _all_pairs,
    "shortest_paths": _single_source,
    "topological_ordering": lambda rng: [_graph(rng, acyclic=True)],
}


def _distance(lengths: dict[tuple[Node, Node], int], start: Node, goal: Node) -> float:
    distances: dict[Node, float] = {start: 0}
    for _ in lengths:
        for (tail, head), length in lengths.items():
            through = distances.get(tail, math.inf) + length
            distances[head] = min(distances.get(head, math.inf), through)
    return distances.get(goal, math.inf)


def _is_index(result: int, expected: int, items: list[int], wanted: int) -> bool:
    return result == -1 if expected == -1 else result >= 0 and items[result] == wanted


def _is_longest_subsequence(result: str, expected: str, *texts: str) -> bool:
    for text in texts:
        rest = iter(text)
        if not all(letter in rest for letter in result):
            return False
    return len(result) == len(expected)


def _same_subsets(result: list[list[Any]], expected: list[list[Any]], *_: Any) -> bool:
    return sorted(map(sorted, result)) == sorted(map(sorted, expected))


def _is_wrapped(lines: list[str], expected: list[str], text: str, columns: int) -> bool:
    keeps_words = " ".join(lines).split() == text.split()
    return "".join(lines) == text and keeps_words and all(len(line) <= columns for line in lines)


def _same_chain(result: Node | None, expected: Node | None, *_: Any) -> bool:
    while result and expected and result.value == expected.value:
        result, expected = result.successor, expected.successor
    return result is None and expected is None


def _is_topological(result: list[Node], expected: list[Node], nodes: list[Node]) -> bool:
    order = [node.value for node in result]
    if sorted(order) != [node.value for node in nodes]:
        return False
    edges = [(node.value, later.value) for node in nodes for later in node.successors]
    return all(order.index(tail) < order.index(head) for tail, head in edges)


# Where equality with the reference's result is too strict. Each takes the result, the reference's,
# and the arguments.
_ACCEPTS: dict[str, Callable[..., bool]] = {
    "find_in_sorted": _is_index,
    "longest_common_subsequence": _is_longest_subsequence,
    "powerset": _same_subsets,
    "reverse_linked_list": _same_chain,
    "rpn_eval": lambda result, expected, _: math.isclose(result, expected, abs_tol=1e-9),
    "sqrt": lambda result, _, x, epsilon: abs(result - math.sqrt(x)) <= epsilon,
    "subsequences": lambda result, expected, *_: sorted(result) == sorted(expected),
    "topological_ordering": _is_topological,
    "wrap": _is_wrapped,
}
