"""Names in a message, where there may be too many to show."""

from collections.abc import Iterable


def first_few(names: Iterable[str], most: int = 5) -> str:
    every = list(names)
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more
