"""Compares what a stored run prints now with what it printed when it was stored."""


def contains(now, then):
    """Whether `now` has all that `then` had. Later versions may add keys."""
    if isinstance(then, dict):
        return all(key in now and contains(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(contains, now, then))
    return now == then
