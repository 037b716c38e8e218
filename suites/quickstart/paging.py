def page(items: list, number: int, size: int) -> list:
    """The items on one page of a listing. Pages are numbered from 1."""
    start = number * size
    return items[start : start + size]
