from tax import due, highest_rate


def render(name, salary):
    tax = due(salary)
    lines = [
        f"{name} ({highest_rate(salary)}% band)",
        f"  Gross {salary:>8,}",
        f"  Tax   {tax:>8,}",
        f"  Net   {salary - tax:>8,}",
    ]
    return "\n".join(lines)
