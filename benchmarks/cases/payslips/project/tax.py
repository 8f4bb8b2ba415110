from bands import BANDS


def due(salary):
    """Tax in whole crowns, rounded down."""
    if salary < 0:
        raise ValueError("A salary cannot be negative.")
    return sum(band.share(salary) * band.percent for band in BANDS) // 100


def highest_rate(salary):
    return max((band.percent for band in BANDS if band.share(salary)), default=0)
