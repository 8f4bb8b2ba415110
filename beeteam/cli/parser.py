"""The commands of `bee-team`, with their arguments and their help."""

from __future__ import annotations

import argparse
import re
from typing import TYPE_CHECKING

from beeteam import __version__
from beeteam.cli import bench_arguments
from beeteam.engine.finishing import taking
from beeteam.engine.starting.request import FLAGS

if TYPE_CHECKING:
    _Commands = argparse._SubParsersAction[argparse.ArgumentParser]


def build_parser() -> argparse.ArgumentParser:
    """Returns the parser of every command, in the order in which --help lists them."""
    parser = argparse.ArgumentParser(prog="bee-team", description="Code decides, models investigate.")
    parser.add_argument("--version", action="version", version=f"bee-team {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    _add_starting_commands(commands)
    _add_driving_commands(commands)
    _add_run_commands(commands)
    _add_catalog_commands(commands)
    _add_setup_commands(commands)
    _add_hidden_commands(commands)
    return parser


def _add_starting_commands(commands: _Commands) -> None:
    start = _add_command(commands, "start", "start.start", "open a run; the task is on stdin")
    _add_request(start)

    run = _add_command(
        commands, "run", "run.run", "run a team on claude -p; exit 0 if clean, 1 on findings, 3 if incomplete"
    )
    _add_request(run)
    run.add_argument("task", nargs="?", help="default: stdin")
    run.add_argument(
        "--fail-on",
        choices=("critical", "high", "medium", "low", "none"),
        default="high",
        help="exit 1 for a verified finding this grave or graver (default: high)",
    )
    run.add_argument("--fail-on-proved", action="store_true", help="count only the findings that a check proved")
    _add_output(run)
    _add_client(run)
    _add_format(run)

    prove = _add_command(
        commands, "prove", "prove.prove", "prove your change with no model; exit 1 if broken, 3 if not run"
    )
    prove.add_argument(
        "change",
        nargs="*",
        help="a pull request, a range (main..HEAD), a branch or a commit (default: the work in hand)",
    )
    _add_flags(prove, "--allow-command", "--allow-prefix", "--allow-fork")
    prove.add_argument("--require-proof", action="store_true", help="also exit 1 if no test shows what it does")
    prove.add_argument("--pre-push", action="store_true", help="prove the commits that git gives a pre-push hook")
    _add_output(prove)
    _add_format(prove)

    bench = _add_command(
        commands, "bench", "bench.bench", "measure the teams against a plain prompt, on planted or real bugs"
    )
    bench_arguments.add_arguments(bench)
    _add_client(bench)


def _add_driving_commands(commands: _Commands) -> None:
    due = _add_command(commands, "next", "next.next_effects", "print the actions that are due", run=True)
    due.add_argument("--json", action="store_true", help="print them as effects, with the briefs, for a program")

    brief = _add_command(commands, "brief", "brief.brief", "print a step's brief", run=True)
    brief.add_argument("step")

    submit = _add_command(
        commands, "submit", "submit.submit", "check a worker's reply, read from stdin; exit 1 if it goes back", run=True
    )
    submit.add_argument("step")
    _add_flags(submit, "--allow-command", "--allow-prefix")

    apply = _add_command(commands, "apply", "apply.apply", "apply a run's patch, commit it, or open a pull request")
    taking.add_arguments(apply)

    sweep = _add_command(
        commands, "sweep", "sweep.sweep", "in a worker's copy: run the sweep after -- with and without the change"
    )
    sweep.add_argument("words", nargs="+", metavar="COMMAND", help="the sweep's command, after --")


def _add_run_commands(commands: _Commands) -> None:
    _add_command(commands, "cancel", "cancel.cancel", "end a run and write a partial report", run=True)

    resume = _add_command(commands, "resume", "resume.resume", "go on with an unfinished run", run=True)
    _add_flags(resume, "--budget", "--allow-command", "--allow-prefix")

    note = _add_command(
        commands, "note", "note.note", "pass a hint to running workers and to every later brief", run=True
    )
    note.add_argument("text", nargs="*", help="default: stdin")

    redo = _add_command(commands, "redo", "redo.redo", "run a step again, and what came after it", run=True)
    redo.add_argument("step")
    redo.add_argument("why", nargs="*")

    status = _add_command(commands, "status", "status.status", "show each step's state", run=True)
    view = status.add_mutually_exclusive_group()
    view.add_argument("--json", action="store_true")
    view.add_argument("--watch", action="store_true", help="keep the view up to date until the run ends")

    runs = _add_command(commands, "runs", "runs.list_runs", "list this project's runs")
    runs.add_argument("--json", action="store_true")

    clean = _add_command(
        commands, "clean", "clean.clean", "delete this project's idle copies, and what closed runs do not need"
    )
    clean.add_argument("--all-projects", action="store_true", help="delete the idle copies of other projects too")
    clean.add_argument("--runs", action="store_true", help="delete the closed runs too, with reports and patches")

    report = _add_command(commands, "report", "report.report", "print a run's report")
    report.add_argument("run", nargs="?")
    _add_format(report)

    issues = _add_command(
        commands, "file-issues", "file_issues.file_issues", "file a report's follow-ups; exit 1 if some are left"
    )
    issues.add_argument("run", nargs="?")


def _add_catalog_commands(commands: _Commands) -> None:
    listing = _add_command(commands, "list", "list.list_all", "list recipes and roles")
    listing.add_argument("--json", action="store_true")

    describe = _add_command(commands, "describe", "describe.describe", "show a recipe's steps and estimate, or a role")
    describe.add_argument("name")
    describe.add_argument("--json", action="store_true")

    validate = _add_command(
        commands, "validate", "validate.validate", "check a recipe or an agent file; exit 1 on errors"
    )
    which = validate.add_mutually_exclusive_group(required=True)
    which.add_argument("name", nargs="?", help="a recipe's or a role's name, or the path of its file")
    which.add_argument("--all", action="store_true", help="check every recipe and role")
    validate.add_argument("--json", action="store_true")

    approve = _add_command(
        commands, "approve", "approve.approve", "let this repository's recipes and roles replace built-in ones"
    )
    how = approve.add_mutually_exclusive_group()
    how.add_argument("--check", action="store_true", help="approve nothing, and exit 1 if a file waits for approval")
    how.add_argument("--revoke", action="store_true", help="withdraw the approval, and the project's consent")

    dismiss = _add_command(commands, "dismiss", "dismiss.dismiss", "keep a finding from coming back")
    dismiss.add_argument("id")
    dismiss.add_argument("why", nargs="*")
    dismiss.add_argument("--undo", action="store_true", help="let it come back")

    comment = _add_command(commands, "comment", "comment.comment", "post a review's report on its pull request")
    comment.add_argument("run", nargs="?")

    new = _add_command(commands, "new", "new.new", "write a starter recipe")
    new.add_argument("name")

    migrate = _add_command(commands, "migrate", "migrate.migrate", "rewrite agent files' tool lists as comma strings")
    migrate.add_argument("paths", nargs="*", help="files or folders (default: the project's agent folders)")
    migrate.add_argument("--check", action="store_true", help="change nothing, and exit 1 if a file would change")


def _add_setup_commands(commands: _Commands) -> None:
    suggest = _add_command(
        commands, "suggest", "suggest.suggest", "propose skills, agents and teams from your sessions"
    )
    suggest.add_argument("--json", action="store_true")
    suggest.add_argument("--observe", action="store_true", help="record a line for each session from now on")
    suggest.add_argument("--backfill", action="store_true", help="record the project's past sessions")
    suggest.add_argument("--plain", action="store_true", help="with --accept: write the plain draft, and ask no model")
    decision = suggest.add_mutually_exclusive_group()
    decision.add_argument("--accept", metavar="ID", help="write that proposal's file")
    decision.add_argument("--dismiss", metavar="ID", help="never offer that proposal again")
    decision.add_argument("--forget", action="store_true", help="delete all observations, and stop observing")

    update = _add_command(
        commands, "update", "update.update", "check the client again, and probe the skills on the next run"
    )
    update.add_argument("--disable", action="store_true", help="decline teams for this project")

    health = _add_command(commands, "health", "health.health", "find out why something does not work")
    health.add_argument("--json", action="store_true")
    health.add_argument("--remove-orphans", action="store_true", help="delete orphan folders, and cancel orphan runs")
    health.add_argument("--reset-team-bridge", action="store_true", help="remove the skills block, and reset the probe")
    health.add_argument("--link", action="store_true", help="link bee-team into ~/.local/bin")

    bridge = _add_command(commands, "bridge", "", "manage the skills block in CLAUDE.md")
    actions = bridge.add_subparsers(required=True, dest="action")
    summaries = {
        "write": "put the skills block in CLAUDE.md",
        "remove": "remove the skills block",
        "status": "show the block's state",
    }
    for action, summary in summaries.items():
        sub = actions.add_parser(action, help=summary)
        sub.set_defaults(handler=f"bridge.{action}")
        if action == "status":
            sub.add_argument("--json", action="store_true")

    completion = _add_command(commands, "completion", "completion.completion", "print a shell's completion script")
    completion.add_argument("shell", choices=("bash", "zsh", "fish"))


def _add_hidden_commands(commands: _Commands) -> None:
    commands.add_parser("module").set_defaults(handler="module.module")
    slash = commands.add_parser("slash")
    slash.set_defaults(handler="slash.slash")
    slash.add_argument("command")
    slash.add_argument("session")


def _add_output(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--output", metavar="FILE", help="write the report here, and remove an older one first")


def _add_format(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--format", choices=("md", "json", "sarif", "html", "patch"), default="md", help="default: md")


def _add_command(
    commands: _Commands, name: str, handler: str, summary: str, *, run: bool = False
) -> argparse.ArgumentParser:
    """Adds a command. `handler` is the module in this folder and its function. With `run`, it takes --run."""
    sub = commands.add_parser(name, help=summary, description=summary)
    sub.set_defaults(handler=handler)
    if run:
        sub.add_argument("--run", help="the run to act on (default: the open one, else the latest)")
    return sub


def _seconds(text: str) -> float:
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([smh]?)", text)
    if not match or not float(match[1]):
        raise argparse.ArgumentTypeError(f'give a time above 0, such as 90, 20m or 1h, not "{text}"')
    return float(match[1]) * {"m": 60, "h": 3600}.get(match[2], 1)


def _add_flags(sub: argparse.ArgumentParser, *names: str) -> None:
    """Adds these flags of a request. Each collects its values, which `selection.requested` reads."""
    for name in names:
        flag = FLAGS[name]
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
