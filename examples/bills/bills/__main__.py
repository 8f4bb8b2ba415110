"""The command line: python3 -m bills TOTAL PEOPLE."""

import argparse

from .receipt import receipt
from .split import split


def main() -> None:
    """Print what each person pays."""
    parser = argparse.ArgumentParser(prog="bills", description="Share a bill.")
    parser.add_argument("total", type=int, help="the bill, in cents")
    parser.add_argument("people", type=int, help="how many people share it")
    parser.add_argument("--receipt", action="store_true", help="print a receipt")
    args = parser.parse_args()
    if args.total < 0:
        parser.error("total must not be negative")
    if args.people < 1:
        parser.error("people must be at least 1")

    shares = split(args.total, args.people)
    if args.receipt:
        print(receipt(args.total, shares))
    else:
        print(*shares)


if __name__ == "__main__":
    main()
