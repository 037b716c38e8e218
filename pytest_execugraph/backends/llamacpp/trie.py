"""Sampling without replacement, so that no reply to a prompt is drawn twice.

A trie holds the replies so far, with the model's distribution before each of their tokens. When a
reply ends, its probability is taken out of every branch on its path (the UniqueRandomizer of Shi,
Bieber and Sutton, 2020). A later draw walks the stored distributions without asking the model,
until it leaves the known paths. That is most likely where the model was least sure.
"""

import math
from array import array
from collections.abc import Hashable, Sequence
from random import Random

from pytest_execugraph.backends import sampling

# Tokens that top-p would drop keep this share of their probability. They are then rare, yet a
# model that is sure of its one reply still has others.
_TAIL_WEIGHT = 0.1
# In all tries together. A node takes up to 2 kB.
_MOST_NODES = 20_000


class Node:
    """The start of a reply. A *leaf* has no distribution, since the model has yet to read it."""

    def __init__(self, parent: "Node | None" = None, rank: int = 0) -> None:
        self.parent = parent
        # Its place in the parent's arrays, and the parent's `children`.
        self.rank = rank
        # What its token adds to the reply's text.
        self.piece = ""
        # A reply that is being written has got this far.
        self.claimed = False
        self.children: dict[int, Node] = {}
        # For each token that may follow: its probability, and how much of that is still unused.
        self.tokens = array("i")
        self.probabilities = array("d")
        self.unused = array("d")

    @property
    def token(self) -> int:
        assert self.parent
        return self.parent.tokens[self.rank]

    def path(self) -> list["Node"]:
        """Return the nodes that lead from the root, which has no token, to this one."""
        nodes, node = [], self
        while node.parent:
            nodes.append(node)
            node = node.parent
        return nodes[::-1]

    def remove(self) -> None:
        """Take out every reply that starts like this."""
        node, share = self, 0.0
        # A branch that is out stays out, though a reply may still be under way in it.
        while (parent := node.parent) and parent.unused[node.rank]:
            parent.unused[node.rank] = parent.probabilities[node.rank] * share
            # Summing, unlike subtracting, gives exactly 0 for a node that is used up.
            node, share = parent, sum(parent.unused)


class ReplyTrie:
    """The replies to one prompt, at one temperature. ``size`` is the number of its nodes."""

    def __init__(self, temperature: float) -> None:
        self._temperature = temperature
        self._root = Node()
        self._draws = 0
        self.size = 1

    def random(self, seed: int) -> Random:
        """Return the random numbers for one reply. They differ even if a seed is used again."""
        self._draws += 1
        return Random(f"{seed} {self._draws}")

    def claim_leaf(self, start: str, random: Random | None) -> Node | None:
        """Draw a leaf whose text begins with ``start``, or with as much of that as is left.

        Return None if another reply has claimed it. That reply shows what follows there, so a
        later try is better than writing the same tokens beside it.
        """
        if self._root.tokens and not any(self._root.unused):
            self._root = Node()  # Nothing is left, and a repeat is better than no reply.
        node = self._find(start)
        while node.tokens:
            node = self._choose(node, random)
        if node.claimed:
            return None
        node.claimed = True
        return node

    def extend(
        self, leaf: Node, logits: Sequence[tuple[int, float]], random: Random | None
    ) -> Node:
        """Give a claimed leaf its likeliest next tokens, best first, and claim one of those."""
        best = logits[0][1]
        weights = [math.exp((logit - best) / self._temperature) for _, logit in logits]
        nucleus = sampling.TOP_P * sum(weights)
        for rank, weight in enumerate(weights):
            if nucleus <= 0:
                weights[rank] *= _TAIL_WEIGHT
            nucleus -= weight
        total = sum(weights)
        leaf.tokens.extend(token for token, _ in logits)
        leaf.probabilities.extend(weight / total for weight in weights)
        leaf.unused.extend(leaf.probabilities)
        child = self._choose(leaf, random)
        leaf.claimed, child.claimed = False, True
        return child

    def _choose(self, node: Node, random: Random | None) -> Node:
        """Return a child by its unused probability: at random, or else the one with most."""
        ranks = [rank for rank, unused in enumerate(node.unused) if unused]
        if random:
            [rank] = random.choices(ranks, [node.unused[rank] for rank in ranks])
        else:
            rank = max(ranks, key=node.unused.__getitem__)
        if rank not in node.children:
            node.children[rank] = Node(node, rank)
            self.size += 1
        return node.children[rank]

    def _find(self, text: str) -> Node:
        """Return the node, not used up, that has the longest start of a text."""
        found, longest = self._root, 0
        # The same text may be there in several splits into tokens.
        pending = [(self._root, 0)]
        while pending:
            node, length = pending.pop()
            if length > longest:
                found, longest = node, length
            for rank, child in node.children.items():
                if child.tokens and node.unused[rank] and text.startswith(child.piece, length):
                    pending.append((child, length + len(child.piece)))
        return found


class TrieCache:
    """The tries that were used last, up to a total size."""

    def __init__(self) -> None:
        self._tries: dict[Hashable, ReplyTrie] = {}  # from the least recently used

    def get(self, key: Hashable, temperature: float) -> ReplyTrie:
        """Return the trie for a key and a temperature, which is empty if it is new or forgotten."""
        # A greedy reply is followed by warm ones, which must know of it.
        temperature = temperature if temperature > 0 else sampling.WARM_TEMPERATURE
        key = key, temperature
        self._tries[key] = self._tries.pop(key, ReplyTrie(temperature))
        while sum(trie.size for trie in self._tries.values()) > _MOST_NODES:
            del self._tries[next(iter(self._tries))]
        return self._tries.setdefault(key, ReplyTrie(temperature))
