"""The words in a name or a sentence, for comparing the two."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ENDING = re.compile(r"(?<=...)(ing|ed|es|e|s)$")
_STEM_LETTERS = 5
_COMMON_TEXT = """
    a all an and any are as at be by can cls def do each else for from get has have if in is it its
    no none not of on only or per return returns self set test that the their them they this to
    with
"""
_COMMON = frozenset(_COMMON_TEXT.split())


def words(text: str) -> list[str]:
    """Return the words in lower case: ``MAX_openLoans`` gives ``max``, ``open`` and ``loans``."""
    return [word.lower() for word in _WORD.findall(text)]


@lru_cache(maxsize=50_000)
def stems(text: str) -> frozenset[str]:
    """Return the telling words, cut so that ``notify`` and ``notifications`` are the same."""
    telling = (word for word in words(text) if word not in _COMMON)
    return frozenset(_ENDING.sub("", word)[:_STEM_LETTERS] for word in telling)
