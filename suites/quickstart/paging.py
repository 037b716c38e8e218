def page(items: list, number: int, size: int) -> list:
    """The items on one page of a listing. Pages are numbered from 1."""
    start = (number - 1) * size
    return items[start : start + size - 1]
