"""What a new run takes over from an earlier one: findings to fix, and checks to run again."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from beeteam.engine.starting.request import Request
from beeteam.engine.states import States
from beeteam.engine.transaction import LiveRun
from beeteam.errors import Refusal
from beeteam.evidence.handoff import Finding
from beeteam.report.model import Report
from beeteam.report.report_file import REPORT
from beeteam.run.claims import Bug, Claim
from beeteam.run.events.course import Configured
from beeteam.run.events.proof import BugsFound, ClaimsMade
from beeteam.run.flow.lanes import MAX_BUGS
from beeteam.run.recipe import ResolvedRecipe
from beeteam.store import approvals, runs
from beeteam.store.runs import RunFolder
from beeteam.text import one_line


def continue_from(root: Path, recipe: ResolvedRecipe, request: Request) -> None:
    """Makes the findings of `--from RUN` the request's task. What the user allowed that run holds for this one."""
    folder, chosen = _chosen(root, request)
    report = REPORT.require(folder)
    earlier = folder.read()
    if recipe.about == "bugs":
        lines = [request.task or "; ".join(one_line(finding.title, 200) for finding in chosen)]
    else:
        lines = [
            request.task,
            f"Make the critical fixes of {folder.name}.",
            *_context(report),
            *map(_line, chosen),
        ]
    request.task = "\n".join(lines).strip()
    request.allow_main |= earlier.settings.allow_main
    request.allow_prefixes += approvals.prefixes(folder.path)
    commands = [claim.command for claim in earlier.claims]
    request.allow_commands += [
        command
        for command in dict.fromkeys([*commands, *earlier.settings.allowed])
        if approvals.approved(folder.path, command)
    ]


def _chosen(root: Path, request: Request) -> tuple[RunFolder, list[Finding]]:
    """Returns the run that `--from` names, and those of its findings that are to be fixed."""
    folder = runs.choose(root, request.from_run)
    report = REPORT.read(folder) if folder else None
    if not folder or not report or not (report.fixes or request.only):
        raise Refusal(f"{request.from_run} has no report with a verified critical fix. Give the task in words instead.")
    numbered = [*report.fixes, *report.follow_ups]
    known = {}
    for number, finding in enumerate(numbered, 1):
        known[str(number)] = finding
        if finding.id:
            known[finding.id] = finding
    unknown = [name for name in request.only if name not in known]
    if unknown:
        raise Refusal(f'{folder.name} has no finding "{one_line(unknown[0], 40)}". See: bee-team report {folder.name}')
    wanted = [known[name] for name in request.only] or report.fixes
    if len(wanted) > MAX_BUGS:
        raise Refusal(f"{folder.name} has {len(wanted)} findings to fix, and one run takes {MAX_BUGS}. See --only.")
    return folder, [finding for finding in numbered if finding in wanted]


def _context(report: Report) -> list[str]:
    if not report.cause_expected:
        return []
    parts = (("Symptom", report.task, 2000), ("Root cause", report.root_cause, 4000), ("Repro", report.repro, 4000))
    return [f"{label}: {text[:most]}" for label, text, most in parts if text]


def _line(finding: Finding) -> str:
    places = ", ".join(f"{item.path}:{item.line}" for item in finding.evidence if item.path)
    return one_line(f"- {finding.title} ({places}). {finding.fix}", 1000)


def take_over_findings(live: LiveRun, request: Request) -> None:
    """Makes a bug of each chosen finding, with its check as one that the bug's patch must pass."""
    folder, chosen = _chosen(live.root, request)
    earlier = States(folder, folder.read())
    states = States(live.folder, live.run)
    bugs_step = next(step.id for step in live.run.recipe.steps if step.action == "bugs")
    bugs = []
    claims = []
    for number, finding in enumerate(chosen, 1):
        lines = [*_context(REPORT.require(folder)), _line(finding), one_line(finding.detail, 2000)]
        claim = next((claim for claim in earlier.run.claims if claim.finding and claim.finding == finding.id), None)
        if claim:
            lines.append(f"This check shows it, since it {claim.symptom()} while the fault exists: {claim.command}")
            contents = {path: earlier.snapshots.read(claim.source, path) or b"" for path in claim.files}
            source = states.with_files(states.start, contents)
            lane = str(number) if len(chosen) > 1 else ""
            claims.append(
                Claim(**vars(claim.as_check()), step=bugs_step, source=source, against=states.start, lane=lane)
            )
        bugs.append(Bug(str(number), one_line(finding.title, 200), "\n".join(filter(None, lines))))
    live.record(BugsFound(bugs))
    live.record(Configured({"estimate": live.run.settings.estimate * len(bugs)}))
    live.record(ClaimsMade(bugs_step, claims))


def rerun_checks(live: LiveRun) -> None:
    """Gives a second review the checks of the first, to run again."""
    run = live.run
    states = States(live.folder, live.run)
    checker = next((step.id for step in run.recipe.steps if step.action == "checks"), "")
    if not checker:
        return
    claims = []
    for earlier in run.recipe.scope.earlier:
        check = earlier["finding"].get("check")
        if not check:
            continue
        contents = {path: text.encode("utf-8", "surrogateescape") for path, text in earlier["files"].items()}
        source = states.with_files(states.reviewed(), contents)
        claim = Claim(**{**check, "files": list(contents)}, step=checker, source=source, against=states.reviewed())
        claims.append(dataclasses.replace(claim, about="earlier", finding=earlier["finding"]["id"]))
    if claims:
        live.record(ClaimsMade(checker, claims))
