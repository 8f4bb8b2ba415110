def split(total: int, people: int) -> list[int]:
    """Share total cents among people."""
    each = total // people
    return [each] * people
