"""The arguments of `bee-team bench`. They stand apart, since every command's start-up loads them."""

from __future__ import annotations

from argparse import ArgumentParser


def add_arguments(bench: ArgumentParser) -> None:
    bench.usage = "%(prog)s [list|verify|prepare|record|challenge|score] [CASE ...] [options] [-- ...]"
    bench.add_argument("names", nargs="*", metavar="CASE", help="default: all")
    bench.add_argument("--cases", metavar="DIR", help="a folder of cases (default: the built-in ones)")
    bench.add_argument(
        "--mode",
        choices=("team", "prove", "plain", "code-review", "both", "all"),
        default="all",
        help="the arms to run; both is team and plain (default: all)",
    )
    bench.add_argument("--json", action="store_true")
    bench.add_argument("--work", metavar="DIR", help="keep results here (default for real cases: the data folder)")
    real = bench.add_argument_group("real cases")
    real.add_argument("--real", action="store_true", help="run the real cases, not the planted ones")
    real.add_argument("--half", choices=("tuning", "held-out"), help="only the cases of this half")
    real.add_argument("--mirror", metavar="DIR", help="take the projects from the clones here, not from their URLs")
    real.add_argument("--into", metavar="DIR", help="prepare projects here (default: the temporary folder)")
    real.add_argument(
        "--judges", type=int, metavar="N", help="blind judges of each bug (default: 2 with every arm, else 0)"
    )
    record = bench.add_argument_group("record")
    record.add_argument("--arm", metavar="NAME", help="whose result this is, such as plain, team or challenger-2")
    record.add_argument("--folder", metavar="DIR", help="the prepared folder in which the arm worked")
    record.add_argument("--patch", metavar="FILE", help="the arm's patch, in place of the folder's changes")
    record.add_argument("--reply", metavar="FILE", help="the arm's last reply, with its handoff")
    record.add_argument("--team", action="store_true", help="take the report of the folder's latest run")
    record.add_argument("--tokens", type=int, metavar="N", help="the tokens that the arm used")
    record.add_argument("--price", type=float, metavar="N", help="new input × 1.25, repeated input × 0.1, output × 5")
    record.add_argument("--seconds", type=float, metavar="N", help="the time that it took")
