import math
from collections import Counter
from random import Random

import pytest

from pytest_execugraph.backends.llamacpp import trie as module
from pytest_execugraph.backends.llamacpp.trie import ReplyTrie, TrieCache

# A model whose tokens are letters, and whose replies end at a full stop.
REPLIES = {"ab.": 0.4, "ac.": 0.3, "b.": 0.2, "bcd.": 0.1}


def logits(text, replies):
    following = Counter()
    for reply, probability in replies.items():
        if reply.startswith(text):
            following[ord(reply[len(text)])] += probability
    return [(token, math.log(probability)) for token, probability in following.most_common()]


def text_of(node):
    return "".join(chr(each.token) for each in node.path())


def step(trie, leaf, random, replies=REPLIES):
    leaf = trie.extend(leaf, logits(text_of(leaf), replies), random)
    leaf.piece = chr(leaf.token)
    return leaf


def draw(trie, random, replies=REPLIES, start="", end="."):
    leaf = trie.claim_leaf(start, random)
    for node in leaf.path():
        node.piece = chr(node.token)
    while not text_of(leaf).endswith(end):
        leaf = step(trie, leaf, random, replies)
    leaf.remove()
    leaf.claimed = False
    return text_of(leaf)


@pytest.mark.parametrize("seed", range(30))
def test_every_reply_is_drawn_once_and_then_it_starts_anew(seed):
    random = Random(seed)
    words = ("".join(random.choices("abc", k=random.randrange(6))) for _ in range(20))
    replies = {f"{word}.": random.random() ** 8 for word in words}
    trie = ReplyTrie(0.8)
    assert sorted(draw(trie, random, replies) for _ in replies) == sorted(replies)
    assert draw(trie, random, replies) in replies


def test_after_the_greedy_reply_the_others_keep_their_proportions():
    seconds, random = Counter(), Random(0)
    for _ in range(3000):
        trie = ReplyTrie(1.0)
        assert draw(trie, None) == "ab."
        seconds[draw(trie, random)] += 1 / 3000
    assert seconds == pytest.approx({"ac.": 3 / 6, "b.": 2 / 6, "bcd.": 1 / 6}, abs=0.03)


def test_a_reply_that_is_ended_early_rules_out_all_that_start_like_it():
    trie = ReplyTrie(1.0)
    assert draw(trie, None, end="a") == "a"
    assert [draw(trie, None), draw(trie, None)] == ["b.", "bcd."]


def test_a_branch_stays_out_when_a_reply_inside_it_ends():
    trie = ReplyTrie(1.0)
    inside = step(trie, step(trie, trie.claim_leaf("", None), None), None)
    inside.parent.remove()
    step(trie, inside, None).remove()
    assert draw(trie, None) == "b."


def test_a_claimed_leaf_is_given_to_no_other_reply():
    trie = ReplyTrie(1.0)
    root = trie.claim_leaf("", None)
    assert trie.claim_leaf("", None) is None
    assert text_of(step(trie, root, None)) == "a"
    claimed = [trie.claim_leaf("", Random(seed)) for seed in range(30)]
    assert [text_of(leaf) for leaf in claimed if leaf] == ["b"]


def test_a_reply_keeps_as_much_of_a_start_as_is_left():
    trie = ReplyTrie(1.0)
    replies = {"ab.": 0.4, "ac.": 0.01, "b.": 0.39}
    assert [draw(trie, None, replies, start="a") for _ in replies] == ["ab.", "ac.", "b."]


def test_the_cache_forgets_the_least_recently_used(monkeypatch):
    monkeypatch.setattr(module, "_MOST_NODES", 9)
    cache = TrieCache()
    for key in "ab":
        draw(cache.get(key, 0.0), None)
    first = cache.get("a", 0.8)
    assert first.size == 4, "greedy and warm replies share a trie"
    draw(cache.get("c", 0.8), None)
    assert cache.get("a", 0.8) is first and cache.get("b", 0.8).size == 1
    draw(cache.get("long", 0.8), None, {"a" * 20 + ".": 1.0})
    assert cache.get("long", 0.8).size == 1
