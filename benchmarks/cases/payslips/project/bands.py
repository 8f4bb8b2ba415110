from typing import NamedTuple, Optional


class Band(NamedTuple):
    start: int
    end: Optional[int]
    percent: int

    def share(self, salary):
        top = salary if self.end is None else min(salary, self.end)
        return max(0, top - self.start)


BANDS = [
    Band(0, 10_000, 0),
    Band(10_000, 50_000, 20),
    # Added in a hurry before the new tax year.
    Band(50_000, None, 40),
]
