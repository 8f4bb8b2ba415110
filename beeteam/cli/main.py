"""Parses the command line. A command's module is imported only when it runs, which keeps each one quick."""

from __future__ import annotations

import argparse
import importlib
import re
import sys
from collections.abc import Sequence

from beeteam import __version__
from beeteam.cli import bench_arguments
from beeteam.engine.finishing import taking
from beeteam.engine.starting.request import FLAGS
from beeteam.errors import Refusal


def _seconds(given: str) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([smh]?)", given)
    if not found or not float(found[1]):
        raise argparse.ArgumentTypeError(f'give a time above 0, such as 90, 20m or 1h, not "{given}"')
    return float(found[1]) * {"m": 60, "h": 3600}.get(found[2], 1)


def _add_flags(sub: argparse.ArgumentParser, *names: str) -> None:
    """Each flag collects what it is given, and `selection.requested` makes a request of that."""
    for flag in map(FLAGS.__getitem__, names):
        if flag.value:
            sub.add_argument(flag.name, dest=flag.field, action="append", metavar=flag.value.name, help=flag.help)
        else:
            sub.add_argument(flag.name, dest=flag.field, action="append_const", const="", help=flag.help)


def _add_request(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("recipe")
    _add_flags(sub, *FLAGS)


def _add_client(sub: argparse.ArgumentParser) -> None:
    sub.epilog = "Arguments after -- go to the client."
    sub.set_defaults(client_parser=sub)
    sub.add_argument("--claude", default="claude", metavar="PATH", help="the client to run (default: claude)")
    sub.add_argument("--timeout", type=_seconds, metavar="TIME", help="end a session after this long, such as 20m")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bee-team", description="Code decides, models investigate.")
    parser.add_argument("--version", action="version", version=f"bee-team {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, handler: str, summary: str, *, run: bool = False) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(handler=handler)
        if run:
            sub.add_argument("--run", help="the run to act on (default: the open one, else the latest)")
        return sub

    start = command("start", "start.start", "open a run; the task is on stdin")
    _add_request(start)
    whole = command("run", "run.run", "run a team on claude -p; exit 0 if clean, 1 on findings, 3 if incomplete")
    _add_request(whole)
    whole.add_argument("task", nargs="?", help="default: stdin")
    whole.add_argument(
        "--fail-on",
        choices=("critical", "high", "medium", "low", "none"),
        default="high",
        help="exit 1 for a verified finding this grave or graver (default: high)",
    )
    whole.add_argument("--fail-on-proved", action="store_true", help="count only the findings that a check proved")
    prove = command("prove", "prove.prove", "prove your change with no model; exit 1 if broken, 3 if not run")
    prove.add_argument("change", nargs="*", help="a pull request, a range or a branch (default: the work in hand)")
    _add_flags(prove, "--allow-command", "--allow-prefix", "--allow-fork")
    prove.add_argument("--require-proof", action="store_true", help="also exit 1 if no test shows what it does")
    prove.add_argument("--pre-push", action="store_true", help="prove the commits that git gives a pre-push hook")
    for sub in (whole, prove):
        sub.add_argument("--output", metavar="FILE", help="write the report here, and remove an older one first")
    bench = command("bench", "bench.bench", "measure the teams against a plain prompt, on planted or real bugs")
    bench_arguments.add_arguments(bench)
    for sub in (whole, bench):
        _add_client(sub)
    command("next", "next.next_effects", "print the actions that are due", run=True).add_argument(
        "--json", action="store_true", help="print them as effects, with the briefs, for a program"
    )
    command("brief", "brief.brief", "print a step's brief", run=True).add_argument("step")
    submit = command(
        "submit", "submit.submit", "check a worker's reply, read from stdin; exit 1 if it goes back", run=True
    )
    submit.add_argument("step")
    _add_flags(submit, "--allow-command", "--allow-prefix")
    taking.add_arguments(command("apply", "apply.apply", "apply a run's patch, commit it, or open a pull request"))
    sweep = command("sweep", "sweep.sweep", "in a worker's copy: run the sweep after -- with and without the change")
    sweep.add_argument("words", nargs="+", metavar="COMMAND", help="the sweep's command, after --")
    command("cancel", "cancel.cancel", "end a run and write a partial report", run=True)
    resume = command("resume", "resume.resume", "go on with an unfinished run", run=True)
    _add_flags(resume, "--budget", "--allow-command", "--allow-prefix")
    note = command("note", "note.note", "pass a hint to running workers and to every later brief", run=True)
    note.add_argument("text", nargs="*", help="default: stdin")
    redo = command("redo", "redo.redo", "run a step again, and what came after it", run=True)
    redo.add_argument("step")
    redo.add_argument("why", nargs="*")
    status = command("status", "status.status", "show each step's state", run=True)
    view = status.add_mutually_exclusive_group()
    view.add_argument("--json", action="store_true")
    view.add_argument("--watch", action="store_true", help="keep the view up to date until the run ends")
    command("runs", "runs.list_runs", "list this project's runs").add_argument("--json", action="store_true")
    clean = command("clean", "clean.clean", "delete this project's idle copies, and what closed runs do not need")
    clean.add_argument("--all-projects", action="store_true", help="delete the idle copies of other projects too")
    clean.add_argument("--runs", action="store_true", help="delete the closed runs too, with reports and patches")
    report = command("report", "report.report", "print a run's report")
    report.add_argument("run", nargs="?")
    for sub in (whole, prove, report):
        sub.add_argument("--format", choices=("md", "json", "sarif", "html", "patch"), default="md", help="default: md")

    issues = command("file-issues", "file_issues.file_issues", "file a report's follow-ups; exit 1 if some are left")
    issues.add_argument("run", nargs="?")
    command("list", "list.list_all", "list recipes and roles").add_argument("--json", action="store_true")
    describe = command("describe", "describe.describe", "show a recipe's steps and estimate, or a role")
    describe.add_argument("name")
    describe.add_argument("--json", action="store_true")
    validate = command("validate", "validate.validate", "check a recipe or an agent file; exit 1 on errors")
    which = validate.add_mutually_exclusive_group(required=True)
    which.add_argument("name", nargs="?", help="a recipe's or a role's name, or the path of its file")
    which.add_argument("--all", action="store_true", help="check every recipe and role")
    validate.add_argument("--json", action="store_true")
    approve = command("approve", "approve.approve", "let this repository's recipes and roles replace built-in ones")
    how = approve.add_mutually_exclusive_group()
    how.add_argument("--check", action="store_true", help="approve nothing, and exit 1 if a file waits for approval")
    how.add_argument("--revoke", action="store_true", help="withdraw the approval, and the project's consent")
    dismiss = command("dismiss", "dismiss.dismiss", "keep a finding from coming back")
    dismiss.add_argument("id")
    dismiss.add_argument("why", nargs="*")
    dismiss.add_argument("--undo", action="store_true", help="let it come back")
    command("comment", "comment.comment", "post a review's report on its pull request").add_argument("run", nargs="?")
    command("new", "new.new", "write a starter recipe").add_argument("name")
    migrate = command("migrate", "migrate.migrate", "rewrite agent files' tool lists as comma strings")
    migrate.add_argument("paths", nargs="*", help="files or folders (default: the project's agent folders)")
    migrate.add_argument("--check", action="store_true", help="change nothing, and exit 1 if a file would change")
    suggest = command("suggest", "suggest.suggest", "propose skills, agents and teams from your sessions")
    suggest.add_argument("--json", action="store_true")
    suggest.add_argument("--observe", action="store_true", help="record a line for each session from now on")
    suggest.add_argument("--backfill", action="store_true", help="record the project's past sessions")
    suggest.add_argument("--plain", action="store_true", help="with --accept: write the plain draft, and ask no model")
    decision = suggest.add_mutually_exclusive_group()
    decision.add_argument("--accept", metavar="ID", help="write that proposal's file")
    decision.add_argument("--dismiss", metavar="ID", help="never offer that proposal again")
    decision.add_argument("--forget", action="store_true", help="delete all observations, and stop observing")
    command("update", "update.update", "check the client again, and probe the skills on the next run").add_argument(
        "--disable", action="store_true", help="decline teams for this project"
    )
    health = command("health", "health.health", "find out why something does not work")
    health.add_argument("--json", action="store_true")
    health.add_argument("--remove-orphans", action="store_true", help="delete orphan folders, and cancel orphan runs")
    health.add_argument("--reset-team-bridge", action="store_true", help="remove the skills block, and reset the probe")
    health.add_argument("--link", action="store_true", help="link bee-team into ~/.local/bin")
    bridge = command("bridge", "", "manage the skills block in CLAUDE.md").add_subparsers(required=True, dest="action")
    summaries = {
        "write": "put the skills block in CLAUDE.md",
        "remove": "remove the skills block",
        "status": "show the block's state",
    }
    for action, summary in summaries.items():
        sub = bridge.add_parser(action, help=summary)
        sub.set_defaults(handler=f"bridge.{action}")
    sub.add_argument("--json", action="store_true")
    completion = command("completion", "completion.completion", "print a shell's completion script")
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))

    commands.add_parser("module").set_defaults(handler="module.module")
    slash = commands.add_parser("slash")
    slash.set_defaults(handler="slash.slash")
    slash.add_argument("command")
    slash.add_argument("session")
    return parser


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = build_parser()
    if arguments[:1] not in (["run"], ["bench"]):
        return parser.parse_args(arguments)
    cut = arguments.index("--") if "--" in arguments else len(arguments)
    # Only a command's own parser can take an optional positional after a flag.
    own: argparse.ArgumentParser = parser.parse_known_args(arguments[:cut])[0].client_parser
    return own.parse_intermixed_args(arguments[1:cut], argparse.Namespace(client_arguments=arguments[cut + 1 :]))


def main(arguments: Sequence[str] | None = None) -> int:
    if sys.platform in ("win32", "cygwin", "msys"):
        how = "run wsl --install, then install Claude Code and bee-team inside it"
        print(f"bee-team does not run on native Windows. Use WSL: {how}.", file=sys.stderr)
        return 1
    options = _parse(list(sys.argv[1:] if arguments is None else arguments))
    module, function = options.handler.split(".")
    try:
        code: int | None = getattr(importlib.import_module(f"beeteam.cli.{module}"), function)(options)
    except (Refusal, OSError) as error:
        print(error, file=sys.stderr)
        return getattr(error, "exit_code", 1)
    except KeyboardInterrupt:
        return 130
    return code or 0
