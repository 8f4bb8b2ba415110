"""Lay out a shared bill for printing."""


def money(cents: int) -> str:
    """Write cents with two decimal places."""
    whole, part = divmod(cents, 100)
    return f"{whole}.{part:02d}"


def receipt(total: int, shares: list[int]) -> str:
    """List what each person pays, then the bill's total."""
    rows = [(f"Person {number}", share) for number, share in enumerate(shares, 1)]
    rows.append(("Total", total))
    return "\n".join(f"{label:<10}{money(cents):>8}" for label, cents in rows)
